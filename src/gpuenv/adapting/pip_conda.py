"""conda's packages as the pip lines meet them: held at their versions, until a line needs one to move."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion
from packaging.version import Version as PipVersion

from gpuenv.adapting.pip_conflicts import dependencies, gaps
from gpuenv.model.plan import Plan
from gpuenv.planning.projects import by_project


class CondaSide:
    def __init__(self, plan: Plan, immovable: Set[str]) -> None:
        """`immovable` are the packages that could not take the versions asked of them before."""
        installed = by_project(plan.packages)
        self.names = {project: package.name for project, package in installed.items()}
        self.held = dict(pip_versions({project: package.version for project, package in installed.items()}))
        # The versions that packages must move to, by conda's name.
        self.bounds: dict[str, str] = {}
        self._movable = {project for project, name in self.names.items() if name not in immovable}
        self._opened: dict[str, str] = {}

    @property
    def unheld(self) -> set[str]:
        """The projects that uv is to take on trust."""
        return self.names.keys() - self.held.keys() - self._opened.keys()

    def clashes(self, conflict: str) -> list[tuple[str, SpecifierSet]]:
        """The projects that can move, each with versions that the conflict asks of it and that it lacks."""
        found = [(name, bound) for name, bound in dependencies(conflict) if self._holds(name, bound) is False]
        found += [(name, later) for name, gap, later in gaps(conflict) if self._holds(name, gap)]
        return [(name, SpecifierSet(bound)) for name, bound in found if name in self._movable]

    def _holds(self, project: str, versions: str) -> bool | None:
        """Whether conda's version is among them; None where that cannot be told."""
        with suppress(InvalidSpecifier, KeyError):
            return SpecifierSet(versions).contains(self.held[project], prereleases=True)
        return None

    def release(self, conflict: str, only_upwards: bool) -> bool:
        for name, bound in self.clashes(conflict):
            floors = (PipVersion(clause.version.rstrip(".*")) for clause in bound if clause.operator[0] in ">~")
            if not only_upwards or any(PipVersion(self.held[name]) < floor for floor in floors):
                self.ask(name, str(bound))
                return True
        return False

    def can_move(self, project: str) -> bool:
        return project in self.held and project in self._movable

    def ask(self, project: str, bound: str) -> None:
        if self.can_move(project):
            self.bounds[self.names[project]] = bound
            del self.held[project]

    def open(self, conflict: str) -> bool:
        """Let uv choose the versions that clash. `follow` then asks conda for them."""
        opened = {name: self.held.pop(name) for name in dict(self.clashes(conflict))}
        self._opened |= opened
        return bool(opened)

    def follow(self, versions: Mapping[str, str]) -> None:
        for name, was in self._opened.items():
            if (version := versions.get(name, was)) != was:
                self.bounds[self.names[name]] = ("<=" if PipVersion(version) < PipVersion(was) else ">=") + version


def pip_versions(versions: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Those of conda's names and versions that pip can read, in its spelling."""
    for name, version in versions.items():
        with suppress(InvalidVersion):
            if re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
                yield name, str(PipVersion(version))
