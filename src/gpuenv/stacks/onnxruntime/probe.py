"""ONNX Runtime, which logs and goes on with the CPU where CUDA fails. Its profile says what ran each operation."""

import json

import onnxruntime

from gpuenv.stacks.probes import arithmetic
from gpuenv.stacks.probes.job import CpuBuild, Job, Passed

from .probe_model import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def load(job: Job) -> Passed:
    title = "ONNX Runtime " + onnxruntime.__version__
    # This lists what was compiled in, whether or not it can start.
    if _CUDA not in onnxruntime.get_available_providers():
        raise CpuBuild(title)
    return Passed(title + " with CUDA")


def matmul(job: Job) -> Passed:
    return arithmetic.matmul(lambda *arrays: _compute(job, "MatMul", arrays))


def conv(job: Job) -> Passed:
    return arithmetic.conv(lambda *arrays: _compute(job, "Conv", arrays))


def _compute(job: Job, operation: str, arrays: "tuple[Any, ...]") -> "tuple[Any, str]":
    names, options = ["first", "second"], onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.intra_op_num_threads = 1  # or it binds threads to cores that a scheduler may not have given
    providers = [_CUDA, _CPU] if job.gpu else [_CPU]
    session = onnxruntime.InferenceSession(model(operation, names), options, providers=providers)
    result = session.run(None, dict(zip(names, arrays)))[0]
    return result, "gpu" if _providers_used(session, operation) == {_CUDA} else "cpu"


def _providers_used(session: "Any", operation: str) -> "set[str]":
    with open(session.end_profiling()) as profile:
        events = [event.get("args", {}) for event in json.load(profile)]
    return {event["provider"] for event in events if event.get("op_name") == operation and "provider" in event}
