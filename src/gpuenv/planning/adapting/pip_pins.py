"""The pip lines: each keeps its pin if uv can meet it beside conda's packages, else takes the closest version."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gpuenv.engine.engine import Conflict
from gpuenv.engine.sdists import Sdist
from gpuenv.model.finding import GpuenvError
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Requirement
from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.planning.adapting.bench import Bench
from gpuenv.planning.adapting.era import is_framework
from gpuenv.planning.adapting.export_signs import is_plumbing
from gpuenv.planning.adapting.pip_caps import Caps
from gpuenv.planning.adapting.pip_conda import CondaSide, pip_versions
from gpuenv.planning.adapting.pip_conflicts import (
    asked_for,
    dependencies,
    never_released,
    unknown_projects,
    without_wheels,
)
from gpuenv.planning.adapting.pip_lines import asked, is_first_version, repinned, widened
from gpuenv.planning.adapting.pip_sources import Sources
from gpuenv.planning.adapting.ready_built import is_left_behind, take_ready_built
from gpuenv.planning.adapting.wheels import fitting_releases, name_brought_wheels
from gpuenv.planning.pip_needs import indexes_of, is_python_package, parse_need, project_of
from gpuenv.planning.wheel_wishes import WheelWish
from gpuenv.profiles.draft import Line
from gpuenv.stacks.adapting import Floor, lore

_CONFLICTS_ONE_BY_ONE = 40
_MOST_CONFLICTS = 150


class UnresolvedError(GpuenvError):
    """uv answered, and no change ends the conflict."""


class PipPins:
    def __init__(self, bench: Bench, plan: Plan, sources: Sources, conda: CondaSide) -> None:
        self.bench, self.plan, self.sources, self.resolver, self.conda = bench, plan, sources, sources.resolver, conda
        self.has_own_index = bool(indexes_of(plan.profile))
        frameworks = {need.entry for wish in bench.request.gpu_wheels for need in wish.own}
        lines = {line: need for line, need in bench.pip().items() if not need.direct}
        # Not the plan's caps on companions: the file itself must say those, for plain conda and pip.
        companions = {name for wish in bench.request.gpu_wheels for row in wish.releases() for name in row.goes_with}
        texts = (text for text in plan.pypi[len(plan.profile.pip) :] if text.partition("<")[0] not in companions)
        added = (parse_need(Requirement(text)) for text in texts)
        self.frameworks = {line: need for line, need in lines.items() if need.entry in frameworks}
        # The frameworks and their companions are never dropped.
        self.essential = {need.name for wish in bench.request.wheels for need in wish.needs}
        self.added = [need for need in added if need]
        self.fixed = [asked(need, str(need.public)) for need in (*self.frameworks.values(), *self.added)]
        self.fixed += _pairings(bench)
        self.needs = {line: need for line, need in lines.items() if need.entry not in frameworks}
        # What each line asks for in the next resolution.
        self.ranges = {line: str(need.public) for line, need in self.needs.items() if need.name not in self.conda.names}
        exact = ((need.name, c.version) for need in self.needs.values() for c in need.public if c.operator == "==")
        self.preferred = {name: version.removesuffix(".*").lstrip("vV") for name, version in exact}
        # Taken on trust: they come from the file's own index or a URL.
        self.skipped = {need.name for need in bench.pip().values() if need.direct}
        self.skipped |= {need.name for need in self.needs.values() if need.tag and self.has_own_index}
        # Companions whose lines must say the version, since uv would take another.
        self.paired: set[str] = set()
        # Pinned to a release that PyPI never had. An earlier one there is likely to be a placeholder.
        self.unreleased: set[str] = set()
        self.lifted: list[Floor] = []
        # Projects that a compiler will have to build.
        self.compiled: dict[str, str] = {}

    def settle(self) -> dict[str, str]:
        """Gives the versions that conda's packages must move to, by name; where none, the lines are written."""
        if self._frameworks_clash():
            self._free_frameworks()
        self._drop_backports()
        self._survey()
        for conflicts in range(_MOST_CONFLICTS):
            outcome = self._resolve((), self.conda.held)
            if not isinstance(outcome, Conflict):
                caps = Caps(self.bench, self.plan, self.conda, self._resolve, outcome)
                if self._lift(caps.mend(self.lifted)) or self._pair_companions(caps.versions):
                    continue
                self._conclude(caps)
                return self.conda.bounds
            if self._answer_unknown(outcome.text) or self._admit_sources(outcome.text):
                continue
            if conflicts >= _CONFLICTS_ONE_BY_ONE:
                pinned = (line for line, text in self.ranges.items() if text.startswith("=="))
                self._loosen([line for line in pinned if self.needs[line].name not in self.bench.guessed])
            if not self._answer(outcome.text) and not self._free_frameworks():
                raise UnresolvedError("pypi-failed", "uv finds no versions that go together", "", (outcome.text[:400],))
        raise UnresolvedError("pypi-failed", f"they have more than {_MOST_CONFLICTS} conflicts", "")

    @property
    def unchecked(self) -> list[str]:
        extensions = {project_of(name) for names in lore().extensions.values() for name in names}
        trusted = (self.skipped | extensions) - self.conda.names.keys() - set(self.compiled)
        return [*(need.name for line, need in self.needs.items() if line.text and need.name in trusted), *self.compiled]

    def _resolve(self, more: Sequence[str], held: Mapping[str, str]) -> dict[str, str] | Conflict:
        lines = [*self.fixed, *(asked(self.needs[line], text) for line, text in self.ranges.items()), *more]
        return self.resolver.resolve(lines, held, self.skipped | self.conda.unheld, self.preferred)

    def _suits(self, project: str, version: str) -> bool:
        """Whether the lines resolve beside that version from conda. Only its own exact pin gives way."""
        ranges = ((self.needs[line], text) for line, text in self.ranges.items())
        lines = [asked(need, text) for need, text in ranges if need.name != project or not text.startswith("==")]
        held = {**self.conda.held, **dict(pip_versions({project: version}))}
        outcome = self.resolver.resolve([*self.fixed, *lines], held, self.skipped | self.conda.unheld, self.preferred)
        return project in held and not isinstance(outcome, Conflict)

    def _conclude(self, caps: Caps) -> None:
        """Write the lines, unless something must first change on conda's side or among the frameworks."""
        versions = caps.versions
        self.conda.follow(versions)
        caps.ask_conda()
        brought = {name: version for name, version in versions.items() if name not in self.conda.names}
        if self.conda.bounds or name_brought_wheels(self.bench, brought):
            return
        self.compiled = {n: v for n, v in brought.items() if self.resolver.sdists.get((n, v), Sdist()).compiled}
        python = self.resolver.python
        if take_ready_built(self.bench, self.plan, python, self.compiled, self._suits):
            return
        for line in self._lines_of(list(self.compiled)):
            if not line.before and is_left_behind(self.bench, name := self.needs[line].name, python):
                self._give_up(line, f"neither {self.bench.where} nor PyPI has it built for Python {python.major_minor}")
                del self.compiled[name]
        self.bench.from_pypi = set(brought)
        self._write(versions)
        caps.write()

    def _drop_backports(self) -> None:
        for line in self._lines_of(list(lore().backports)):
            if self.bench.draft.changed and lore().backports[self.needs[line].name] <= self.resolver.python:
                del self.ranges[line]
                line.change(None, f"Python {self.resolver.python.major_minor} has it built in")

    def _survey(self) -> None:
        """All lines at once, which is much faster than a conflict for each that has no wheel."""
        wanted = {self.needs[line].name: text for line, text in self.ranges.items()}
        carried_over = frozenset(self.needs[line].name for line in self.ranges if not line.before)
        moves = self.sources.survey({name: wanted[name] for name in wanted if name not in self.skipped}, carried_over)
        for line in self._lines_of([name for name in moves if name not in self.bench.guessed]):
            name = self.needs[line].name
            self.ranges[line], self.preferred[name] = f"=={moves[name]}", moves[name]
        for text in self.sources.complaints:
            unmatched = set(asked_for(text)[:1]) & self.bench.guessed - dict(without_wheels(text)).keys()
            for line in self._lines_of(list(unmatched)):
                self._give_up(line, f"neither {self.bench.where} nor PyPI has it")
            self._answer_unknown(text)

    def _lift(self, row: Floor | None) -> bool:
        """Whether a pin had to rise."""
        if row:
            self.lifted.append(row)
            if not is_framework(row.project):
                self.conda.ask(row.project, f">={row.floor}")
                for line in self._lines_of([row.project]):
                    self.ranges[line], self.preferred[row.project] = f"=={row.floor}.*", str(row.floor)
        return row is not None

    def _lines_of(self, names: list[str]) -> list[Line]:
        return [line for name in dict.fromkeys(names) for line in self.ranges if self.needs[line].name == name]

    def _answer_unknown(self, text: str) -> bool:
        missing = {name: version for name, version in never_released(text).items() if name not in self.essential}
        self.unreleased |= missing.keys()
        namesakes = {name for name, version in missing.items() if self._is_namesake(name, version)}
        unknown = (unknown_projects(text) | namesakes) - self.skipped
        if unknown and self.has_own_index:
            self.skipped |= unknown
            return True
        for line in (lines := self._lines_of(sorted(unknown - self.essential))):
            self._give_up(line, "PyPI has no such release" if self.needs[line].name in missing else "it is not on PyPI")
        return bool(lines)

    def _is_namesake(self, name: str, version: str) -> bool:
        """Of a release that PyPI never had: it was installed from source, or is a library from conda's list."""
        records = self.bench.records(name) if is_plumbing(name) else []
        return is_first_version(version) or bool(records and not any(map(is_python_package, records)))

    def _admit_sources(self, text: str) -> bool:
        """Not where conda's packages are in the way: uv has then walked back to releases that nobody wants."""
        return not self.conda.clashes(text) and self.sources.admit(dict(without_wheels(text)))

    def _answer(self, text: str) -> bool:
        """Give way a little at the place that the conflict names."""
        named = self._lines_of(asked_for(text))
        if self.conda.release(text, only_upwards=bool(named)):
            return True
        if pinned := [line for line in named if self.ranges[line].startswith("==") or "<" in self.ranges[line]]:
            return self._loosen(pinned)
        if floored := [line for line in named if self.ranges[line] != self._widest(line)]:
            self.ranges[floored[-1]] = self._widest(floored[-1])
            return True
        if self.conda.open(text):
            return True
        needed = dict(dependencies(text)).keys() - self.unreleased
        if serving := [line for line in named if self.needs[line].name in needed and self.ranges[line]]:
            self.ranges[serving[-1]] = ""
            return True
        if spare := [line for line in named if self.needs[line].name not in self.essential]:
            culprit = next((line for line in reversed(spare) if self.needs[line].name not in needed), spare[-1])
            self._give_up(culprit, f"no version can be installed with the rest on Python {self.resolver.python}")
        return bool(spare)

    def _widest(self, line: Line) -> str:
        """An earlier major version is another program, and trying them all takes uv long."""
        name = self.needs[line].name
        if not (self.ranges[line] and name in self.preferred):
            return ""
        version = Version(self.preferred[name])
        return f">={version.major_minor if name in self.unreleased else version.major}"

    def _pair_companions(self, versions: dict[str, str]) -> bool:
        """Whether any is of another release than its framework, which not all of them declare."""
        before = len(self.paired)
        for known in (wish.wheels for wish in self.bench.request.gpu_wheels if wish.wheels.project in versions):
            rows = (row for row in known.releases if Version(versions[known.project]) in row.versions)
            for name, paired in (pair for row in rows for pair in row.goes_with.items()):
                if self._lines_of([name]) and name in versions and Version(versions[name]).major_minor != paired:
                    self.paired.add(name)
                    self.fixed.append(f"{name}=={paired}.*")
        return len(self.paired) > before

    def _frameworks_clash(self) -> bool:
        several = len(self.bench.request.gpu_wheels) > 1
        return several and isinstance(self.resolver.resolve(self.fixed, {}, (), {}), Conflict)

    def _free_frameworks(self) -> bool:
        """Two frameworks' wheels may pin CUDA's wheels differently: let each take any later release that fits."""
        freed = {line: need for line, need in self.frameworks.items() if line not in self.ranges}
        if names := {need.name for need in freed.values()}:
            self.fixed = [asked(need, "" if need.name in names else str(need.public)) for need in self.added]
        for wish in self.bench.request.gpu_wheels:
            for line, need in freed.items():
                if need in wish.own and (span := self._later_releases(wish)):
                    self.needs[line], self.ranges[line] = need, ""
                    self.preferred[need.name] = str(span.since)
                    self.fixed.append(need.name + span.version_spec)
        return bool(freed)

    def _later_releases(self, wish: WheelWish) -> Span | None:
        """Beside another framework, those that leave CUDA's version open: trying the others takes uv long."""
        rows = fitting_releases(self.bench, wish.wheels.name)
        if len(self.bench.request.gpu_wheels) > 1:
            rows = [row for row in rows if row.floats and self.resolver.python in row.python] or rows
        if not rows:
            return None
        floors = (rows[0].versions.since, *(limit.floor for limit in wish.limits))
        return Span(f"{max(filter(None, floors), default=0)}..{rows[-1].versions.before or ''}")

    def _loosen(self, lines: list[Line]) -> bool:
        for line in lines:
            name = self.needs[line].name
            version = self.preferred.get(name)
            self.ranges[line] = widened(name, version, self.ranges[line]) if version else ""
            if name in self.bench.guessed:
                self._give_up(line, f"{self.bench.where} lacks it, and PyPI's release does not install with the rest")
        return True

    def _give_up(self, line: Line, reason: str) -> None:
        del self.ranges[line]
        self.bench.guessed.discard(self.needs[line].name)
        self.bench.draft.give_up(line, reason)

    def _write(self, versions: dict[str, str]) -> None:
        for line in self.ranges:
            need = self.needs[line]
            if (version := versions.get(need.name)) and (
                not need.takes(version) or need.name in self.paired or (need.tag and not self.has_own_index)
            ):
                reason = f"the closest version that installs with the rest on Python {self.resolver.python}"
                lifts = (row.why for row in reversed(self.lifted) if row.project == need.name)
                line.change(repinned(need, version), next(lifts, reason))


def _pairings(bench: Bench) -> Iterator[str]:
    """Companions do not all declare the one release of the framework that they were compiled for."""
    for wish in bench.request.gpu_wheels:
        if wish.limits and len(rows := wish.releases()) == 1:
            paired, pinned = rows[0].goes_with, (need for need in wish.needs if "==" in str(need.specifier))
            yield from (f"{need.name}=={paired[need.name]}.*" for need in pinned if need.name in paired)
