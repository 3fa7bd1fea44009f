"""The plugin, installed by pip as its page says, in real conda."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.deploy.helpers import output
from tests.proof.toys import Toy, gpus

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):

    folder, source = tmp_path_factory.mktemp("plugin"), Path(__file__).parents[2] / "conda-plugin"
    output(sys.executable, "-m", "pip", "install", "--target", folder, source)
    return folder


@pytest.fixture
def conda(tool, plugin):
    def run(*words, **variables):
        env = {**os.environ, "PYTHONPATH": str(plugin), "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
        return subprocess.run([tool("conda") / "conda", *words], env=env | variables, capture_output=True, text=True)

    return run


def test_arguments_and_exit_codes_pass_through(conda, site):
    assert conda("gpuenv", *site.command("create")).returncode == 0
    done = conda("gpuenv", "run", site.prefix, "sh", "-c", 'printf %s "$1"; exit 7', "-", "--a 'b' $c")
    assert (done.returncode, done.stdout) == (7, "--a 'b' $c")
    assert "nothing that gpuenv can check" in conda("doctor", "-p", site.prefix, "gpu").stdout


def test_a_missing_gpuenv_is_named(conda):
    done = conda("gpuenv", "list", GPUENV_EXE="/nowhere/gpuenv")
    assert (done.returncode, "GPUENV_EXE" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.parametrize(("fault", "line"), [("", "GPU: proved\n"), ("wrong:jit", "GPU: failed\n    wrong-result:")])
def test_conda_doctor_shows_the_verdict(conda, tmp_path, fault, line):
    toy = Toy(tmp_path / "env").with_torch()
    (toy.prefix / "conda-meta").mkdir()
    (toy.prefix / "conda-meta/history").touch()
    assert line in conda("doctor", "-p", toy.prefix, "gpu", TOY_FAULT=fault, **gpus("A100")).stdout
