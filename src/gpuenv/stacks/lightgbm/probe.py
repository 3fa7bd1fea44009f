"""LightGBM with device_type=cuda. Its `gpu` device is OpenCL, and counts as a build without CUDA."""

import lightgbm

from gpuenv.stacks.probes import arithmetic, driver
from gpuenv.stacks.probes.job import CpuBuild, Job, Passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ONE_EXACT_TREE = {"objective": "regression", "num_leaves": 8, "max_depth": 3, "learning_rate": 1, "num_threads": 1}


def load(job: Job) -> Passed:
    title = "LightGBM " + lightgbm.__version__
    # It cannot be asked, and a CUDA build that is tried without a GPU may abort.
    with open(lightgbm.basic._LIB._name, "rb") as library:
        if b".nv_fatbin" not in library.read():
            raise CpuBuild(title)
    return Passed(title + " with CUDA")


def train(job: Job) -> Passed:
    settings = dict(_ONE_EXACT_TREE, device_type="cuda" if job.gpu else "cpu")

    def compute(features: "Any", labels: "Any") -> "tuple[Any, str]":
        booster = lightgbm.train(settings, lightgbm.Dataset(features, labels), 1)
        # The model holds the settings as they were once LightGBM had put right those that conflict.
        on_gpu = "[device_type: cuda]" in booster.model_to_string() and driver.in_use()
        return booster.predict(features), "gpu" if on_gpu else "cpu"

    return arithmetic.tree(compute)
