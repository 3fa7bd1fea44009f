"""Triton, launched as programs launch it, but on the driver's own memory: PyTorch may be absent."""

import importlib.util

import triton
import triton.language as tl

from gpuenv.stacks.probes import arithmetic, compilers, driver
from gpuenv.stacks.probes.job import Fault, Job, Passed, Skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLOCK = 256  # as written in the kernel, which can read no global
_WARP = 32


def load(job: Job) -> Passed:
    title = "Triton " + triton.__version__
    if int(triton.__version__.split(".")[0]) < 3:
        raise Skip(title + " runs only through PyTorch; the checks need 3.0 or later")
    if not importlib.util.find_spec("torch"):
        title += "; a program needs PyTorch to launch its kernels, and that is not installed"
    return Passed(title)


def jit(job: Job) -> Passed:
    kernel = triton.jit(_wave)
    if not isinstance(kernel, triton.JITFunction):
        if not job.gpu:
            raise Skip("TRITON_INTERPRET is set, so nothing is compiled")
        raise Fault("cpu-fallback", "would run on the CPU", ["TRITON_INTERPRET is set"], "cpu")
    if not job.gpu:
        return compilers.for_targets(job, "Triton", lambda capability: _errors_for(kernel, capability))
    _activate(job.gpu)

    def compute(values: "Any") -> "tuple[Any, str]":
        address = driver.upload(values)
        kernel[(len(values) // _BLOCK,)](_Tensor(address.value or 0))
        return driver.download(address, values), "gpu"

    return arithmetic.jit(compute)


def _wave(pointer):  # type: ignore[no-untyped-def]  # Triton reads annotations
    places = pointer + tl.program_id(0) * 256 + tl.arange(0, 256)
    values = tl.load(places)
    tl.store(places, tl.sin(values) + tl.exp(values))


class _Tensor:
    """All that Triton asks of one."""

    dtype = "float32"

    def __init__(self, address: int) -> None:
        self.data_ptr = lambda: address


def _activate(capability: "tuple[int, ...]") -> None:
    """Its own CUDA driver, which compiles its launcher with the C compiler, less the three questions to PyTorch."""
    from triton.backends.nvidia import driver as nvidia

    active = object.__new__(nvidia.CudaDriver)
    active.utils, active.launcher_cls = nvidia.CudaUtils(), nvidia.CudaLauncher
    active.get_current_device = lambda: 0
    active.get_current_stream = lambda device: 0
    active.get_device_capability = lambda device: capability
    triton.runtime.driver.set_active(active)


def _errors_for(kernel: "Any", capability: "str | None") -> "str | None":
    from triton.backends.compiler import GPUTarget

    source = triton.compiler.ASTSource(kernel, {"pointer": "*fp32"})
    try:
        triton.compile(source, target=GPUTarget("cuda", int(capability or 80), _WARP))
    except Exception as error:
        return str(error)
    return None
