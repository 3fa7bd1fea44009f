"""Finding the newest frameworks that fit, and then the best toolkit for them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import groupby

from gpuenv.engine.engine import Conflict, Engine, SolverInput
from gpuenv.model.plan import Package
from gpuenv.model.version import Version
from gpuenv.planning.additions import added_limits, added_packages, additions_for
from gpuenv.planning.builds import (
    cuda_in_build_string,
    is_cuda_build,
    toolkit_packages,
    toolkits_of,
)
from gpuenv.planning.parsed_profile import ParsedProfile, Wish
from gpuenv.planning.rules import Fit
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.support.specs import version_order

Solution = tuple[Package, ...]


@dataclass(frozen=True)
class Candidate:
    package: Package
    # Those that it can be installed with and then fits the machines, oldest first.
    toolkits: tuple[Version, ...]


# The builds still in the running, by framework; the first one leads.
Field = dict[str, list[Candidate]]


class Search:
    """`problem` holds the channels, the virtual packages and any outside constraints.

    `unbound` frees one library from the rules, to learn whether it is what blocks.
    """

    def __init__(
        self, engine: Engine, problem: SolverInput, parsed: ParsedProfile, fit: Fit, unbound: str = ""
    ) -> None:
        self.unbound = unbound
        self.engine, self.problem, self.parsed, self.fit = engine, problem, parsed, fit
        self.conflict: Conflict | None = None

    def run(self) -> Solution | None:
        field = self.field
        if not all(field.values()):
            return None
        for name in field:
            if not (newest := self._newest_that_solves(name, field)):
                return None
            field = {**field, name: newest}
        return self._best(field)

    def offered(self, wish: Wish) -> list[Package]:
        """The channels' builds that match the profile's specs, CPU ones too."""
        outside = [spec for spec in self.problem.constraints if re.match(rf"{wish.stack.package}\b(?!-)", spec)]
        first, *others = [
            self.engine.search(self.problem.channels, self.problem.platform, spec)
            for spec in [*(spec.text for spec in wish.specs), *outside] or [wish.stack.package]
        ]
        urls = [{package.url for package in other} for other in others]
        return [p for p in first if all(p.url in found for found in urls) and str(p) not in self.problem.excluded]

    @cached_property
    def field(self) -> Field:
        return {wish.stack.name: self._candidates(wish) for wish in self.parsed.frameworks}

    def _candidates(self, wish: Wish) -> list[Candidate]:
        stack, found = wish.stack, []
        builds = [package for package in self.offered(wish) if is_cuda_build(stack, package)]
        allowed = self._toolkits(filter(None, (cuda_in_build_string(package.build) for package in builds)))
        # A whole channel has thousands of builds, but few pairs of version and CUDA.
        takes = cache(partial(self.fit.takes_build, stack))
        for package in builds:
            version, built_for = Version(package.version), cuda_in_build_string(package.build)
            usable = toolkits_of(stack, package, allowed)
            if fitting := [t for t in usable if takes(version, built_for or t)]:
                found.append(Candidate(package, tuple(fitting)))
        return found

    def _toolkits(self, also: Iterator[Version] | tuple[()] = ()) -> list[Version]:
        return [t for t in self.fit.toolkits([*also, *self.parsed.named_toolkits]) if self.parsed.allows(t)]

    def _newest_that_solves(self, name: str, field: Field) -> list[Candidate]:
        kept = {(package.name, package.version) for package in self.problem.preferred}

        def rank(candidate: Candidate) -> tuple[bool, object]:
            package = candidate.package
            return (package.name, package.version) in kept, version_order(package.version)

        for _, group in groupby(sorted(field[name], key=rank, reverse=True), key=rank):
            builds = list(group)
            if self._best({**field, name: builds}):
                return builds
            if not self.solvable(field):
                break
        return []

    def _best(self, field: Field) -> Solution | None:
        for trial, toolkits in self._by_preference(field):
            if solution := self._solve(trial, toolkits):
                return solution
            if not self.solvable(field):
                break
        return None

    def solvable(self, field: Field) -> bool:
        """A few wide solves, which spare many narrow ones that would all fail."""
        return any(self._solve(field, family) for family in reversed(_families(self._shared_toolkits(field))))

    def without_toolkit_rules(self) -> Solution:
        """What these builds would bring along if any toolkit would do; empty where they cannot be installed."""
        specs = (*map(_one_of, self.field.values()), *(spec.text for spec in self.parsed.specs))
        virtual = tuple({**dict(self.problem.virtual), "__cuda": "99"}.items())
        outcome = self.engine.solve(replace(self.problem, specs=specs, virtual=virtual))
        return () if isinstance(outcome, Conflict) else outcome

    def _shared_toolkits(self, field: Field) -> list[Version]:
        usable = [{toolkit for build in builds for toolkit in build.toolkits} for builds in field.values()]
        return sorted(set.intersection(*usable)) if usable else self._toolkits()

    def _by_preference(self, field: Field) -> Iterator[tuple[Field, list[Version]]]:
        """The newest toolkit not above the driver comes first; then those above it, the nearest first."""
        shared, driver = self._shared_toolkits(field), self.fit.driver_cuda
        below = [toolkit for toolkit in shared if driver is None or toolkit <= driver]
        for family in reversed(_families(below)):
            for trial in _newest_built_first(field):
                if usable := [toolkit for toolkit in self._shared_toolkits(trial) if toolkit in family]:
                    yield trial, usable
        for toolkit in shared[len(below) :]:
            yield field, [toolkit]

    def _solve(self, field: Field, toolkits: Sequence[Version]) -> Solution | None:
        narrowed = {name: [b for b in builds if set(b.toolkits) & set(toolkits)] for name, builds in field.items()}
        outcome = self.engine.solve(self._problem(narrowed, toolkits))
        if isinstance(outcome, Conflict):
            self.conflict = self.conflict or outcome
            return None
        return outcome

    def _problem(self, field: Field, toolkits: Sequence[Version]) -> SolverInput:
        chosen = []
        for wish in self.parsed.gpu_wishes:
            versions = [Version(build.package.version) for build in field.get(wish.stack.name, [])]
            chosen += additions_for(wish.stack, versions or [None], toolkits[-1], self.problem.platform)
        specs = [
            *(_one_of(builds) for builds in field.values()),
            *(spec.text for spec in self.parsed.specs),
            *(pin.spec for pin in added_packages(chosen)),
        ]
        constraints = [
            *(f"{name} >={toolkits[0]},<{toolkits[-1].next_minor}" for name in toolkit_packages()),
            *(pin.spec for pin in added_limits(chosen)),
            *(f'{name}[build="^(?!.*cpu).*$"]' for name in self._companions()),
            *(f"{name} {self.fit.library_spec(s)}" for s in self.libraries() for name in (s.package, *s.names)),
        ]
        return replace(self.problem, specs=tuple(specs), constraints=(*self.problem.constraints, *constraints))

    def _companions(self) -> list[str]:
        return [name for wish in self.parsed.frameworks for name in wish.stack.companions]

    def libraries(self) -> list[Stack]:
        asked = {wish.stack.name for wish in self.parsed.wishes}
        bound = (stack for stack in stacks().values() if stack.role == "library" and stack.name != self.unbound)
        return [stack for stack in bound if stack.always_used or stack.name in asked]


def _families(toolkits: Sequence[Version]) -> list[list[Version]]:
    return [list(family) for _, family in groupby(toolkits, key=lambda toolkit: toolkit.major)]


def _newest_built_first(field: Field) -> Iterator[Field]:
    """The leading framework's builds, split by the CUDA that they were compiled with."""
    if not field:
        yield field
        return
    name, builds = next(iter(field.items()))

    def built_for(build: Candidate) -> Version:
        return cuda_in_build_string(build.package.build) or Version("0")

    for _, group in groupby(sorted(builds, key=built_for, reverse=True), key=built_for):
        yield {**field, name: list(group)}


def _one_of(builds: Sequence[Candidate]) -> str:
    versions = "|".join(sorted({f"=={build.package.version}" for build in builds}))
    strings = "|".join(sorted({re.escape(build.package.build) for build in builds}))
    return f'{builds[0].package.name}[version="{versions}", build="^({strings})$"]'
