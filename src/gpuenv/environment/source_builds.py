"""How PyPI's source packages are compiled: with the environment's compilers and programs, as under conda."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from gpuenv.engine.pypi import Activated
from gpuenv.hooks.activation import in_environment
from gpuenv.machine.target import host_platform
from gpuenv.model.plan import Plan

# Build scripts look for these under /usr/include only.
_NESTED_HEADERS = ("eigen3", "opencv4")


def build_launcher(prefix: Path, plan: Plan) -> Activated | None:
    """None for another platform's environment, which cannot be activated here."""

    def launch(command: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        arguments, variables = in_environment(prefix, command)
        return arguments, {**_build_variables(prefix, plan), **variables}

    return launch if plan.platform == host_platform() else None


def _build_variables(prefix: Path, plan: Plan) -> dict[str, str]:
    """Unless told, PyTorch's extensions compile for the GPUs in sight, and a login node has none."""
    capabilities = {gpu.capability for machine in plan.machines for gpu in machine.gpus}
    folders = (prefix / "include" / name for name in _NESTED_HEADERS)
    variables = {
        "TORCH_CUDA_ARCH_LIST": ";".join(map(str, sorted(filter(None, capabilities)))),
        "FORCE_CUDA": "1" if capabilities and plan.package("cuda-nvcc") else "",
        "CPLUS_INCLUDE_PATH": os.pathsep.join(str(folder) for folder in folders if folder.is_dir()),
        "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig"),
    }
    return {name: value for name, value in variables.items() if value}
