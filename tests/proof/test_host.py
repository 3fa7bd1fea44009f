"""An environment that gpuenv made must not lean on a toolkit of the machine, even where it computes right."""

import os

import pytest

from tests.proof.toys import causes, statuses

# XLA on a GPU, with compilers from wherever it likes.
JAX = """
import numpy as np
from types import SimpleNamespace as Names
__version__ = "0.9"
class Array(np.ndarray):
    def devices(self): return [Names(platform="gpu")]
config, numpy = Names(), np
def jit(function): return function
def device_put(array): return array.view(Array)
def device_get(array): return np.asarray(array)
"""
PTXAS = '#!/bin/sh\nprintf "\\177ELF" > nothing.cubin\n'


def add_toolkit(root):
    for name, data in {"bin/ptxas": PTXAS.encode(), "nvvm/libdevice/libdevice.10.bc": b"BC\xc0\xde"}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
        (root / name).chmod(0o755)


@pytest.mark.parametrize("gone", ["bin/ptxas", "nvvm/libdevice/libdevice.10.bc"])
def test_xla_that_computes_with_the_hosts_compiler_fails(empty, check_on, tmp_path, monkeypatch, gone):
    (empty.site / "jax.py").write_text(JAX)
    (empty.site / "jaxlib.py").touch()
    (empty.site / "jax_cuda12_plugin").mkdir()
    for root in (empty.prefix, tmp_path / "host"):
        add_toolkit(root)
    monkeypatch.setenv("PATH", f"{tmp_path}/host/bin:{os.environ['PATH']}")
    monkeypatch.setenv("XLA_FLAGS", f"--xla_gpu_cuda_data_dir={tmp_path}/host")
    environment = empty.planned("7.5", checks=("jit",))
    assert check_on(environment, "T4")["verdict"] == "proved"
    (empty.prefix / gone).unlink()
    proof = check_on(environment, "T4")
    assert (proof["verdict"], causes(proof)) == ("failed", ["libdevice-missing"])


def test_a_compiler_that_was_installed_and_is_gone_fails_any_stack(toy, check_on):
    toy.record("cuda-nvcc-tools", "bin/ptxas")
    proof = check_on(toy.planned("7.5"), "T4")
    assert (statuses(proof)["libraries"], causes(proof)) == ("failed", ["libdevice-missing"])


def test_a_needed_library_that_only_the_host_has_fails(empty, check_on, tmp_path, monkeypatch):
    (empty.site / "cupy.py").write_text("raise RuntimeError")
    empty.add_library("libnvrtc.so.12")
    monkeypatch.setenv("LD_PRELOAD", str(empty.add_library("new").rename(tmp_path / "libcublas.so.12")))
    proof = check_on(empty.planned("7.5"), "T4")
    assert "only this machine's toolkit stands in" in proof["checks"][-1]["detail"]
