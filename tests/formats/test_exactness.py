"""What is exported is what is there."""

import json
from pathlib import Path

import pytest
import yaml

from tests.formats.helpers import create
from tests.support.cli import gpuenv
from tests.support.trees import plant

EXACT = {"DATA": "abfss://data@acct.example/train", "PAGE": "https://example.org/t/abc/page", "GAP": "a\u00a0b"}


@pytest.fixture
def environment(profile, channel):
    lines = [f'\u00a0\u00a0{name}:\u00a0"{value}"' for name, value in {**EXACT, "DB": "pg://me:pw@db/x"}.items()]
    profile.write_text("\n".join(["# é", "dependencies:", "-\u00a0app\u00a0>=1", "variables:", *lines]), "utf-8")
    create(profile, "env", *channel.only)
    state = json.dumps({"env_vars": {"SET": "by conda"}})
    plant("env", {"conda-meta/state": state, "etc/conda/activate.d/mine.sh": "export A=1"})
    return "./env"


def test_an_environment_file_has_each_variable_exactly_or_warns(environment):
    done = gpuenv("export", environment, "--format", "environment")
    assert yaml.safe_load(done.out)["variables"] == {**EXACT, "SET": "by conda"}
    assert "the variable DB is left out" in done.err and "etc/conda/activate.d/mine.sh is left out" in done.err


def test_a_bundle_has_each_variable_exactly_or_warns(environment):
    said = gpuenv("pack", environment, "-o", "app.tar").err
    assert "the variable DB is left out" in said and "etc/conda/activate.d/mine.sh is left out" in said
    create("app.tar", "copy")
    shown = gpuenv("run", "./copy", "sh", "-c", 'printf "%s\\n" "$DATA" "$PAGE" "$GAP" "$SET" "${DB-unset}"').out
    assert shown.splitlines() == [*EXACT.values(), "by conda", "unset"]


@pytest.mark.parametrize("command", [["export", "--format", "lock"], ["pack"]])
@pytest.mark.parametrize("output", ["app.yml", "link.yml", "more.txt"])
def test_no_input_is_replaced_even_with_force(profile, command, output):
    plant(".", files := {"app.yml": "dependencies: [pip: [-r more.txt]]", "more.txt": "idna"})
    Path("link.yml").symlink_to("app.yml")
    assert "this command reads" in gpuenv(*command, profile, "-o", output, "--force", code=2).err
    assert {name: Path(name).read_text() for name in files} == files
