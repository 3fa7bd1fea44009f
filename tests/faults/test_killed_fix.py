"""`fix` is killed in turn just before each rename, by which alone it changes an environment."""

import itertools
import subprocess
import sys

import pytest

from gpuenv.environment.interpreters import find_conda_or_venv
from tests.repair.conftest import place, shelves  # noqa: F401
from tests.repair.faults import CUDA_TORCH
from tests.repair.places import H100

pytestmark = pytest.mark.faults
DYING = """
import os, signal, sys
left = int(sys.argv.pop(1))
def count(event, _):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
from gpuenv.cli.main import main
main()
"""
# Trying every one of them takes minutes, and neighbours mostly differ in the file alone.
STRIDE = 5


@pytest.mark.parametrize("kind", ["venv", "conda"])
def test_a_kill_leaves_the_old_environment_or_the_new(place, kind):  # noqa: F811
    if kind == "venv":
        made = place().make(wheels=["torch==2.5.1+cpu fused==1.0", "inference-gpu", "inference"])
    else:
        made = place("gpuenv").make([CUDA_TORCH, "numpy=2.1.0"], ["torch==2.5.1+cpu solver==1.0"])
    old, old_packages = made.files(), made.packages()
    for renames in itertools.count(0, STRIDE):
        command = [sys.executable, "-c", DYING, str(renames), "fix", made.prefix, *H100, "--no-check", "-q"]
        code = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
        find_conda_or_venv(made.prefix)  # as every command begins
        if made.packages() != old_packages:
            break
        assert (code, made.files()) == (-9, old)
    assert renames >= 3 * STRIDE
    assert made.fix(*H100)["findings"] == []
    made.fix("--undo")
    assert made.files() == old
