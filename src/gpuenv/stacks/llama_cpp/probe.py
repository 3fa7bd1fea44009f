"""llama.cpp through its C library, which its programs and llama-cpp-python share.

It uses the CPU where it finds no GPU, and only its log says where it put the weights and the work.
"""

import ctypes
import functools
import glob
import io
import os
import re
import sys

from gpuenv.stacks.probes import driver
from gpuenv.stacks.probes.job import CpuBuild, Fault, Job, Passed

from .probe_model import SIZE, Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOKENS = (1, 7, 42, 13, 5)
# Keys and values are cached in FP16.
_TOLERANCE = 2e-2
_FILE = {"win32": "llama.dll", "darwin": "libllama.dylib"}.get(sys.platform, "libllama.so")
_SPLIT_BY_LAYER, _ALL_LAYERS = 1, 999
_SIGNS_OF_THE_GPU = (r"offloaded ([1-9]\d*)/\1 layers", r"CUDA0 (model )?buffer size", r"CUDA0 compute buffer size")
_log = io.StringIO()


class _Opaque(ctypes.Structure):
    """Room for any of its structures, which are passed by value and change from week to week."""

    _fields_ = [("words", ctypes.c_int32 * 256)]


@ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)  # type: ignore[untyped-decorator]
def _listen(level: int, text: bytes, data: object) -> None:
    for stream in (_log, sys.stderr):
        stream.write(text.decode(errors="replace"))


def load(job: Job) -> Passed:
    folder = os.path.dirname(_library(job)._name)
    folders = [folder, os.path.join(os.path.dirname(folder), "bin")]
    has_back_end = any(glob.glob(os.path.join(glob.escape(each), "*ggml-cuda*")) for each in folders)
    # Until late 2024 the back ends were part of one library.
    if not has_back_end and not hasattr(_library(job), "ggml_backend_cuda_init"):
        raise CpuBuild("llama.cpp")
    return Passed("llama.cpp with CUDA")


def decode(job: Job) -> Passed:
    model = Model()
    with open("tiny.gguf", "wb") as file:
        file.write(model.gguf())
    result, expected = _logits(_library(job), _ALL_LAYERS if job.gpu else 0), model.logits(_TOKENS)
    signs = [re.search(".*" + sign + ".*", _log.getvalue()) for sign in _SIGNS_OF_THE_GPU]
    device = "gpu" if all(signs) and driver.in_use() else "cpu"
    errors = [abs(a - b) / max(map(abs, expected)) for a, b in zip(result, expected)]
    if not all(error <= _TOLERANCE for error in errors):  # so that NaN fails
        message = "relative error {:.1e}, above the limit of {:.0e}".format(max(errors), _TOLERANCE)
        raise Fault("wrong-result", message, device=device)
    return Passed("relative error {:.1e}".format(max(errors)), device, [sign.group(0) for sign in signs if sign])


@functools.lru_cache(maxsize=None)
def _library(job: Job) -> "Any":
    """The copy in llama-cpp-python's own folder, or else the environment's."""
    folders = [os.path.join(root, "llama_cpp", below) for root in sys.path for below in ("lib", "")]
    folders += [os.path.join(job.prefix, below) for below in ("lib", "Library/bin")]
    for folder in folders:
        if os.path.exists(os.path.join(folder, _FILE)):
            library = ctypes.CDLL(os.path.join(folder, _FILE))
            library.llama_log_set(_listen, None)
            _load_back_ends(library, folder)
            library.llama_backend_init()
            return library
    raise Fault("stack-missing", "the environment has no " + _FILE)


def _load_back_ends(library: "Any", folder: str) -> None:
    """A build whose back ends are plug-ins looks for them beside the program, which here is Python."""
    if hasattr(library, "ggml_backend_load_all_from_path") and not library.ggml_backend_reg_count():
        for each in (folder, os.path.join(os.path.dirname(folder), "bin")):
            library.ggml_backend_load_all_from_path(os.fsencode(each))


def _logits(library: "Any", layers: int) -> "list[float]":
    def call(names: str, returns: "Any", *arguments: object) -> "Any":
        """`names` gives a function's name, and then the one that it had before."""
        function = next(getattr(library, name) for name in names.split() if hasattr(library, name))
        function.restype = returns
        result = function(*arguments)
        if result is None or (returns is ctypes.c_int and result):
            raise RuntimeError("{} failed\n{}".format(function.__name__, _log.getvalue()[-1000:]))
        return ctypes.c_void_p(result) if returns is ctypes.c_void_p else result

    settings = call("llama_model_default_params", _Opaque)
    # n_gpu_layers lies just before split_mode, and only null pointers come before the two.
    settings.words[list(settings.words).index(_SPLIT_BY_LAYER) - 1] = layers
    model = call("llama_model_load_from_file llama_load_model_from_file", ctypes.c_void_p, b"tiny.gguf", settings)
    defaults = call("llama_context_default_params", _Opaque)
    context = call("llama_init_from_model llama_new_context_with_model", ctypes.c_void_p, model, defaults)
    tokens = (ctypes.c_int32 * len(_TOKENS))(*_TOKENS)
    # Older releases also take the first position and the sequence.
    call("llama_decode", ctypes.c_int, context, call("llama_batch_get_one", _Opaque, tokens, len(tokens), 0, 0))
    logits = call("llama_get_logits_ith", ctypes.c_void_p, context, len(tokens) - 1)
    return list((ctypes.c_float * SIZE).from_address(logits.value))
