"""What reading a project needs to know of the machines. They are looked at only if it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from gpuenv.cuda.architectures import toolkit_reach
from gpuenv.cuda.code import Reach
from gpuenv.cuda.toolkits import can_load
from gpuenv.machine.target import host_platform, resolve_target
from gpuenv.model.machine import Machine, Target
from gpuenv.model.profile import Requirement
from gpuenv.model.version import Version
from gpuenv.planning.pip_needs import parse_need

T = TypeVar("T")

OTHER_HARDWARE = r"rocm\d*|amd|hip|xpu|intel|ipex|npu|ascend|tpu|mps|metal|mlx|mac|macos|osx|apple|directml|dml"
_CUDA = re.compile(r"(?<![a-z])(?:cu|cuda|cudatoolkit)[-_= ]{0,2}(1\d|[89])(?:[._-]?(\d))?(?!\d)")
_ANY_PYTHON = tuple(Version(f"3.{minor}") for minor in range(6, 20))


def names(pattern: str, text: str) -> bool:
    """Whether the pattern matches a whole word, where `-` and `_` part words."""
    return bool(re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", text.lower()))


def is_for_nvidia(text: str) -> bool:
    return names(r"cu\d+|cuda\d*|cudatoolkit|gpu|nvidia", text) and not names(OTHER_HARDWARE, text)


class Hardware:
    def __init__(self, target: Target) -> None:
        self._target = target

    @cached_property
    def machines(self) -> tuple[Machine, ...]:
        return resolve_target(self._target)

    @property
    def platform(self) -> str:
        is_described = self._target.platform or self._target.machine_files
        return self.machines[0].platform if is_described else host_platform()

    def may_meet(self, marker: str, origin: str) -> bool:
        """Whether a marker holds on this platform, with any Python."""
        need = parse_need(Requirement(f"any ; {marker}", origin)) if marker else None
        return need is None or any(need.applies(self.platform, python) for python in _ANY_PYTHON)

    def best(self, alternatives: Mapping[T, Iterable[str]]) -> T:
        """Each is known by its texts, which may name a CUDA or other hardware. The first wins a tie."""
        return max(alternatives, key=lambda key: self._merit(" ".join(alternatives[key]).lower()))

    def _merit(self, text: str) -> tuple[int, Version]:
        """From the best: a CUDA that fits, a build for any GPU, a CUDA that does not fit, the CPU, other hardware."""
        has_gpu = any(machine.gpus for machine in self.machines)
        if found := _CUDA.search(text):
            cuda = Version(f"{found[1]}.{found[2] or 0}")
            return self._fit(cuda, is_whole_major=not found[2]), cuda
        if names(OTHER_HARDWARE, text):
            return 0, Version("0")
        if names("cpu|cpuonly", text) and not is_for_nvidia(text):
            return (1 if has_gpu or not self.platform.startswith("osx") else 7), Version("0")
        return (4 if is_for_nvidia(text) else 3), Version("0")

    def _fit(self, cuda: Version, is_whole_major: bool) -> int:
        capabilities = {gpu.capability for machine in self.machines for gpu in machine.gpus if gpu.capability}
        releases = [Version(f"{cuda.major}.{minor}") for minor in range(10)] if is_whole_major else [cuda]
        reaches = any(all(toolkit_reach(one, gpu) is Reach.NATIVE for gpu in capabilities) for one in releases)
        if not reaches or not all(can_load(machine, cuda) for machine in self.machines):
            return 2
        # A driver loads a later minor too, but cannot compile its PTX.
        return 6 if all(cuda <= (machine.driver_cuda or cuda) for machine in self.machines) else 5
