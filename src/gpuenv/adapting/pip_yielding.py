"""Giving way a little at the place that uv's conflict names."""

from __future__ import annotations

from gpuenv.adapting.export_signs import is_plumbing
from gpuenv.adapting.pip_conflicts import asked_for, dependencies, never_released, unknown_projects
from gpuenv.adapting.pip_lines import asked, is_first_version, widened
from gpuenv.adapting.pip_trial import Trial
from gpuenv.adapting.wheels import fitting_releases
from gpuenv.engine.engine import Conflict
from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.planning.projects import is_python_package
from gpuenv.planning.wheel_wishes import WheelWish
from gpuenv.profiles.draft import Line
from gpuenv.stacks.adapting import lore


class Yielding:
    """Each step says whether it changed anything."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.bench = trial, trial.bench
        # The frameworks and their companions are never dropped.
        self.essential = {need.name for wish in self.bench.parsed.wheels for need in wish.needs}
        # Pinned to a release that PyPI never had. An earlier one there, or a source, is likely to be a placeholder.
        self.unreleased: set[str] = set()
        self.has_loosened = False

    def drop_unknown(self, conflict: str) -> bool:
        trial = self.trial
        missing = {name: version for name, version in never_released(conflict).items() if name not in self.essential}
        self.unreleased |= missing.keys()
        namesakes = {name for name, version in missing.items() if self._is_namesake(name, version)}
        unknown = (unknown_projects(conflict) | namesakes) - trial.skipped
        if unknown and trial.has_own_index:
            trial.skipped |= unknown
            return True
        for line in (lines := trial.lines_of(sorted(unknown - self.essential))):
            trial.give_up(line, "PyPI has no such release" if trial.name(line) in missing else "it is not on PyPI")
        return bool(lines)

    def _is_namesake(self, name: str, version: str) -> bool:
        """Of a release that PyPI never had: it was installed from source, or is a library from conda's list."""
        records = self.bench.records(name) if is_plumbing(name) else []
        return is_first_version(version) or bool(records and not any(map(is_python_package, records)))

    def give_way(self, conflict: str) -> bool:
        trial, ranges = self.trial, self.trial.ranges
        named = trial.lines_of(asked_for(conflict))
        if trial.conda.release(conflict, only_upwards=bool(named)):
            return True
        if pinned := [line for line in named if _is_capped(ranges[line])]:
            self._loosen([*pinned, *self._in_step_with(pinned)])
            return True
        if floored := [line for line in named if ranges[line] != self._widest(line)]:
            trial.move(floored[-1], self._widest(floored[-1]))
            return True
        if trial.conda.open(conflict):
            return True
        needed = dict(dependencies(conflict)).keys() - self.unreleased
        if serving := [line for line in named if trial.name(line) in needed and ranges[line]]:
            trial.move(serving[-1], "")
            return True
        if spare := [line for line in named if trial.name(line) not in self.essential]:
            culprit = next((line for line in reversed(spare) if trial.name(line) not in needed), spare[-1])
            trial.give_up(culprit, f"no version can be installed with the rest on Python {trial.resolver.python}")
        return bool(spare)

    @property
    def exact_pins(self) -> list[Line]:
        return [line for line, text in self.trial.ranges.items() if text.startswith("==") and not line.guessed]

    def loosen_all(self) -> None:
        self._loosen(self.exact_pins)

    def _loosen(self, lines: list[Line]) -> None:
        self.has_loosened = True
        for line in lines:
            name = self.trial.name(line)
            version = self.trial.preferred.get(name)
            self.trial.move(line, widened(name, version, self.trial.ranges[line]) if version else "")

    def _in_step_with(self, lines: list[Line]) -> list[Line]:
        """While one of these is held, uv tries each of another's thousands of releases."""
        names = set(map(self.trial.name, lines))
        kin = (name for family in lore().in_step if names & set(family) for name in family if name not in names)
        return [line for line in self.trial.lines_of(kin) if self.trial.ranges[line].startswith("==")]

    def _widest(self, line: Line) -> str:
        """An earlier major version is another program, and trying them all takes uv long."""
        name = self.trial.name(line)
        if not (self.trial.ranges[line] and name in self.trial.preferred):
            return ""
        version = Version(self.trial.preferred[name])
        return f">={version.major_minor if name in self.unreleased else version.major}"

    def frameworks_clash(self) -> bool:
        several = len(self.bench.parsed.gpu_wheels) > 1
        return several and isinstance(self.trial.resolver.resolve(self.trial.fixed, {}, (), {}), Conflict)

    def free_frameworks(self) -> bool:
        """Two frameworks' wheels may pin CUDA's wheels differently: let each take any later release that fits."""
        trial = self.trial
        freed = {line: need for line, need in trial.frameworks.items() if line not in trial.ranges}
        if names := {need.name for need in freed.values()}:
            trial.fixed = [asked(need, "" if need.name in names else str(need.public)) for need in trial.added]
        for wish in self.bench.parsed.gpu_wheels:
            for line, need in freed.items():
                if need in wish.own and (span := self._later_releases(wish)):
                    trial.needs[line] = need
                    trial.move(line, "", str(span.since))
                    trial.fixed.append(need.name + span.version_spec)
        return bool(freed)

    def _later_releases(self, wish: WheelWish) -> Span | None:
        """Beside another framework, those that leave CUDA's version open: trying the others takes uv long."""
        rows = fitting_releases(self.bench, wish.wheels.name)
        if len(self.bench.parsed.gpu_wheels) > 1:
            rows = [row for row in rows if row.floats and self.trial.resolver.python in row.python] or rows
        if not rows:
            return None
        floors = (rows[0].versions.since, *(limit.floor for limit in wish.limits))
        return Span(f"{max(filter(None, floors), default=0)}..{rows[-1].versions.before or ''}")


def _is_capped(versions: str) -> bool:
    return versions.startswith("==") or "<" in versions
