"""Real environments and nvcc's own output, beside cuobjdump."""

import re
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.cli import gpuenv


def listed_by(cuobjdump, path):
    text = subprocess.run([cuobjdump, "-all", "-lelf", "-lptx", path], capture_output=True, text=True).stdout
    # It calls a few of cuBLAS's cubins sm_50a, sm_60a and sm_61a. No such targets exist: `a` began with 9.0.
    text = re.sub(r"(sm_[3-8]\d)a", r"\1", text)
    return set(re.findall(r"^(ELF|PTX) file.*\.sm_(\d+a?)f?\.(?:cubin|ptx)$", text, re.MULTILINE))


def listed_in(entry):
    """cuobjdump leaves out the `f` suffix."""
    kinds = {"ELF": entry.get("sass", []), "PTX": entry.get("ptx", [])}
    return {(kind, name.partition("_")[2].rstrip("f")) for kind, names in kinds.items() for name in names}


@pytest.mark.real
@pytest.mark.parametrize("profile", ["tf-gpu", "cupy-cusparselt"])
def test_audit_agrees_with_cuobjdump_on_every_library(profile, real_environment, tool):
    # From CUDA 13 on, cuobjdump stops at code for Kepler.
    prefix, cuobjdump = real_environment(profile), tool("cuda-cuobjdump=12") / "cuobjdump"
    result = gpuenv("audit", prefix, "--gpu", "H100", "--driver", "575", "--json").json
    assert result["verdict"] == "ok"
    entries = {(prefix / entry["path"]).resolve(): entry for entry in result["libraries"]}
    assert any(path.name.startswith("libcublas") for path in entries)
    for path in {path.resolve() for path in prefix.rglob("*.so*") if path.is_file()}:
        assert listed_in(entries.get(path, {})) == listed_by(cuobjdump, path), path


@pytest.mark.real
def test_a_library_for_cuda_11_needs_jit_on_an_rtx_5090(tmp_path):
    # A release on PyPI never changes, while a channel's newest build does.
    options = ["-q", "--no-deps", "--python", sys.executable, "--target", tmp_path]
    subprocess.run([find_uv_bin(), "pip", "install", *options, "nvidia-curand-cu11==10.3.0.86"], check=True)
    for gpu, verdict in (("H100", "ok"), ("RTX 5090", "jit")):
        assert gpuenv("audit", tmp_path, "--gpu", gpu, "--driver", "575", "--json").json["verdict"] == verdict


@pytest.mark.heavy
def test_cuda_13_is_incompatible_with_a_v100_and_with_an_older_driver(tmp_path, real_cache):
    gpuenv(
        "create",
        "cupy",
        "cuda-version=13",
        "-p",
        tmp_path / "env",
        "--gpu",
        "H100",
        "--driver",
        "580",
        "--no-check",
    )
    for gpu, driver, code in (("V100", "580", 1), ("H100", "575", 1), ("H100", "580", 0)):
        result = gpuenv("audit", tmp_path / "env", "--gpu", gpu, "--driver", driver, "--json", code=code)
        assert result.json["verdict"] == ("incompatible" if code else "ok")
