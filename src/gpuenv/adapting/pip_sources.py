"""Releases that have no wheel for the target: which give way to a later one, and which are built from source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from packaging.version import Version as PipVersion

from gpuenv.adapting.pip_conflicts import asked_for
from gpuenv.engine.engine import Conflict
from gpuenv.engine.pypi_resolving import Resolver
from gpuenv.engine.sdists import Sdist
from gpuenv.model.pypi_file import PypiFile
from gpuenv.model.version import Version
from gpuenv.profiles.draft import Line

# Or a conflict that lies elsewhere would walk through every release of a project.
_TRIES = 2


@dataclass
class Sources:
    resolver: Resolver
    # The minor versions that the file allowed.
    pythons: tuple[Version, ...]
    # What uv said of the requirements that the index cannot meet at all.
    complaints: list[str] = field(default_factory=list)
    _admitted: Counter[str] = field(default_factory=Counter)

    def survey(self, lines: Mapping[str, Line], requirements: Mapping[str, str], fits: bool) -> dict[str, str]:
        """For the file's own lines, by project. Gives the versions to move to, and lets uv take the other sources."""
        sources, later = self._without_wheels(requirements)
        moves = {
            name: wheel.version
            for name, wheel in later.items()
            if not lines[name].guessed and self._gives_way(lines[name], sources[name], wheel, fits)
        }
        self.resolver.offer([file for name, file in sources.items() if name not in moves], self._old_python)
        compiled = {} if fits else self.compiled({name: sources[name].version for name in later})
        return moves | {name: later[name].version for name in compiled if not lines[name].guessed}

    def admit(self, requirements: Mapping[str, str]) -> bool:
        """For what the lines depend on, which cannot be moved. Whether uv has any new source to take."""
        self._admitted.update(requirements.keys())
        wanted = {name: text for name, text in requirements.items() if self._admitted[name] <= _TRIES}
        sources, later = self._without_wheels(wanted)
        stale = {name for name, wheel in later.items() if _is_compiled(wheel) and self._python_moved}
        before = len(self.resolver.sdists)
        self.resolver.offer([file for name, file in sources.items() if name not in stale], self._old_python)
        return len(self.resolver.sdists) > before

    def first_compiled_wheels(self, pins: Mapping[str, PipVersion]) -> dict[str, PipVersion]:
        """Of each project, the first release from its pin on that has a wheel, if that is a compiled one."""
        wheels = self._files({name: f">={version}" for name, version in pins.items()}, [], oldest_wheel=True)
        return {name: PipVersion(wheel.version) for name, wheel in wheels.items() if _is_compiled(wheel)}

    def available(self, requirements: Mapping[str, str]) -> set[str]:
        """The projects that have such a release for this Python."""
        return set(self._files(requirements, []))

    def compiled(self, versions: Mapping[str, str]) -> dict[str, Sdist]:
        """Those of these releases that a compiler will have to build."""
        sdists = {name: self.resolver.sdists.get((name, version), Sdist()) for name, version in versions.items()}
        return {name: sdist for name, sdist in sdists.items() if sdist.compiled}

    @property
    def _old_python(self) -> Version:
        return min(self.pythons, default=self.resolver.python)

    @property
    def _python_moved(self) -> bool:
        return self.resolver.python.major_minor not in self.pythons

    def _without_wheels(self, requirements: Mapping[str, str]) -> tuple[dict[str, PypiFile], dict[str, PypiFile]]:
        """Their sources, and the first later wheel of each that has one."""
        sources = {name: file for name, file in self._files(requirements, self.complaints).items() if not file.is_wheel}
        return sources, self._files(
            {name: f">={file.version}" for name, file in sources.items()}, [], oldest_wheel=True
        )

    def _gives_way(self, line: Line, source: PypiFile, wheel: PypiFile, fits: bool) -> bool:
        """Compiled code often fails to build. Plain Python does not, and is not worth a new major version."""
        # An added line used to come ready-built, from conda.
        is_new_here = self._python_moved or not line.before
        if _is_compiled(wheel):
            return is_new_here or len(self.pythons) > 1 or not fits
        return is_new_here and Version(wheel.version).major == Version(source.version).major

    def _files(self, wanted: Mapping[str, str], said: list[str], oldest_wheel: bool = False) -> dict[str, PypiFile]:
        left = dict(wanted)
        while left:
            outcome = self.resolver.look_up([name + versions for name, versions in left.items()], oldest_wheel)
            if not isinstance(outcome, Conflict):
                return outcome
            said.append(outcome.text)
            if not (named := [name for name in asked_for(outcome.text) if name in left]):
                break
            del left[named[0]]
        return {}


def _is_compiled(wheel: PypiFile) -> bool:
    return not wheel.file_name.endswith("-any.whl")
