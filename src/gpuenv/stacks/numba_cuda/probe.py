"""Numba's CUDA target. Without a GPU it can only compile; its simulator computes on the CPU."""

import math

import numba
import numba_cuda
from numba import cuda

from gpuenv.stacks.probes import arithmetic, compilers
from gpuenv.stacks.probes.job import Job, Passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(job: Job) -> Passed:
    return Passed("numba-cuda {} with Numba {}".format(numba_cuda.__version__, numba.__version__))


def jit(job: Job) -> Passed:
    if job.gpu or _is_simulated():
        return arithmetic.jit(_compute)
    return compilers.for_targets(job, "NVVM", _errors_for)


def _wave(values: "Any") -> None:
    for index in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        values[index] = math.sin(values[index]) + math.exp(values[index])


def _compute(values: "Any") -> "tuple[Any, str]":
    array = cuda.to_device(values)
    cuda.jit(_wave)[2, 32](array)
    return array.copy_to_host(), "cpu" if _is_simulated() else "gpu"


def _is_simulated() -> bool:
    return "simulator" in cuda.to_device.__module__


def _errors_for(capability: "str | None") -> "str | None":
    target = (int(capability[:-1]), int(capability[-1])) if capability else (7, 5)
    try:
        cuda.compile_ptx(_wave, (numba.float32[:],), cc=target)
    except Exception as error:
        return str(error)
    return None
