import json
import subprocess

import pytest

from tests.support.cli import gpuenv


@pytest.fixture
def frozen(site):
    site.channel.add("other", "1.0")
    site.create()
    (site.prefix / "conda-meta/frozen").write_text(json.dumps({"message": "For the course.\nAsk Room 4."}))
    return site


def files(prefix):
    return {path: path.is_file() and path.read_bytes() for path in prefix.rglob("*")}


def test_no_command_changes_a_frozen_environment(frozen):
    before = files(frozen.prefix)
    for command in (
        frozen.command("create", "other", "--force"),
        frozen.command("install", "other"),
        frozen.command("update"),
        frozen.command("uninstall", "tool"),
        ["remove", frozen.prefix, "--yes"],
        ["fix", frozen.prefix, "--undo"],
    ):
        error = gpuenv(*command, "--json", code=2).json["error"]
        assert (error["cause"], error["evidence"]) == ("environment-frozen", ["For the course.", "Ask Room 4."])
    assert files(frozen.prefix) == before
    gpuenv("run", frozen.prefix, "true")


def test_the_flag_gets_past_it_unless_the_site_says_final(frozen, home):
    (frozen.prefix / "conda-meta/frozen").write_bytes(b"\xff not JSON")
    (home / ".condarc").write_text("protect_frozen_envs: true #!final\n")
    assert "is frozen" in frozen.run("install", "other", "--override-frozen", code=2).err
    (home / ".condarc").unlink()
    frozen.run("install", "other", "--override-frozen")
    assert "other" in frozen.installed() and (frozen.prefix / "conda-meta/frozen").exists()


@pytest.mark.real
def test_conda_treats_it_the_same(frozen, tool, home):
    def install(*flags):
        command = [tool("conda") / "conda", "install", "-p", frozen.prefix, "other", *frozen.channel.only, *flags]
        return json.loads(subprocess.run([*command, "--dry-run", "--json"], capture_output=True).stdout)

    assert install("--override-frozen")["success"]
    (home / ".condarc").write_text("protect_frozen_envs: true #!final\n")
    assert install("--override-frozen")["exception_name"] == "EnvironmentIsFrozenError"
