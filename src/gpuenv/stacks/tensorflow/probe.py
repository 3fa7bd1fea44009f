"""TensorFlow 1 and 2."""

import os
import re

import tensorflow as tf

from gpuenv.stacks.probes import arithmetic, libraries, speed, xla
from gpuenv.stacks.probes.job import CpuBuild, Job, Passed, Skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_VERSION = tuple(int(part) for part in tf.__version__.split(".")[:2])
_EAGER = _VERSION >= (2, 0)


def load(job: Job) -> Passed:
    title = "TensorFlow " + tf.__version__
    if _VERSION >= (2, 4):
        tf.config.experimental.enable_tensor_float_32_execution(False)
    if not tf.test.is_built_with_cuda():
        raise CpuBuild(title)
    return Passed(title + (" for CUDA " + _cuda() if _cuda() else ""))


def matmul(job: Job) -> Passed:
    return arithmetic.matmul(lambda *arrays: _compute(job, tf.matmul, arrays))


def conv(job: Job) -> Passed:
    def compute(images: "Any", filters: "Any") -> "tuple[Any, str]":
        # The CPU has only NHWC.
        arrays = (images.transpose(0, 2, 3, 1), filters.transpose(2, 3, 1, 0))
        result, device = _compute(job, lambda x, w: tf.nn.conv2d(x, w, [1, 1, 1, 1], "VALID"), arrays)
        return result.transpose(0, 3, 1, 2), device

    return arithmetic.conv(compute)


def jit(job: Job) -> Passed:
    if _VERSION < (2, 3):
        raise Skip("XLA is experimental in this TensorFlow")
    option = "jit_compile" if _VERSION >= (2, 5) else "experimental_compile"
    wave = tf.function(lambda x: tf.sin(x) + tf.exp(x), autograph=False, **{option: True})
    passed = arithmetic.jit(lambda *arrays: _compute(job, wave, arrays))
    return xla.with_gpu_tools(job, passed, os.path.dirname(tf.__file__), _cuda_major(job))


def bench(job: Job) -> Passed:
    if not _EAGER:
        raise Skip("needs TensorFlow 2")
    with _device(job):
        return speed.dense(job, tf.identity, tf.matmul, _download)


def _cuda() -> str:
    if _VERSION < (2, 3):
        return ""
    # On Windows it is the end of a DLL's name, such as 64_112.
    return re.sub(r"^64_(\d+)(\d)$", r"\1.\2", tf.sysconfig.get_build_info().get("cuda_version") or "")


def _cuda_major(job: Job) -> int:
    """From 2.22 on, the build's own description leaves CUDA out; the runtime beside it tells."""
    runtime = re.search(r"cudart\.so\.(1\d)", " ".join(map(os.path.basename, libraries.provided(job))))
    return int(_cuda().split(".")[0] or (runtime.group(1) if runtime else 0))


def _compute(job: Job, operation: "Any", arrays: "tuple[Any, ...]") -> "tuple[Any, str]":
    if not _EAGER:
        return _in_session(job, operation, arrays)
    with _device(job):
        return _download(operation(*map(tf.identity, arrays)))


def _device(job: Job) -> "Any":
    """With soft placement off, an operation that has no GPU kernel fails instead of moving."""
    tf.config.set_soft_device_placement(False)
    return tf.device("GPU:0" if job.gpu and tf.config.experimental.list_logical_devices("GPU") else "CPU:0")


def _download(tensor: "Any") -> "tuple[Any, str]":
    return tensor.numpy(), _kind(tensor.backing_device)


def _in_session(job: Job, operation: "Any", arrays: "tuple[Any, ...]") -> "tuple[Any, str]":
    """The device is read from the graphs that the session ran. Inputs are fed, so that nothing is folded."""
    config = tf.ConfigProto(allow_soft_placement=True, gpu_options=tf.GPUOptions(allow_growth=True))
    trace = tf.RunMetadata()
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        inputs = [tf.placeholder(tf.float32, array.shape) for array in arrays]
        with tf.device("/gpu:0" if job.gpu else "/cpu:0"):
            output = operation(*inputs)
        options = tf.RunOptions(output_partition_graphs=True)
        result = session.run(output, dict(zip(inputs, arrays)), options, trace)
    nodes = [node for graph in trace.partition_graphs for node in graph.node]
    return result, _kind(next(node.device for node in nodes if node.name == output.op.name))


def _kind(device: str) -> str:
    return "gpu" if "gpu:" in device.lower() else "cpu"
