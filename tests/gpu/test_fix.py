"""Broken environments go from failed to proved, with no network. It breaks and mends those in GPUENV_TEST_DIR/envs."""

import subprocess

import pytest

from tests.support.cli import gpuenv

pytestmark = pytest.mark.gpu
# For each profile, a library that its checks call.
LIBRARIES = {"tf-gpu": "libcudnn.so.*", "jax": "libcudnn.so.*", "cupy-cusparselt": "libcublas.so.*"}


@pytest.fixture(params=LIBRARIES)
def made(request, real_folder, real_cache):
    """The environment, and that library."""
    if not (prefix := real_folder / "envs" / request.param).is_dir():
        pytest.fail(f"create {request.param} at {prefix} first, or choose another with -k")
    return prefix, next(prefix.glob(f"lib/{LIBRARIES[request.param]}")).resolve()


def delete(prefix, library):
    library.unlink()


def cut_short(prefix, library):
    """As a new file, so that the package cache keeps the whole one."""
    with library.open("rb") as file:
        head = file.read(4096)
    library.unlink()
    library.write_bytes(head)


def hide_the_driver(prefix, library):
    """As when a toolkit's stub is copied there, to let something link on a machine with no GPU."""
    stub = "int cuInit(int flags) { return 34; }"
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", prefix / "lib/libcuda.so.1"], input=stub.encode(), check=True)


@pytest.mark.parametrize("harm", [delete, cut_short, hide_the_driver])
def test_a_broken_environment_goes_from_failed_to_proved(made, harm):
    harm(*made)
    broken = gpuenv("check", made[0], "--json", code=1).json
    mended = gpuenv("fix", made[0], "--offline", "--json").json
    assert broken["verdict"] == "failed"
    assert [f"gpuenv fix {made[0]}" in finding["fix"] for finding in broken["findings"]] == [True]
    assert (mended["verdict"], mended["remaining"], mended["changed"]) == ("proved", [], True)
