"""What a probe is given, and the ways in which a check ends."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Job:
    def __init__(self, order: "dict[str, Any]") -> None:
        self.prefix = str(order["prefix"] or sys.prefix)
        # Whether gpuenv made the environment, which then must not lean on the host's CUDA.
        self.planned = bool(order["planned"])
        # The capability of the one GPU that this process can see, as (major, minor); None without one.
        self.gpu = tuple(order["gpu"]) if order.get("gpu") else None
        # Set once `load` has found that the stack was built without CUDA.
        self.cpu_build = False
        # Capabilities to compile for where there is no GPU; empty where the target is unknown.
        self.targets = [tuple(capability) for capability in order["targets"]]

    def holds(self, path: str) -> bool:
        """Whether the path lies in the environment, by name or once links are followed."""
        return any(
            os.path.normcase(resolve(path)).startswith(os.path.normcase(os.path.join(resolve(self.prefix), "")))
            for resolve in (os.path.abspath, os.path.realpath)
        )

    def need_gpu(self) -> None:
        if not self.gpu:
            raise Skip("needs a GPU")


class Passed:
    """`device` is where the framework says that the result was computed: "gpu", "cpu" or "none"."""

    def __init__(
        self,
        detail: str,
        device: str = "none",
        exhibit: "Sequence[str]" = (),
        rates: "Sequence[dict[str, Any]]" = (),
    ) -> None:
        self.detail, self.device, self.exhibit, self.rates = detail, device, exhibit, rates


class Skip(Exception):
    """The check cannot run here, or does not apply."""


class Fault(Exception):
    """The check failed for a cause of the catalogue."""

    def __init__(self, cause: str, message: str, evidence: "Sequence[str]" = (), device: str = "none") -> None:
        super().__init__(message)
        self.cause, self.evidence, self.device = cause, evidence, device


class CpuBuild(Fault):
    """Raised by `load`. It is the one fault after which the other checks still run, on the CPU."""

    def __init__(self, title: str) -> None:
        super().__init__("cpu-build", title + " was built without CUDA")
