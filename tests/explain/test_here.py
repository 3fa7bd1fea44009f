"""`explain --here` reads the environment that wrote the log."""

import pytest

from tests.support.cli import gpuenv
from tests.support.driver import stand_in_driver

NO_CUDA = "Is CUDA available: False"
NO_PROVIDER = "UserWarning: Specified provider 'CUDAExecutionProvider' is not in available provider names."


def venv_with(prefix, *wheels):
    for wheel in wheels:
        name, version = wheel.split("==")
        folder = prefix / f"lib/python3.12/site-packages/{name.replace('-', '_')}-{version}.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    (prefix / "pyvenv.cfg").write_text("version = 3.12.1\n")
    return prefix


def findings(log, driver="575.57.08", active=""):
    env = {**stand_in_driver("Tesla T4", driver=driver), "VIRTUAL_ENV": active}
    return gpuenv("explain", "--here", "--json", stdin=log.encode(), env=env).json["findings"]


@pytest.mark.parametrize(
    ("wheels", "driver", "log", "cause"),
    [
        (["torch==2.5.1+cpu"], "575.57.08", NO_CUDA, "cpu-build"),
        (["torch==2.5.1+cu124"], "470.82.01", NO_CUDA, "driver-too-old"),
        (["onnxruntime==1.20.1"], "575.57.08", NO_PROVIDER, "cpu-build"),
        (["onnxruntime==1.20.1", "onnxruntime-gpu==1.20.1"], "575.57.08", NO_PROVIDER, "package-clash"),
    ],
)
def test_what_is_installed_chooses_the_cause(tmp_path, wheels, driver, log, cause):
    assert [found["cause"] for found in findings(log, driver, venv_with(tmp_path, *wheels))] == [cause]


def test_the_environment_in_the_traceback_comes_before_the_active_one(tmp_path):
    named, active = venv_with(tmp_path / "named", "torch==2.5.1+cpu"), venv_with(tmp_path / "on", "torch==2.5.1+cu124")
    (finding,) = findings(f'File "{named}/lib/python3.12/site-packages/torch/a.py"\n{NO_CUDA}', active=active)
    assert finding["cause"] == "cpu-build" and f"gpuenv fix {named}" in finding["fix"]


def test_a_fault_of_another_framework_is_not_blamed(tmp_path):
    active = venv_with(tmp_path, "torch==2.5.1+cpu", "jax==0.4.30", "jaxlib==0.4.30")
    found = findings("An NVIDIA GPU may be present, but a CUDA-enabled jaxlib is not installed.", active=active)
    assert [each["cause"] for each in found] == ["cpu-build"] and "torch" not in str(found).lower()


def test_a_faulty_environment_adds_nothing_to_a_healthy_log(tmp_path):
    assert findings("epoch 1 done", active=venv_with(tmp_path, "torch==2.5.1+cpu")) == []
