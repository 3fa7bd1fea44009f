"""JAX, on whichever device it picks by default, as a user's program would."""

import glob
import os
import re
import sys

import jax
import jaxlib

from gpuenv.stacks.probes import arithmetic, speed, xla
from gpuenv.stacks.probes.job import CpuBuild, Job, Passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_JAXLIB = os.path.dirname(jaxlib.__file__)


def load(job: Job) -> Passed:
    title, major = "JAX " + jax.__version__, _cuda_major()
    # Some releases raise, rather than use the CPU, where the CUDA plugin finds no GPU.
    if not job.gpu and hasattr(jax.config, "jax_platforms"):
        jax.config.update("jax_platforms", "cpu")
    if not major:
        raise CpuBuild(title)
    return Passed("{} for CUDA {}".format(title, major))


def matmul(job: Job) -> Passed:
    return arithmetic.matmul(_computing(_multiply))


def conv(job: Job) -> Passed:
    return arithmetic.conv(_computing(lambda images, filters: jax.lax.conv(images, filters, (1, 1), "VALID")))


def jit(job: Job) -> Passed:
    passed = arithmetic.jit(_computing(jax.jit(lambda x: jax.numpy.sin(x) + jax.numpy.exp(x))))
    return xla.with_gpu_tools(job, passed, _JAXLIB, _cuda_major())


def bench(job: Job) -> Passed:
    return speed.dense(job, jax.device_put, _multiply, _download)


def _cuda_major() -> int:
    """0 for a CPU build. JAX cannot be asked: without a GPU it blames a missing CUDA jaxlib."""
    # Early plugins have no __init__.py, so that Python does not list them as modules.
    folders = [path for root in sys.path for path in glob.glob(os.path.join(glob.escape(root), "jax_cuda*_plugin"))]
    plugins = [re.search(r"jax_cuda(\d+)_plugin$", folder) for folder in folders]
    majors = [int(match.group(1)) for match in plugins if match]
    if majors:
        return max(majors)
    # Before plugins, the kernels were part of jaxlib.
    for pattern in ("cuda/*solver*.so", "*cusolver*.so"):
        for path in glob.glob(os.path.join(glob.escape(_JAXLIB), pattern)):
            with open(path, "rb") as module:
                return 12 if re.search(rb"libcudart\.so\.12|cuda[-_/]?12", module.read()) else 11
    return 0


def _multiply(left: "Any", right: "Any") -> "Any":
    return jax.numpy.matmul(left, right, precision=jax.lax.Precision.HIGHEST)


def _computing(operation: "Any") -> "Any":
    return lambda *arrays: _download(operation(*map(jax.device_put, arrays)))


def _download(array: "Any") -> "tuple[Any, str]":
    devices = array.devices() if hasattr(array, "devices") else [array.device_buffer.device()]
    return jax.device_get(array), "gpu" if all(each.platform in ("gpu", "cuda") for each in devices) else "cpu"
