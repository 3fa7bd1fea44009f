"""Clashes that no package declares. Holding back what the file leaves open changes less than raising a pin."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from gpuenv.adapting.bench import Bench
from gpuenv.adapting.era import is_framework, outdated
from gpuenv.adapting.pip_conda import CondaSide
from gpuenv.adapting.pip_lines import asked
from gpuenv.engine.engine import Conflict
from gpuenv.model.finding import Finding
from gpuenv.model.plan import Plan
from gpuenv.profiles.draft import Line
from gpuenv.stacks.adapting import Floor


@dataclass
class Caps:
    bench: Bench
    plan: Plan
    conda: CondaSide
    # Resolves the pip lines and some more, beside these versions of conda's.
    resolve: Callable[[Sequence[str], Mapping[str, str]], dict[str, str] | Conflict]
    # Project -> version, with the caps in force.
    versions: dict[str, str]
    # By the project that is held back.
    _rows: dict[str, Floor] = field(default_factory=dict)

    def mend(self, passed_over: Collection[Floor]) -> Floor | None:
        """Gives the first clash that no cap mends."""
        while row := next((row for row in self._clashes() if row not in passed_over), None):
            rows = {**self._rows, row.beside: row}
            if row.beside == "python" or not self._suit_conda(rows):
                return row
            outcome = self.resolve([f"{name}<{each.since}" for name, each in rows.items()], self._held(rows))
            if isinstance(outcome, Conflict):
                return row
            self._rows, self.versions = rows, outcome
        return None

    def ask_conda(self) -> None:
        for name, row in self._rows.items():
            self.conda.ask(name, f"<{row.since}")

    def write(self) -> None:
        """And warn of the clashes that nothing mended."""
        for name, row in self._rows.items():
            lines = {line: need for line, need in self.bench.pip().items() if need.name == name}
            for line, need in lines.items():
                if not need.pinned:
                    line.change(asked(need, str(need.public & f"<{row.since}"), marked=True), row.why_capped)
            if not lines:
                self.bench.draft.pip.append(Line(None, f"{name}<{row.since}", row.why_capped))
        for row in self._clashes():
            message = f"{row.project} is likely to fail on import: {row.why}"
            fix = f"remove {row.project} if the project does without it."
            self.bench.draft.warnings.append(Finding("breaking-release", message, fix))

    def _held(self, rows: Mapping[str, Floor]) -> dict[str, str]:
        return {name: version for name, version in self.conda.held.items() if name not in rows}

    def _clashes(self) -> list[Floor]:
        python = {package.name: package.version for package in self.plan.packages if package.name == "python"}
        return outdated(self.bench, {**self.versions, **self._held(self._rows), **python})

    def _suit_conda(self, rows: Mapping[str, Floor]) -> bool:
        """Whether conda's list solves with the caps, and no line of it giving way."""
        own = {name: row for name, row in rows.items() if name in self.conda.names}
        if any(is_framework(name) or not self.conda.can_move(name) for name in own):
            return False
        limits = [f"{self.conda.names[name]} <{row.since}" for name, row in own.items()]
        return not limits or not isinstance(self.bench.solve(self.bench.problem(self.plan, *limits)), Conflict)
