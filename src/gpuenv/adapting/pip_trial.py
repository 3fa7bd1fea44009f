"""What uv is asked: the pip lines, each with the range that it has given way to so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from gpuenv.adapting.bench import Bench
from gpuenv.adapting.pip_conda import CondaSide, pip_versions
from gpuenv.adapting.pip_lines import asked
from gpuenv.engine.engine import Conflict
from gpuenv.engine.pypi_resolving import Resolver, TooSlowError
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Requirement
from gpuenv.planning.pip_needs import PipNeed, indexes_of, parse_need
from gpuenv.profiles.draft import Line

_BRISK_SECONDS = 5


class Trial:
    def __init__(self, bench: Bench, plan: Plan, resolver: Resolver, conda: CondaSide) -> None:
        self.bench, self.resolver, self.conda = bench, resolver, conda
        self.has_own_index = bool(indexes_of(plan.profile))
        frameworks = {need.entry for wish in bench.parsed.gpu_wheels for need in wish.own}
        lines = {line: need for line, need in bench.pip().items() if not need.direct}
        self.frameworks = {line: need for line, need in lines.items() if need.entry in frameworks}
        self.added = added_by(bench, plan)
        self.fixed = [asked(need, str(need.public)) for need in (*self.frameworks.values(), *self.added)]
        self.fixed += _pairings(bench)
        self.needs = {line: need for line, need in lines.items() if need.entry not in frameworks}
        self.ranges = {line: str(need.public) for line, need in self.needs.items() if need.name not in conda.names}
        exact = ((need.name, c.version) for need in self.needs.values() for c in need.public if c.operator == "==")
        self.preferred = {name: version.removesuffix(".*").lstrip("vV") for name, version in exact}
        # Taken on trust: they come from the file's own index or a URL.
        self.skipped = {need.name for need in bench.pip().values() if need.direct}
        self.skipped |= {need.name for need in self.needs.values() if need.tag and self.has_own_index}

    def name(self, line: Line) -> str:
        return self.needs[line].name

    def lines_of(self, names: Iterable[str]) -> list[Line]:
        return [line for name in dict.fromkeys(names) for line in self.ranges if self.name(line) == name]

    def resolve(self, more: Sequence[str], held: Mapping[str, str], unpinned: str = "") -> dict[str, str] | Conflict:
        """`unpinned` is a project whose exact pin is left out."""
        kept = {line: text for line, text in self.ranges.items() if (self.name(line), text[:2]) != (unpinned, "==")}
        lines = [*self.fixed, *(asked(self.needs[line], text) for line, text in kept.items()), *more]
        return self.resolver.resolve(lines, held, self.skipped | self.conda.unheld, self.preferred)

    def resolve_briskly(self) -> dict[str, str] | Conflict | None:
        """None where that takes long: an exact pin on a dependency sends uv through every release of its user."""
        patient, self.resolver = self.resolver, replace(self.resolver, seconds=_BRISK_SECONDS)
        try:
            return self.resolve((), self.conda.held)
        except TooSlowError:
            return None
        finally:
            self.resolver = patient

    def suits(self, project: str, version: str) -> bool:
        """Whether the lines resolve beside that version from conda."""
        held = {**self.conda.held, **dict(pip_versions({project: version}))}
        return project in held and not isinstance(self.resolve((), held, project), Conflict)

    def move(self, line: Line, versions: str, preferred: str = "") -> None:
        """A guess has only its version to show that it is the project meant, so it takes no other."""
        if line.guessed:
            self.give_up(line, f"{self.bench.where} lacks it, and PyPI's release does not install with the rest")
            return
        self.ranges[line] = versions
        if preferred:
            self.preferred[self.name(line)] = preferred

    def give_up(self, line: Line, reason: str) -> None:
        del self.ranges[line]
        self.bench.draft.give_up(line, reason)


def added_by(bench: Bench, plan: Plan) -> list[PipNeed]:
    """Not the plan's caps on companions: the file itself must say those, for plain conda and pip."""
    companions = {name for wish in bench.parsed.gpu_wheels for row in wish.releases() for name in row.goes_with}
    texts = (text for text in plan.pypi[len(plan.profile.pip) :] if text.partition("<")[0] not in companions)
    return [need for text in texts if (need := parse_need(Requirement(text)))]


def _pairings(bench: Bench) -> Iterator[str]:
    """Companions do not all declare the one release of the framework that they were compiled for."""
    for wish in bench.parsed.gpu_wheels:
        if wish.limits and len(rows := wish.releases()) == 1:
            paired, pinned = rows[0].goes_with, (need for need in wish.needs if "==" in str(need.specifier))
            yield from (f"{need.name}=={paired[need.name]}.*" for need in pinned if need.name in paired)
