"""Every fault, in environments that conda, micromamba and pip made."""

import sys

import pytest

from tests.repair.faults import BY_CONDA_ALONE, CUDA_TORCH, IN_CONDA, IN_VENV, mend_and_undo, overwriting
from tests.repair.places import H100, run

CONDA_CASES = IN_CONDA | BY_CONDA_ALONE
# conda is slow to start, so CI gives it only the cases that lean most on its own records and cache.
ALWAYS = ("cpu wheel over cuda build", "changed in the cache too")
BOTH = pytest.mark.parametrize("conda", ["conda", "micromamba"], indirect=True)


@pytest.fixture(scope="session")
def pip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin" / "pip"


@pytest.fixture
def conda(request, tool, tmp_path, monkeypatch):
    """With caches of its own, since some tests damage them."""
    program = tool(request.param) / request.param
    monkeypatch.setenv("GPUENV_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CONDA_PKGS_DIRS", str(tmp_path / "pkgs"))
    monkeypatch.setenv("CONDA_NUMBER_CHANNEL_NOTICES", "0")
    return program


@pytest.mark.real
@pytest.mark.parametrize("name", IN_VENV)
def test_in_a_venv_with_pip(place, pip, name):
    mend_and_undo(place(pip=pip), IN_VENV[name])


@pytest.mark.real
@pytest.mark.parametrize("conda", ["micromamba"], indirect=True)
@pytest.mark.parametrize("name", CONDA_CASES)
def test_in_an_environment_of_micromamba(conda, place, pip, name):
    mend_and_undo(place(conda, pip), CONDA_CASES[name])


@pytest.mark.parametrize("conda", ["conda"], indirect=True)
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.real if n in ALWAYS else pytest.mark.heavy) for n in CONDA_CASES]
)
def test_in_an_environment_of_conda(conda, place, pip, name):
    mend_and_undo(place(conda, pip), CONDA_CASES[name])


@pytest.mark.real
@BOTH
def test_the_tools_go_on_working_and_keep_the_cuda_build(conda, place, pip):
    made = place(conda, pip).make(["pytorch=2.5.1=cpu_0"], ["--no-deps torchvision===0.19.1"])
    made.fix(*H100)
    assert not (made.prefix / "etc" / "gpuenv").exists()
    made.conda("install", "helper")
    assert {CUDA_TORCH, "helper=2.0=0", "torchvision==0.20.1"} <= made.packages()
    made.pip("uninstall", "torchvision")
    assert not (made.site / "torchvision").exists()


@pytest.mark.real
@BOTH
def test_a_sound_environment_keeps_every_byte(conda, place, pip):
    made = place(conda, pip).make(
        [CUDA_TORCH, "jpeg", "jpeg-turbo", "helper=1.0"], ["helper==2.0 space-left space-right"]
    )
    before = made.files(journal=True)
    assert made.fix(*H100)["findings"] == []
    assert made.files(journal=True) == before


@pytest.mark.real
@pytest.mark.parametrize("conda", ["micromamba"], indirect=True)
def test_damage_in_condas_cache_is_not_touched_and_gets_its_command(conda, place, tmp_path):
    made = place(conda).make([CUDA_TORCH])
    overwriting("lib/libcudnn.so.9")(made)
    (note,) = made.fix(*H100)["notes"]
    (cached,) = tmp_path.glob("pkgs/**/lib/libcudnn.so.9")
    assert note["fix"] == f"run `rm -r {cached.parents[1]}`."
    assert cached.read_bytes() != (made.prefix / "lib/libcudnn.so.9").read_bytes()
