"""The builds that the channels offer, in the order that conda would prefer them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

from gpuenv.cuda.code import Reach
from gpuenv.engine.engine import Engine, SolverInput
from gpuenv.model.plan import Package
from gpuenv.model.version import Version
from gpuenv.planning.build import Build, Coverage
from gpuenv.planning.sources.marks import cuda_in_build_string
from gpuenv.planning.sources.records import RecordReader, toolkit_specs
from gpuenv.support.specs import spec_name
from gpuenv.support.wording import listed


class ChannelBuilds:
    """Within what `base` allows: its channels and its constraints. `misfits` failed their audit."""

    def __init__(
        self, engine: Engine, base: SolverInput, releases: Sequence[Version] = (), misfits: Sequence[Package] = ()
    ) -> None:
        self._misfits = set(map(_compiled_alike, misfits))
        self.engine, self.base = engine, base
        self._reader = RecordReader(self.records, releases)

    def __str__(self) -> str:
        return listed(self.base.channels, "or")

    def records(self, name: str, specs: Sequence[str] = ()) -> list[Package]:
        """Under strict priority, only those of the first channel that has the name, unless a spec names a channel."""
        outside = [spec for spec in self.base.constraints if spec_name(spec) == name]
        every, *matching = (self._search(spec) for spec in (name, *specs, *outside))
        if self.engine.settings.channel_priority.lower() == "strict" and not any("::" in spec for spec in specs):
            every = [package for package in every if package.channel == every[0].channel]
        urls = [{package.url for package in found} for found in matching]
        return [p for p in every if all(p.url in found for found in urls)]

    def builds(self, name: str, specs: Sequence[str] = ()) -> list[Build]:
        """CPU ones too."""
        builds = [build for package in self.records(name, specs) for build in self._reader.builds(package)]
        return [replace(b, code=(*b.code, _NoCode())) if any(map(self._is_misfit, b.packages)) else b for b in builds]

    def asking(self, specs: Iterable[str], constraints: Iterable[str] = ()) -> SolverInput:
        """`base` with these, and without the misfits."""
        names = sorted({name for name, *_ in self._misfits})
        others = (one_of(p for p in self.records(name) if not self._is_misfit(p)) or [f"{name} <0"] for name in names)
        limits = (*self.base.constraints, *constraints, *chain.from_iterable(others))
        return replace(self.base, specs=tuple(specs), constraints=limits)

    def _is_misfit(self, package: Package) -> bool:
        return bool(self._misfits) and _compiled_alike(package) in self._misfits

    def ranked(self, builds: Sequence[Build]) -> list[list[Build]]:
        """In groups of equals, the best first: the installed version, then an earlier channel, then a later version."""
        kept = {(package.name, package.version) for package in self.base.preferred}
        by_channel = self.engine.settings.channel_priority.lower() not in ("disabled", "false")
        order = list(dict.fromkeys(build.packages[0].channel for build in builds))

        def rank(build: Build) -> tuple[bool, int, Version]:
            package = build.packages[0]
            return (package.name, package.version) in kept, -order.index(package.channel) * by_channel, build.version

        return [list(group) for _, group in groupby(sorted(builds, key=rank, reverse=True), key=rank)]

    def _search(self, spec: str) -> list[Package]:
        return self.engine.search(self.base.channels, self.base.platform, spec)


@dataclass(frozen=True)
class _NoCode:
    def coverage(self, gpu: Version, cuda: Version | None) -> Coverage:
        return Coverage(Reach.NONE)


def _compiled_alike(package: Package) -> tuple[str, str, object, object]:
    """The builds of one release and CUDA for other Pythons hold the same GPU code."""
    return package.name, package.version, toolkit_specs(package.depends), cuda_in_build_string(package.build)


def one_of(packages: Iterable[Package]) -> list[str]:
    """For each name among them, a spec that matches those builds."""
    by_name: dict[str, list[Package]] = {}
    for package in packages:
        by_name.setdefault(package.name, []).append(package)
    return [_spec(name, same) for name, same in by_name.items()]


def _spec(name: str, packages: Sequence[Package]) -> str:
    versions = "|".join(sorted({f"=={package.version}" for package in packages}))
    strings = "|".join(sorted({re.escape(package.build) for package in packages}))
    return f'{name}[version="{versions}", build="^({strings})$"]'
