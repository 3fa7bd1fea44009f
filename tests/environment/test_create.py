import json
import os
import pty
import shutil
import subprocess

import pytest

from tests.support.cli import COMMAND, gpuenv
from tests.support.forge import fill

H100 = ["--gpu", "H100", "--driver", "580"]


def test_the_result_is_an_ordinary_conda_environment(site, home):
    fill(site.channel)
    site.ask("pytorch")
    result = site.create(*H100, "--json").json
    assert (result["prefix"], result["verdict"], result["cuda"]) == (str(site.prefix), None, "13.0")
    assert "# update specs: ['pytorch']" in (site.prefix / "conda-meta/history").read_text()
    assert "\npytorch=*=cuda130*\n" in (site.prefix / "conda-meta/pinned").read_text()
    assert (home / ".conda/environments.txt").read_text() == f"{site.prefix}\n"
    assert site.beside() == ["work"]


def test_the_same_request_again_changes_nothing_and_needs_no_channel(site):
    site.create()
    before = (site.prefix / "conda-meta/history").stat()
    site.profile.write_text("# reworded\ndependencies:\n  - tool\n")
    shutil.rmtree(site.channel.folder)
    assert site.create("--json").json["changed"] is False
    assert (site.prefix / "conda-meta/history").stat().st_mtime_ns == before.st_mtime_ns


def test_another_request_needs_force(site):
    site.channel.add("other", "1.0")
    site.create()
    site.ask("other")
    assert site.create("--json", code=2).json["error"]["cause"] == "environment-exists"
    assert site.installed() == {"tool": "1.0"}
    site.create("--force")
    assert site.installed() == {"other": "1.0"}


def test_another_target_is_another_request(site):
    site.create("--gpu", "T4")
    site.create("--gpu", "tesla t4")
    assert "another request" in site.create("--gpu", "A100", code=2).err


def test_a_folder_that_is_not_an_environment_is_never_replaced_or_removed(site):
    site.prefix.mkdir()
    (site.prefix / "thesis.tex").write_text("years of work")
    site.create("--force", code=2)
    gpuenv("remove", site.prefix, "-y", code=2)
    assert [path.name for path in site.prefix.iterdir()] == ["thesis.tex"]


def test_a_conda_installation_is_never_removed(site):
    site.create()
    (site.prefix / "envs/inner/conda-meta").mkdir(parents=True)
    assert "other environments" in gpuenv("remove", site.prefix, code=2).err


def test_an_empty_folder_is_used(site):
    site.prefix.mkdir()
    site.create()
    assert site.installed() == {"tool": "1.0"}


@pytest.mark.parametrize("args", [["no-such-package"], ["tool=[1"], ["--gpu", "GTX 99999"], ["--driver", "new"]])
def test_bad_input_leaves_nothing_behind(site, args):
    site.create(*args, code=2)
    assert site.beside() == []


def test_a_dry_run_creates_nothing(site):
    assert "Would create" in site.create("--dry-run").out
    assert site.beside() == []


def test_a_named_environment_goes_where_conda_looks(site, home):
    site.ask("tool", name="lab")
    gpuenv("create", "-f", site.profile, *site.channel.only, "--no-check")
    assert (home / ".conda/envs/lab/share/tool.txt").exists()
    assert gpuenv("list", "--json").json["environments"][0]["name"] == "lab"
    gpuenv("remove", "lab")
    assert gpuenv("list", "--json").json["environments"] == []
    assert list((home / ".conda/envs").iterdir()) == []


@pytest.mark.parametrize("name", ["", "..", "a/b", "base", "a:b", "x" * 250])
def test_a_name_that_cannot_work_is_refused(site, name):
    assert "error:" in gpuenv("create", site.profile, "-n", name, *site.channel.only, code=2).err


def test_odd_characters_in_names_and_values_stay_text(site):
    name, value = "a & (b) %PATH% é $", "$(touch pwned) 'a' \"b\" %c% ü"
    site.ask("tool", variables={"NOTE": value}, files={"etc/note.txt": value})
    gpuenv("create", site.profile, "-n", name, *site.channel.only, "--no-check")
    script = 'printf "%s\\n" "$NOTE" "${CONDA_PREFIX##*/}"; cat "$CONDA_PREFIX/etc/note.txt"'
    assert gpuenv("run", name, "sh", "-c", script).out == f"{value}\n{name}\n{value}"


@pytest.mark.parametrize("name", ["it's", 'a"b', "`id`", "$(id)", "a $HOME"])
def test_a_path_that_scripts_would_misread_is_refused_before_any_work(site, name):
    shutil.rmtree(site.channel.folder)
    site.prefix = site.parent / name / "env"
    assert "cannot hold an environment" in site.create(code=2).err
    assert site.beside() == []


def test_post_link_scripts_run_at_the_final_path(site):
    site.channel.add("tool", "2.0", files={"bin/.tool-post-link.sh": 'echo "$PREFIX $PKG_VERSION" > "$PREFIX/seen"'})
    site.create()
    assert (site.prefix / "seen").read_text() == f"{site.prefix} 2.0\n"


def test_kernel_registers_jupyter_and_remove_takes_it_away(site, home):
    site.channel.add("ipykernel", "6.0")
    site.create("--kernel")
    (spec,) = home.glob(".local/share/jupyter/kernels/*/kernel.json")
    assert json.loads(spec.read_text())["argv"][0] == str(site.prefix / "bin/python")
    assert "ipykernel" in site.installed()
    gpuenv("remove", site.prefix)
    assert not spec.exists()


@pytest.mark.parametrize(("answer", "made"), [(b"n\n", False), (b"\n", True)])
def test_on_a_terminal_it_asks_before_a_download(site, answer, made):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    done = subprocess.run([*COMMAND, *map(str, site.command("create"))], stdin=theirs, stderr=theirs, stdout=theirs)
    shown = os.read(ours, 1 << 16).decode()
    assert ("[Y/n]" in shown, "Linking" in shown) == (True, made)
    assert (done.returncode == 0, site.prefix.exists()) == (made, made)


def test_clean_empties_the_cache_and_environments_keep_their_files(site, home):
    site.create()
    (home / "cache/notes.txt").write_text("not gpuenv's")
    gpuenv("clean")
    assert not (home / "cache/gpuenv-cache/pkgs").exists()
    assert (home / "cache/notes.txt").exists()
    assert (site.prefix / "share/tool.txt").read_text() == "1.0 0"


def test_a_record_of_format_1_still_opens(site):
    site.create()
    shutil.copy(
        os.path.join(os.path.dirname(__file__), "record-format-1.json"), site.prefix / "etc/gpuenv/environment.json"
    )
    assert gpuenv("list", "--json").json["environments"][0]["cuda"] == "11.8"


def test_a_record_from_a_later_release_is_refused_by_name(site):
    site.create()
    (site.prefix / "etc/gpuenv/environment.json").write_text('{"format": 99}')
    assert site.run("update", "--json", code=2).json["error"]["cause"] == "newer-format"


def test_clean_leaves_other_tools_caches_alone(home):
    (theirs := home / "cache/pkgs/numpy").mkdir(parents=True)
    gpuenv("clean")
    assert theirs.exists()


def test_remove_takes_only_what_was_named(site):
    site.create()
    gpuenv("remove", "-p", "", cwd=site.prefix, code=2)
    gpuenv("remove", "-n", "work", cwd=site.parent, code=2)
    gpuenv("create", site.profile, "-p", site.prefix / "project/inner", *site.channel.only, "--no-check")
    assert "other environments" in gpuenv("remove", site.prefix, code=2).err


@pytest.mark.parametrize("path", ["~nobody-here/x", "loop"])
@pytest.mark.parametrize("command", [["plan"], ["remove"], ["check"], ["run", "-p"]])
def test_a_path_that_leads_nowhere_is_an_error(tmp_path, command, path):
    (tmp_path / "loop").symlink_to("loop")
    assert "error:" in gpuenv(*command, path, *["true"] * (command[0] == "run"), cwd=tmp_path, code=2).err
