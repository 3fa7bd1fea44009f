import os
import random
import subprocess

import pytest

from tests.support.cli import COMMAND, gpuenv
from tests.support.mounts import mounted, needs_root, small_disk
from tests.support.server import serving


@pytest.mark.parametrize("command", [["create", "--force"], ["update"]])
def test_a_failing_post_link_script_leaves_the_old_environment(site, command):
    site.create()
    site.channel.add("tool", "2.0", files={"bin/.tool-post-link.sh": "echo no licence key >&2; exit 7"})
    error = site.run(*command, "--json", code=1).json["error"]
    assert (error["cause"], error["evidence"]) == ("post-link-failed", ["no licence key"])
    assert (site.installed(), site.beside()) == ({"tool": "1.0"}, ["work"])
    assert (site.prefix / "share/tool.txt").read_text() == "1.0 0"


@pytest.mark.parametrize("damage", ["edit", "edit, same size", "delete from cache"])
def test_a_changed_file_does_not_reach_the_next_environment(site, home, damage):
    site.create()
    if damage == "delete from cache":
        (home / "cache/gpuenv-cache/pkgs/tool-1.0-0/share/tool.txt").unlink()
    else:
        (site.prefix / "share/tool.txt").write_text("9.9 9" if "same" in damage else "edited in place")
    site.create("--force")
    assert (site.prefix / "share/tool.txt").read_text() == "1.0 0"


@pytest.mark.faults
@needs_root
@pytest.mark.parametrize("full", ["environments", "cache"])
def test_a_full_disk_leaves_the_old_environment(site, home, full):
    with small_disk(site.parent if full == "environments" else home / "cache", "1m"):
        site.create()
        site.channel.add("tool", "2.0", files={"share/big": random.Random(0).randbytes(2 << 20)})
        assert site.create("--force", "--json", code=1).json["error"]["cause"] == "system-error"
        assert (site.installed(), site.beside()) == ({"tool": "1.0"}, ["work"])


@pytest.mark.faults
@needs_root
def test_the_cache_may_be_on_another_file_system(site, home):
    with small_disk(home / "cache", "20m"):
        site.create()
        site.channel.add("tool", "2.0")
        site.run("update")
    assert (site.prefix / "share/tool.txt").read_text() == "2.0 0"


@pytest.mark.faults
@needs_root
def test_a_user_who_is_not_root_with_a_read_only_home(site, home, tmp_path):
    # Allowed to read everywhere, since Python may be installed under root's home, but to write only its own.
    become = (
        "setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps +dac_read_search --ambient-caps +dac_read_search"
    )
    command = [*become.split(), *COMMAND, *map(str, site.command("create"))]
    os.chown(site.parent, 65534, 65534)
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, "GPUENV_CACHE_DIR" in refused.stderr, site.beside()) == (1, True, [])
    subprocess.run(command, env={**os.environ, "GPUENV_CACHE_DIR": str(site.parent / "cache")}, check=True)
    assert (site.prefix / "share/tool.txt").stat().st_uid == 65534
    assert list(home.iterdir()) == []


@pytest.mark.faults
@needs_root
@pytest.mark.parametrize("trouble", ["full", "read-only"])
@pytest.mark.parametrize("source", ["profile", "lock"])
def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(site, home, tmp_path, trouble, source):
    with serving(site.channel.folder) as server:
        flags = ["-c", server.url, "--override-channels"]
        gpuenv("export", site.profile, *flags, "--format", "lock", "-o", lock := tmp_path / "conda-lock.yml")
        with small_disk(cache := home / "cache/gpuenv-cache", "64k"):
            fill = f"cat /dev/zero > {cache}/all" if trouble == "full" else f"mount -o remount,ro {cache}"
            subprocess.run(fill, shell=True, capture_output=True)
            said = gpuenv("create", lock if source == "lock" else site.profile, "-p", site.prefix, *flags, code=1).err
    assert ("GPUENV_CACHE_DIR" in said, "network" in said, "[(" in said, site.beside()) == (True, False, False, [])


@pytest.mark.faults
@needs_root
def test_a_full_disk_stops_an_install_with_a_plain_error_and_does_not_stop_remove(site):
    site.channel.add("other", "1.0")
    with small_disk(site.parent, "1m"):
        site.create()
        subprocess.run(f"cat /dev/zero > {site.parent}/all", shell=True, capture_output=True)
        said = site.run("install", "other", code=1).err
        assert ("space left" in said, "[(" in said, site.installed()) == (True, False, {"tool": "1.0"})
        gpuenv("remove", site.prefix)
        assert site.beside() == ["all"]


@pytest.mark.faults
@needs_root
def test_a_mounted_data_set_is_never_entered(site, tmp_path):
    site.channel.add("other", "1.0")
    site.channel.add("greedy", "1.0", files={"data/more.bin": "a package's"})
    site.create()
    (data := tmp_path / "ds").mkdir()
    (data / "images.bin").write_text("irreplaceable")
    (data / "empty").mkdir()
    with mounted(site.prefix / "data", "--bind", data):
        site.run("install", "other")
        assert site.run("install", "greedy", "--json", code=2).json["error"]["evidence"] == ["data"]
        site.create("--force")
        assert gpuenv("remove", site.prefix, "--json").json["kept"] == ["data/"]
        assert sorted(os.listdir(site.prefix / "data")) == ["empty", "images.bin"]
    assert (data / "images.bin").read_text() == "irreplaceable"


@pytest.mark.faults
@needs_root
def test_the_environment_may_itself_be_a_mount_point(site):
    with small_disk(site.prefix, "1m"):
        site.create()
        site.create("--force")
        gpuenv("remove", site.prefix)
        assert os.listdir(site.prefix) == []


@pytest.mark.faults
@needs_root
def test_root_changes_no_owner_in_a_users_environment(site):
    site.channel.add("other", "1.0")
    site.create()
    (site.prefix / "notes.txt").write_text("mine")
    paths = [site.prefix, *site.prefix.rglob("*")]
    subprocess.run(["chown", "-R", "65534", site.prefix], check=True)
    site.run("install", "other")
    assert {path.stat().st_uid for path in paths} == {65534}
