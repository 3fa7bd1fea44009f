"""Module files in real Lmod and Environment Modules."""

import os

import pytest

from tests.deploy.helpers import ODD, output
from tests.formats.helpers import SECRET
from tests.support.cli import gpuenv

SYSTEMS = {"lmod": "lmod/lmod/init/bash", "environment-modules": "init/bash"}
SESSION = """
. "$1"; module use "$2"; env -0; echo '<>'
module load odd/1; env -0; echo '<>'; command -v show; echo '<>'
module unload odd/1; env -0; true
"""


@pytest.fixture
def exported(private, tmp_path, request):
    prefix, modules = tmp_path / getattr(request, "param", "moved"), tmp_path / "modules"
    (modules / "odd").mkdir(parents=True)
    gpuenv("create", *private, "-p", tmp_path / "env", "--no-check")
    (tmp_path / "env").rename(prefix)  # gpuenv would not create one at such a path, but other tools do
    command = ["export", prefix, "--format", "modulefile", "-o", modules / "odd/1", "--json"]
    return prefix, modules, gpuenv(*command, env={"MY_KEY": SECRET, "LIST": SECRET}).json["warnings"]


def variables(printed):
    pairs = (entry.split("=", 1) for entry in printed.split("\0") if entry)
    own = ("_ModuleTable", "__LMOD", "__MODULES", "LOADEDMODULES", "_LMFILES_")
    return {name: value for name, value in pairs if not name.startswith(own)}


@pytest.mark.real
@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("exported", ["it's $my `env` [1] {é}", 'an "env" \\ $x'], indirect=True)
def test_loading_activates_and_unloading_restores_the_shell(exported, tool, system):
    prefix, modules, _ = exported
    start = tool(system).parent / SYSTEMS[system]
    for own in ({}, {"LIST": "/my $list", "ODD": "mine", "FLAGS": "-b $c", "MODE": "mine", "CONDA_PREFIX": "/base"}):
        env = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"], "LC_ALL": "C.UTF-8", **own}
        before, loaded, program, after = output("bash", "-c", SESSION, "-", start, modules, env=env).split("<>\n")
        expected = {"ODD": ODD, "FIXED": "one two", "CONDA_PREFIX": str(prefix)}
        expected |= {"FLAGS": "-b $c -a", "MODE": "mine"} if own else {"FLAGS": "-a", "MODE": "ours"}
        expected["LIST"] = f"{prefix}/share" + (":/my $list" if own else "")
        assert {name: variables(loaded).get(name) for name in expected} == expected
        assert program == f"{prefix}/bin/show\n"
        assert variables(after) == variables(before)


def test_no_credential_is_written(exported):
    _, modules, warnings = exported
    text = (modules / "odd/1").read_text()
    assert SECRET not in text and 'pushenv FIXED "one two"' in text
    login, lines = (warning["message"] for warning in warnings)
    assert "STORE" in login and "LINES_OF" in lines and "LINES_OF" not in text


def test_a_source_is_no_environment(private):
    assert "create the environment" in gpuenv("export", *private, "--format", "modulefile", code=2).err
