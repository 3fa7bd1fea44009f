"""The pip lines: each keeps its pin if uv can meet it beside conda's packages, else takes the closest version."""

from __future__ import annotations

from gpuenv.adapting.bench import Bench
from gpuenv.adapting.era import is_framework
from gpuenv.adapting.pip_caps import Caps
from gpuenv.adapting.pip_conda import CondaSide
from gpuenv.adapting.pip_conflicts import asked_for, without_wheels
from gpuenv.adapting.pip_lines import repinned
from gpuenv.adapting.pip_sources import Sources
from gpuenv.adapting.pip_trial import Trial
from gpuenv.adapting.pip_yielding import Yielding
from gpuenv.adapting.ready_built import is_left_behind, take_ready_built
from gpuenv.adapting.toolchain import add_build_needs
from gpuenv.adapting.wheels import name_brought_wheels
from gpuenv.engine.engine import Conflict
from gpuenv.model.finding import GpuenvError
from gpuenv.model.plan import Plan
from gpuenv.model.version import Version
from gpuenv.planning.projects import project_of
from gpuenv.stacks.adapting import Floor, lore

_CONFLICTS_ONE_BY_ONE = 40
_MOST_CONFLICTS = 150


class UnresolvedError(GpuenvError):
    """uv answered, and no change ends the conflict."""


class PipPins:
    def __init__(self, bench: Bench, plan: Plan, sources: Sources, conda: CondaSide) -> None:
        self.bench, self.plan, self.sources, self.conda = bench, plan, sources, conda
        self.python = sources.resolver.python
        self.trial = Trial(bench, plan, sources.resolver, conda)
        self.yielding = Yielding(self.trial)
        # Companions whose lines must say the version, since uv would take another.
        self.paired: set[str] = set()
        self.lifted: list[Floor] = []
        # Project -> version, for all that the lines install.
        self.brought: dict[str, str] = {}

    def settle(self) -> dict[str, str]:
        """Gives the versions that conda's packages must move to, by name; where none, the lines are written."""
        trial, yielding = self.trial, self.yielding
        if not trial.fixed and not trial.ranges:
            return {}
        if yielding.frameworks_clash():
            yielding.free_frameworks()
        self._drop_backports()
        self._survey()
        for conflicts in range(_MOST_CONFLICTS):
            outcome = self._resolve()
            if not isinstance(outcome, Conflict):
                caps = Caps(self.bench, self.plan, self.conda, trial.resolve, outcome)
                if self._lift(caps.mend(self.lifted)) or self._pair_companions(caps.versions):
                    continue
                self._conclude(caps)
                return self.conda.bounds
            if yielding.drop_unknown(outcome.text) or self._admit_sources(outcome.text):
                continue
            if conflicts >= _CONFLICTS_ONE_BY_ONE:
                yielding.loosen_all()
            if not yielding.give_way(outcome.text) and not yielding.free_frameworks():
                raise UnresolvedError("pypi-failed", "uv finds no versions that go together", "", (outcome.text[:400],))
        raise UnresolvedError("pypi-failed", f"they have more than {_MOST_CONFLICTS} conflicts", "")

    @property
    def unchecked(self) -> list[str]:
        compiled = self.sources.compiled(self.brought)
        extensions = {project_of(name) for names in lore().extensions.values() for name in names}
        trusted = (self.trial.skipped | extensions) - self.conda.names.keys() - compiled.keys()
        return [
            *(need.name for line, need in self.trial.needs.items() if line.text and need.name in trusted),
            *compiled,
        ]

    def _resolve(self) -> dict[str, str] | Conflict:
        """A loosened pin is still preferred, so it moves only if something is in its way."""
        if self.yielding.has_loosened and self.yielding.exact_pins:
            if (outcome := self.trial.resolve_briskly()) is not None:
                return outcome
            self.yielding.loosen_all()
        return self.trial.resolve((), self.conda.held)

    def _conclude(self, caps: Caps) -> None:
        """Write the lines, unless something must first change on conda's side or among the frameworks."""
        bench, trial, python = self.bench, self.trial, self.python
        self.conda.follow(caps.versions)
        caps.ask_conda()
        self.brought = {name: version for name, version in caps.versions.items() if name not in self.conda.names}
        if self.conda.bounds or name_brought_wheels(bench, self.brought):
            return
        compiled = {name: self.brought[name] for name in self.sources.compiled(self.brought)}
        if take_ready_built(bench, self.plan, python, compiled, trial.suits):
            return
        for line in trial.lines_of(compiled):
            if not line.before and is_left_behind(bench, name := trial.name(line), python):
                trial.give_up(line, f"neither {bench.where} nor PyPI has it built for Python {python.major_minor}")
                del self.brought[name]
        if not add_build_needs(bench, self.plan, self.sources.compiled(self.brought)):
            self._write(caps.versions)
            caps.write()

    def _drop_backports(self) -> None:
        for line in self.trial.lines_of(lore().backports):
            if self.bench.draft.changed and lore().backports[self.trial.name(line)] <= self.python:
                del self.trial.ranges[line]
                line.change(None, f"Python {self.python.major_minor} has it built in")

    def _survey(self) -> None:
        """All lines at once, which is much faster than a conflict for each that has no wheel."""
        trial = self.trial
        lines = {trial.name(line): line for line in trial.ranges if trial.name(line) not in trial.skipped}
        ranges = {name: trial.ranges[line] for name, line in lines.items()}
        moves = self.sources.survey(lines, ranges, fits=not self.bench.draft.changed)
        for line in trial.lines_of(moves):
            trial.move(line, f"=={moves[trial.name(line)]}", moves[trial.name(line)])
        for text in self.sources.complaints:
            for line in trial.lines_of(set(asked_for(text)[:1]) - dict(without_wheels(text)).keys()):
                if line.guessed:
                    trial.give_up(line, f"neither {self.bench.where} nor PyPI has it")
            self.yielding.drop_unknown(text)

    def _lift(self, row: Floor | None) -> bool:
        """Whether a pin had to rise."""
        if row:
            self.lifted.append(row)
            if not is_framework(row.project):
                self.conda.ask(row.project, f">={row.floor}")
                for line in self.trial.lines_of([row.project]):
                    self.trial.move(line, f"=={row.floor}.*", str(row.floor))
        return row is not None

    def _admit_sources(self, text: str) -> bool:
        """Not where conda's packages are in the way: uv has then walked back to releases that nobody wants."""
        wanted = {name: versions for name, versions in without_wheels(text) if name not in self.yielding.unreleased}
        return not self.conda.clashes(text) and self.sources.admit(wanted)

    def _pair_companions(self, versions: dict[str, str]) -> bool:
        """Whether any is of another release than its framework, which not all of them declare."""
        before = len(self.paired)
        for known in (wish.wheels for wish in self.bench.parsed.gpu_wheels if wish.wheels.project in versions):
            rows = (row for row in known.releases if Version(versions[known.project]) in row.versions)
            for name, paired in (pair for row in rows for pair in row.goes_with.items()):
                if self.trial.lines_of([name]) and name in versions and Version(versions[name]).major_minor != paired:
                    self.paired.add(name)
                    self.trial.fixed.append(f"{name}=={paired}.*")
        return len(self.paired) > before

    def _write(self, versions: dict[str, str]) -> None:
        for line in self.trial.ranges:
            need = self.trial.needs[line]
            if (version := versions.get(need.name)) and (
                not need.takes(version) or need.name in self.paired or (need.tag and not self.trial.has_own_index)
            ):
                reason = f"the closest version that installs with the rest on Python {self.python}"
                lifts = (row.why for row in reversed(self.lifted) if row.project == need.name)
                line.change(repinned(need, version), next(lifts, reason))
