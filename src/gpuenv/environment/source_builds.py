"""How PyPI's source packages are compiled: with the environment's compilers and programs, as under conda."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from gpuenv.engine.pypi import Activated
from gpuenv.hooks.activation import in_environment
from gpuenv.machine.target import host_platform
from gpuenv.model.plan import Plan

# Build scripts look for these under /usr only.
_SEARCHED = {"CPLUS_INCLUDE_PATH": ("include/eigen3", "include/opencv4"), "PKG_CONFIG_PATH": ("lib/pkgconfig",)}


def build_launcher(prefix: Path, plan: Plan) -> Activated | None:
    """None for another platform's environment, which cannot be activated here."""

    def launch(command: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        arguments, variables = in_environment(prefix, command)
        return arguments, {**_target_variables(plan), **variables, **_search_paths(prefix, variables)}

    return launch if plan.platform == host_platform() else None


def _target_variables(plan: Plan) -> dict[str, str]:
    """Unless told, PyTorch's extensions compile for the GPUs in sight, and a login node has none."""
    capabilities = {gpu.capability for machine in plan.machines for gpu in machine.gpus if gpu.capability}
    if not capabilities:
        return {}
    forced = {"FORCE_CUDA": "1"} if plan.package("cuda-nvcc") else {}
    return {"TORCH_CUDA_ARCH_LIST": ";".join(map(str, sorted(capabilities))), **forced}


def _search_paths(prefix: Path, given: Mapping[str, str]) -> dict[str, str]:
    """The environment's folders come before the user's own."""
    return {
        name: os.pathsep.join(filter(None, (*own, given.get(name))))
        for name, folders in _SEARCHED.items()
        if (own := [str(prefix / folder) for folder in folders if (prefix / folder).is_dir()])
    }
