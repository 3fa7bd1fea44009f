"""Finding the newest builds that fit, and then the best toolkit for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from gpuenv.engine.engine import Conflict, SolverInput
from gpuenv.model.plan import Package
from gpuenv.model.version import Version
from gpuenv.planning.build import Build
from gpuenv.planning.finishing.additions import added_limits, added_packages, additions_for
from gpuenv.planning.judge import Judge
from gpuenv.planning.parsed_profile import ParsedProfile, WantedPackage
from gpuenv.planning.releases import library_spec
from gpuenv.planning.sources.channels import ChannelBuilds, one_of
from gpuenv.planning.sources.marks import toolkit_packages
from gpuenv.stacks.definitions import Stack, stacks

Solution = tuple[Package, ...]
# The builds still in the running, by stack, each with only the toolkits that fit. The first stack leads.
Candidates = dict[str, list[Build]]


@dataclass
class Search:
    offered: ChannelBuilds
    parsed: ParsedProfile
    judge: Judge
    # A library that is freed from the rules, to learn whether it is what blocks.
    unbound: str = ""
    # Why the first solve failed, and the input of the last that did not.
    conflict: Conflict | None = None
    solved: SolverInput | None = None

    def run(self) -> Solution | None:
        candidates = self.candidates
        if not all(candidates.values()):
            return None
        for name in (wanted.stack.name for wanted in self.parsed.searched if wanted.newest_first):
            if not (newest := self._newest_that_solves(name, candidates)):
                return None
            candidates = {**candidates, name: newest}
        return self._best(candidates)

    @cached_property
    def candidates(self) -> Candidates:
        return {wanted.stack.name: list(self._fitting(wanted)) for wanted in self.parsed.searched}

    def builds_for(self, wanted: WantedPackage) -> list[Build]:
        return self.offered.builds(wanted.stack.package, wanted.texts)

    def _fitting(self, wanted: WantedPackage) -> Iterator[Build]:
        for build in self.builds_for(wanted):
            if toolkits := tuple(filter(self.parsed.allows, self.judge.toolkits_for(build))):
                yield replace(build, toolkits=toolkits)

    def _newest_that_solves(self, name: str, candidates: Candidates) -> list[Build]:
        for builds in self.offered.ranked(candidates[name]):
            if self._best({**candidates, name: builds}):
                return builds
            if not self.solvable(candidates):
                break
        return []

    def _best(self, candidates: Candidates) -> Solution | None:
        for trial, toolkits in self._by_preference(candidates):
            if solution := self._solve(trial, toolkits):
                return solution
            if not self.solvable(candidates):
                break
        return None

    def solvable(self, candidates: Candidates) -> bool:
        """A few wide solves, which spare many narrow ones that would all fail."""
        return any(self._solve(candidates, family) for family in reversed(_families(self._shared(candidates))))

    def _shared(self, candidates: Candidates) -> list[Version]:
        """The toolkits that every stack has a build for."""
        usable = [{toolkit for build in builds for toolkit in build.toolkits} for builds in candidates.values()]
        if usable:
            return sorted(set.intersection(*usable))
        return list(filter(self.parsed.allows, self.judge.toolkits(self.parsed.named_toolkits)))

    def _by_preference(self, candidates: Candidates) -> Iterator[tuple[Candidates, list[Version]]]:
        """The newest toolkit not above the driver comes first; then those above it, the nearest first."""
        shared, driver = self._shared(candidates), self.judge.driver_cuda
        below = [toolkit for toolkit in shared if driver is None or toolkit <= driver]
        for family in reversed(_families(below)):
            for trial in self._newest_built_first(candidates):
                if usable := [toolkit for toolkit in self._shared(trial) if toolkit in family]:
                    yield trial, usable
        for toolkit in shared[len(below) :]:
            yield candidates, [toolkit]

    def _newest_built_first(self, candidates: Candidates) -> Iterator[Candidates]:
        """The leading stack's builds, split by the CUDA that they were compiled with."""
        if not (name := next((wanted.stack.name for wanted in self.parsed.searched if wanted.newest_first), None)):
            yield candidates
            return

        def built_for(build: Build) -> Version:
            return build.built_for or Version("0")

        for _, group in groupby(sorted(candidates[name], key=built_for, reverse=True), key=built_for):
            yield {**candidates, name: list(group)}

    def _solve(self, candidates: Candidates, toolkits: Sequence[Version]) -> Solution | None:
        usable = set(toolkits)
        narrowed = {name: [b for b in builds if usable.intersection(b.toolkits)] for name, builds in candidates.items()}
        outcome = self.offered.engine.solve(solver_input := self._solver_input(narrowed, toolkits))
        if isinstance(outcome, Conflict):
            self.conflict = self.conflict or outcome
            return None
        self.solved = solver_input
        return outcome

    def _solver_input(self, candidates: Candidates, toolkits: Sequence[Version]) -> SolverInput:
        builds, chosen = [build for builds in candidates.values() for build in builds], []
        for wanted in self.parsed.gpu_packages:
            versions = {build.version for build in candidates.get(wanted.stack.name, [])}
            chosen += additions_for(wanted.stack, versions or [None], toolkits[-1], self.judge.platform)
        specs = (
            *one_of(build.packages[0] for build in builds),
            *(spec.text for spec in self.parsed.specs),
            *(pin.spec for pin in added_packages(chosen)),
        )
        companions = (name for wanted in self.parsed.frameworks for name in wanted.stack.companions)
        constraints = (
            *one_of(holder for build in builds for holder in build.holders),
            *(f"{name} >={toolkits[0]},<{toolkits[-1].next_minor}" for name in toolkit_packages()),
            *(pin.spec for pin in added_limits(chosen)),
            *(f'{name}[build="^(?!.*cpu).*$"]' for name in companions),
            *self._library_limits,
        )
        return self.offered.asking(specs, constraints)

    @cached_property
    def _library_limits(self) -> list[str]:
        return [f"{name} {library_spec(s, self.judge)}" for s in self.libraries for name in (s.package, *s.names)]

    @property
    def libraries(self) -> list[Stack]:
        asked = {wanted.stack.name for wanted in self.parsed.wanted_packages}
        bound = (stack for stack in stacks().values() if stack.role == "library" and stack.name != self.unbound)
        return [stack for stack in bound if stack.always_used or stack.name in asked]


def _families(toolkits: Sequence[Version]) -> list[list[Version]]:
    return [list(family) for _, family in groupby(toolkits, key=lambda toolkit: toolkit.major)]
