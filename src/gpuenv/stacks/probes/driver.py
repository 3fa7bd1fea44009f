"""The driver alone: GPU memory for probes that have no framework to allocate it, and a second witness."""

import ctypes
import functools
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LIBRARY = {"win32": "nvcuda.dll", "darwin": "libcuda.dylib"}.get(sys.platform, "libcuda.so.1")


class DriverError(Exception):
    def __init__(self, function: str, code: int, name: str) -> None:
        super().__init__("{} failed: {} (error {})".format(function, name, code))
        self.code = code


def _call(library: "Any", function: str, *arguments: object) -> None:
    code = getattr(library, function)(*arguments)
    if code:
        name = ctypes.c_char_p()
        library.cuGetErrorName(code, ctypes.byref(name))
        raise DriverError(function, code, (name.value or b"").decode())


@functools.lru_cache(maxsize=None)
def _started() -> "Any":
    """The driver, in the context that CUDA's own libraries use on the first visible GPU."""
    library, device, context = ctypes.CDLL(_LIBRARY), ctypes.c_int(), ctypes.c_void_p()
    _call(library, "cuInit", 0)
    _call(library, "cuDeviceGet", ctypes.byref(device), 0)
    _call(library, "cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    _call(library, "cuCtxSetCurrent", context)
    return library


def in_use() -> bool:
    """Whether something in this process has opened the GPU through CUDA's runtime. Asking does not open it."""
    library, device, flags, active = ctypes.CDLL(_LIBRARY), ctypes.c_int(), ctypes.c_uint(), ctypes.c_int()
    library.cuDeviceGet(ctypes.byref(device), 0)
    library.cuDevicePrimaryCtxGetState(device, ctypes.byref(flags), ctypes.byref(active))
    return bool(active.value)


def memory() -> "tuple[int, int]":
    """Bytes free, and in all."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    _call(_started(), "cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def wait() -> None:
    _call(_started(), "cuCtxSynchronize")


def allocate(size: int) -> ctypes.c_void_p:
    """It is freed when the probe ends."""
    address = ctypes.c_void_p()
    _call(_started(), "cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(max(size, 1)))
    return address


def upload(array: "Any") -> ctypes.c_void_p:
    address, host = allocate(array.nbytes), array.copy(order="C")
    _call(
        _started(),
        "cuMemcpyHtoD_v2",
        address,
        ctypes.c_void_p(host.ctypes.data),
        ctypes.c_size_t(host.nbytes),
    )
    return address


def download(address: ctypes.c_void_p, like: "Any") -> "Any":
    host = like.copy(order="C")
    wait()
    _call(
        _started(),
        "cuMemcpyDtoH_v2",
        ctypes.c_void_p(host.ctypes.data),
        address,
        ctypes.c_size_t(host.nbytes),
    )
    return host
