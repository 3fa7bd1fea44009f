"""Seeded problems, and their answers in float64. A `compute` maps NumPy arrays to (result, device)."""

import numpy

from gpuenv.stacks.probes.job import Fault, Passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Compute = Callable[..., tuple[Any, str]]

FLOAT32 = 1e-4
# For results stored in FP16, and for convolutions, whose transforms may run in TF32.
FLOAT16 = 5e-3


def sample(seed: int, *shape: int) -> "Any":
    """Values that FP16 and TF32 hold exactly, so that a product is as exact with tensor cores as without."""
    return numpy.random.RandomState(seed).standard_normal(shape).astype("float16").astype("float32")


def compare(result: "Any", device: str, expected: "Any", tolerance: float) -> Passed:
    result = numpy.asarray(result, "float64")
    if result.shape != expected.shape:
        message = "the result has shape {}, not {}".format(result.shape, expected.shape)
        raise Fault("wrong-result", message, device=device)
    error = abs(result - expected).max() / abs(expected).max()
    if not error <= tolerance:  # so that NaN fails
        message = "relative error {:.1e}, above the limit of {:.0e}".format(error, tolerance)
        raise Fault("wrong-result", message, device=device)
    return Passed("relative error {:.1e}".format(error), device)


def product(left: "Any", right: "Any") -> "Any":
    return numpy.dot(left.astype("float64"), right.astype("float64"))


def matmul(compute: "Compute") -> Passed:
    left, right = sample(1, 256, 384), sample(2, 384, 320)
    result, device = compute(left, right)
    return compare(result, device, product(left, right), FLOAT32)


def conv(compute: "Compute") -> Passed:
    """Cross-correlation without padding: NCHW images and OIHW filters give NCHW."""
    images, filters = sample(3, 2, 8, 16, 18), sample(4, 16, 8, 3, 3)
    expected = sum(
        numpy.einsum("nchw,oc->nohw", images[:, :, y : y + 14, x : x + 16], filters[:, :, y, x].astype("float64"))
        for y in range(3)
        for x in range(3)
    )
    result, device = compute(images, filters)
    return compare(result, device, expected, FLOAT16)


def jit(compute: "Compute") -> Passed:
    """sin(x) + exp(x), for which a compiler needs its maths library."""
    values = sample(5, 4096)
    result, device = compute(values)
    exact = values.astype("float64")
    return compare(result, device, numpy.sin(exact) + numpy.exp(exact), FLOAT32)


def tree(compute: "Compute") -> Passed:
    """One tree of depth 3 on three features of 0 and 1 has a leaf for each of their 8 cells, and predicts its mean."""
    features = (sample(7, 4096, 3) > 0).astype("float32")
    cells = numpy.dot(features, [1, 2, 4]).astype(int)
    labels = (cells + sample(8, 4096)).astype("float32")
    means = numpy.bincount(cells, labels) / numpy.bincount(cells)
    result, device = compute(features, labels)
    return compare(result, device, means[cells], FLOAT32)
