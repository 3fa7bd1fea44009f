"""Every stack's files are read strictly."""

import ast

import pytest

from gpuenv.model.finding import InputError
from gpuenv.stacks import logs
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.folders import stack_files, stack_module
from gpuenv.stacks.proofs import stack_proofs
from gpuenv.stacks.wheels import wheels
from gpuenv.support.values import load_table

START = "title: A\npackage: a\n"


@pytest.mark.parametrize(
    ("text", "said", "fix"),
    [
        ("title: A\npakage: a", ":2: unknown key `pakage`", "did you mean package"),
        (START + "additions:\n  - variables:\n    - {name: A, vaule: b}", ":5: unknown key `vaule`", "mean value?"),
        (START + "title: B", ":3: `title` is given twice", "delete one"),
        (START + "names: b", ":3: `names` must be a list", "own line"),
        (START + "\tnames: [b]", "not valid YAML", "spaces"),
        (START + "role: libary", "'libary' - at `$.role`", "correct"),
        (START + "floor: new", "'new' is not a version number", "correct"),
        (START + "kernels: [{versions: 2}]", "$.kernels[0].versions", "correct"),
        ("title: A", "missing required field `package`", "correct"),
        ("", "is empty", ""),
    ],
)
def test_a_slip_names_the_file_and_the_place(tmp_path, text, said, fix):
    (tmp_path / "stack.yaml").write_text(text)
    with pytest.raises(InputError) as raised:
        load_table(tmp_path / "stack.yaml", Stack)
    assert str(tmp_path / "stack.yaml") in str(raised.value)
    assert said in str(raised.value)
    assert fix in raised.value.finding.fix


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_saved_on_windows_is_the_same(tmp_path, encoding):
    (tmp_path / "stack.yaml").write_text(START, encoding, newline="\r\n")
    assert load_table(tmp_path / "stack.yaml", Stack) == Stack("A", "a")


def test_a_rule_for_an_unknown_cause_is_refused(tmp_path, monkeypatch):
    (tmp_path / "logs.yaml").write_text("rules: [{cause: out-of-memroy, match: a}]")
    monkeypatch.setattr(logs, "stack_files", lambda name: {"a": tmp_path / name})
    with pytest.raises(InputError, match="unknown cause") as raised:
        logs.stack_patterns()
    assert "out-of-memory" in raised.value.finding.fix


@pytest.mark.parametrize("name", stack_proofs())
def test_a_probe_has_a_function_for_each_check(name):
    tree = ast.parse(stack_files("probe.py")[name].read_text(), feature_version=(3, 4))
    assert {"load", *stack_proofs()[name].checks} <= {getattr(node, "name", None) for node in tree.body}


def test_every_file_and_step_that_a_stack_names_is_there():
    for stack in [*stacks().values(), *(table.stack for table in wheels().values())]:
        for addition in stack.additions:
            assert all(map(stack.file_text, addition.files.values()))
            assert all(step in stack_module(stack.name, "steps").__all__ for step in addition.steps)
