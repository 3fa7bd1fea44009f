"""What is particular to a framework lies in its folder. Comments, help and the catalogue's prose may give examples."""

import ast
import re
from pathlib import Path

import yaml

import gpuenv
from gpuenv.stacks.definitions import stacks
from gpuenv.stacks.proofs import stack_proofs

SOURCE = Path(gpuenv.__file__).parent
FRAMEWORKS = [stack for stack in stacks().values() if stack.role == "framework"]
MODULES = [proof.module for stack in FRAMEWORKS if (proof := stack_proofs().get(stack.name)) and proof.module]
WORDS = {*MODULES, *(word for stack in FRAMEWORKS for word in (stack.name, stack.package))}
NAMED = re.compile(rf"(?<![a-z])({'|'.join(map(re.escape, WORDS))})(?![a-z])", re.IGNORECASE)
MAY_NAME = ("stacks/", "profiles/builtin/", "model/causes/")


def code_of(path):
    if path.suffix == ".yaml":
        return str(yaml.load(path.read_text(), yaml.CBaseLoader))
    tree = ast.parse(path.read_text())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        elif isinstance(node, ast.keyword) and node.arg == "help":
            node.value = ast.Constant("")
    # Another tool's option, such as uv's --torch-backend, is not ours to name.
    return re.sub(r"'--[\w-]+'", "", ast.unparse(tree))


def test_no_code_or_table_outside_the_stacks_names_a_framework():
    paths = {path.relative_to(SOURCE).as_posix(): path for end in ("py", "yaml") for path in SOURCE.rglob(f"*.{end}")}
    named = {
        name: sorted(set(words))
        for name, path in paths.items()
        if not name.startswith(MAY_NAME) and (words := NAMED.findall(code_of(path)))
    }
    assert not named, "\n".join(f"{name}: {words}" for name, words in sorted(named.items()))
