"""GPU generations, and which toolkits and drivers serve them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gpuenv.cuda.code import Reach
from gpuenv.cuda.toolkits import toolkits
from gpuenv.model.version import Version
from gpuenv.support.values import load_table


@dataclass(frozen=True)
class Architecture:
    capability: Version
    family: str
    first_toolkit: Version
    last_toolkit: Version | None = None
    last_driver: Version | None = None
    cores_per_sm: int | None = None
    # Whether it is found only in Jetson and other Tegra boards.
    tegra: bool = False

    def compiled_by(self, toolkit: Version) -> bool:
        release = toolkit.major_minor
        return self.first_toolkit <= release and (self.last_toolkit is None or release <= self.last_toolkit)

    def dropped_by(self, driver: Version) -> bool:
        # A branch's Windows releases run a few numbers ahead of its name: R470 ended at 475.
        return self.last_driver is not None and driver.major > self.last_driver.major + 5


@cache
def architectures() -> dict[Version, Architecture]:
    rows = load_table(Path(__file__).with_name("architectures.yaml"), tuple[Architecture, ...])
    return {row.capability: row for row in rows}


@cache
def toolkit_reach(toolkit: Version, capability: Version) -> Reach:
    """How a toolkit's own libraries reach a GPU. Machine code also runs on later minors of its major."""
    if capability not in architectures() and toolkit.major >= toolkits()[-1].version.major:
        return Reach.NATIVE  # a GPU newer than the table is never refused for being new
    compiled = [row.capability for row in architectures().values() if row.compiled_by(toolkit)]
    older = [target for target in compiled if target <= capability]
    if any(target.major == capability.major for target in older):
        return Reach.NATIVE
    return Reach.JIT if older else Reach.NONE
