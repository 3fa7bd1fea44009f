"""XGBoost, which warns and trains on the CPU where it finds no GPU. Its saved settings say where it did."""

import json

import xgboost

from gpuenv.stacks.probes import arithmetic, driver
from gpuenv.stacks.probes.job import CpuBuild, Job, Passed, Skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HAS_DEVICE = int(xgboost.__version__.split(".")[0]) >= 2
_ONE_EXACT_TREE = {"max_depth": 3, "eta": 1, "lambda": 0, "tree_method": "hist", "nthread": 1}


def load(job: Job) -> Passed:
    title = "XGBoost " + xgboost.__version__
    if not hasattr(xgboost, "build_info"):
        raise Skip(title + " does not say how it was built; the checks need 1.6 or later")
    built = xgboost.build_info()
    if not built["USE_CUDA"]:
        raise CpuBuild(title)
    return Passed("{} for CUDA {}.{}".format(title, *built["CUDA_VERSION"]))


def train(job: Job) -> Passed:
    settings = dict(_ONE_EXACT_TREE)
    if job.gpu:
        settings.update({"device": "cuda"} if _HAS_DEVICE else {"tree_method": "gpu_hist"})

    def compute(features: "Any", labels: "Any") -> "tuple[Any, str]":
        data = xgboost.DMatrix(features, labels)
        booster = xgboost.train(settings, data, 1)
        return booster.predict(data), "gpu" if _on_gpu(booster) and driver.in_use() else "cpu"

    return arithmetic.tree(compute)


def _on_gpu(booster: "Any") -> bool:
    context = json.loads(booster.save_config())["learner"]["generic_param"]
    return bool(context["device"].startswith("cuda")) if _HAS_DEVICE else int(context["gpu_id"]) >= 0
