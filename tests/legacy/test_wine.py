"""theano-win from Linux: real Python, NumPy and MinGW, Theano from its recipe, and empty CUDA packages."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gpuenv.channel.meta import write_files
from tests.legacy.stand_ins import add_cuda, add_theano
from tests.support.channels import Channel
from tests.support.cli import gpuenv
from tests.support.wine import UNDER_WINE

pytestmark = UNDER_WINE

RECIPES = Path(__file__).parents[2] / "recipes"
WINDOWS = ("--platform", "win-64")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, real_folder):
    folder = tmp_path_factory.mktemp("windows")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WINEPREFIX", str(folder / "wine"))
        patch.setenv("WINEDEBUG", "-all")
        (folder / "wine").mkdir()
        subprocess.run(["wineserver", "-p60"], check=True)
        subprocess.run(["wineboot", "-i"], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        yield folder
        subprocess.run(["wineserver", "-k"])
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def built(real_folder, real_cache):
    """The channel with the two written recipes; `build` leaves alone what is already there."""
    channel = real_folder / "channels" / "windows"
    gpuenv("build", RECIPES / "theano", RECIPES / "libpython", *WINDOWS, "--output", channel)
    return channel


@pytest.fixture
def prefix(folder, built):
    prefix, stand_ins = folder / "an env", folder / "stand-ins"
    if not stand_ins.exists():
        add_cuda(Channel(stand_ins), "win-64")
    channels = ("-c", built, "-c", stand_ins, "-c", "conda-forge")
    gpuenv("create", "theano-win", "python=3.10", "-p", prefix, *WINDOWS, *channels, "--no-check")
    return prefix


def wine(tmp_path, *command, stdin=b"", **variables):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["wine", *command], input=stdin, env={**os.environ, **variables}, cwd=tmp_path, **output)
    return done.returncode, done.stdout.decode(errors="replace")


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def test_the_compiled_cpu_matmul_is_right_and_the_verdict_is_unproved(prefix):
    assert (prefix / "Lib/site-packages/six.py").exists() and not (prefix / "lib").exists()
    assert list(prefix.glob("conda-meta/libpython-2.2-*gendef*"))
    proof = gpuenv("check", prefix, "--via", "wine", "--json", code=4).json
    computed = [check["name"] for check in proof["checks"] if (check["status"], check["device"]) == ("passed", "cpu")]
    assert (proof["verdict"], computed) == ("unproved", ["matmul", "jit"])


def test_without_the_import_library_it_fails_with_libpython_missing(prefix, tmp_path):
    [library] = prefix.glob("libs/libpython*.a")
    shutil.move(library, tmp_path)
    try:
        proof = gpuenv("check", prefix, "--via", "wine", "--json", code=1).json
    finally:
        shutil.move(tmp_path / library.name, library)
    assert proof["findings"][0]["cause"] == "libpython-missing"


@pytest.mark.parametrize("programs", [["gendef", "x86_64-w64-mingw32-dlltool"], ["wine"]], ids=["cross", "wine"])
def test_create_makes_an_import_library_that_links_where_no_package_has_one(prefix, channel, tmp_path, programs):
    mingw = prefix / "Library/mingw-w64/bin"
    tools = [mingw / "gendef.exe", mingw / "dlltool.exe", mingw / "as.exe", *mingw.glob("*.dll")]
    add_theano(channel, "win-64")
    files = {path.relative_to(prefix).as_posix(): path.read_bytes() for path in (prefix / "python310.dll", *tools)}
    channel.add("python", "3.10.99", files=files, subdir="win-64")
    (tmp_path / "bin").mkdir()
    for name in programs:
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\nPATH="{os.environ["PATH"]}" exec {name} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    made = tmp_path / "made here"
    gpuenv("create", "theano-win", "-p", made, *WINDOWS, *channel.only, "--no-check", env={"PATH": tmp_path / "bin"})

    assert [path.name for path in (made / "libs").iterdir()] == ["libpython310.a"]
    options = ["-shared", "-DMS_WIN64", f"-I{prefix}/include", f"-L{made}/libs", "-lpython310"]
    linked = wine(tmp_path, mingw / "gcc.exe", RECIPES / "libpython/uses_data.c", *options, WINEPATH=str(mingw))
    assert linked == (0, "")


def test_the_start_file_runs_the_hooks_and_a_command_in_cmd(prefix, tmp_path):
    (tmp_path / "show.py").write_text("import json, os, sys; print(json.dumps([sys.prefix, os.environ['THEANORC']]))\n")
    start = windows_path(prefix / "start-theano.bat")
    # With -S, Python's own hook does not run, so the variable comes from the .bat hook.
    code, output = wine(tmp_path, "cmd", "/c", "call", start, "python", "-S", "show.py")
    assert (code, json.loads(output)) == (0, [windows_path(prefix), windows_path(prefix / ".theanorc")])
    (tmp_path / "fail.py").write_text("raise SystemExit(7)")
    # Wine's `call` turns every failure into 1.
    assert wine(tmp_path, "cmd", "/c", "call", start, "python", "fail.py") in [(1, ""), (7, "")]


def test_the_start_file_sets_up_visual_studio_for_the_old_back_end_and_opens_a_prompt(folder, channel, tmp_path):
    add_theano(channel, "win-64", version="0.8.2")
    prefix, studio = tmp_path / "old env", tmp_path / "Studio (x86)"
    gpuenv("create", "theano-win", "-p", prefix, *WINDOWS, *channel.only, "--no-check")
    (studio / "Common7/Tools").mkdir(parents=True)
    (studio / "VC").mkdir()
    (studio / "VC/vcvarsall.bat").write_text("@set STUDIO=for-%1\n")
    command = ("cmd", "/c", "call", windows_path(prefix / "start-theano.bat"))
    typed = b"echo %STUDIO% %THEANORC%\r\nexit\r\n"

    _, output = wine(tmp_path, *command, stdin=typed, VS120COMNTOOLS=windows_path(studio / "Common7/Tools") + "\\")
    assert f"for-amd64 {windows_path(prefix / '.theanorc')}" in output
    assert "was not found" in wine(tmp_path, *command, stdin=typed)[1]


def test_activation_gives_an_installed_package_the_dll_names(folder, tmp_path):
    files = json.loads((RECIPES / "gpuenv-theano-win/contents.json").read_bytes())["files"]
    write_files(prefix := tmp_path / "env (2)", {path: "".join(lines) for path, lines in files.items()})
    (prefix / "Library/bin").mkdir(parents=True)
    for name in ("nvrtc64_102_0.dll", "cublas64_10.dll"):
        (prefix / "Library/bin" / name).write_text(name)
    assert wine(tmp_path, "cmd", "/c", "call", windows_path(prefix / "start-theano.bat"), "cd", ".") == (0, "")
    aliases = [(prefix / "Library/bin" / name).read_text() for name in ("nvrtc64_91.dll", "cublas64_91.dll")]
    assert aliases == ["nvrtc64_102_0.dll", "cublas64_10.dll"]
