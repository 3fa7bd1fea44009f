"""What every step of adapting works with."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache

from gpuenv.engine.engine import Conflict, Engine, SolverInput
from gpuenv.model.finding import InputError, RefusalError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile
from gpuenv.model.version import Version
from gpuenv.planning.builds import toolkit_packages
from gpuenv.planning.obstacles import describe_gpus
from gpuenv.planning.parsed_profile import ParsedProfile, parse_entries
from gpuenv.planning.pip_needs import PipNeed
from gpuenv.planning.planner import PlanOptions, make_plan, problem_for
from gpuenv.planning.rules import Fit, Leniency
from gpuenv.profiles.draft import Draft, Line
from gpuenv.stacks.definitions import stacks
from gpuenv.support.specs import Spec, parse_spec, spec_name, version_matches, version_order
from gpuenv.support.wording import listed

Solution = tuple[Package, ...]
# After this many, pins are loosened together and no longer one by one. One for a long file counts for more.
_CAREFUL_SOLVES = 18
_LINES_IN_ONE_SOLVE = 120


@dataclass
class Bench:
    draft: Draft
    machines: tuple[Machine, ...]
    engine: Engine
    allow_jit: bool = False
    solves: float = 0
    _last_read: ParsedProfile | None = field(default=None, init=False)

    @property
    def platform(self) -> str:
        return self.machines[0].platform

    @property
    def fit(self) -> Fit:
        return Fit(self.machines, Leniency.JIT if self.allow_jit else Leniency.UNCONFIRMED)

    @property
    def gpus(self) -> str:
        return describe_gpus(self.machines)

    @property
    def where(self) -> str:
        return listed(self.engine.options.channels, "or")

    @property
    def is_late(self) -> bool:
        return self.solves >= _CAREFUL_SOLVES

    @property
    def parsed(self) -> ParsedProfile:
        if not self._last_read or self._last_read.profile != self.draft.profile:
            self._last_read = parse_entries(self.draft.profile, self.platform)
        return self._last_read

    @property
    def standing(self) -> list[Line]:
        """The conda lines that have not been dropped."""
        return [line for line in self.draft.conda if line.text]

    def conda(self, *names: str) -> list[Line]:
        return [line for line in self.standing if spec_name(line.text or "") in names]

    def pip(self) -> dict[Line, PipNeed]:
        """The lines that name a project and apply."""
        applying = {need.entry: need for need in self.parsed.pip}
        return {line: need for line in self.draft.pip if line.text and (need := applying.get(line.entry))}

    def bind(self, name: str, bound: str, reason: str) -> None:
        """Bound a package that the file leaves open. In a range, the solver would take the newest."""
        if not self.conda(name):
            self.draft.conda.append(Line(None, name))
        for line in self.conda(name):
            if not (spec := spec_of(line)).version:
                line.change(written(name, bound).replace(" ", ""), reason)
            elif not is_exact(spec) and "|" not in spec.version and "<" in bound:
                clauses = dict.fromkeys(f"{spec.version},{bound}".split(","))
                line.change(written(name, ",".join(clauses), spec.build), reason)

    def records(self, name: str) -> list[Package]:
        return self.engine.search(self.engine.options.channels, self.platform, name)

    def offers(self, spec: Spec) -> bool:
        return any(matches(spec, package) for package in self.records(spec.name))

    def cuda_pattern(self, name: str) -> str | None:
        """The build pattern that keeps a package off its CPU builds; None where it has no others."""
        builds = {package.build for package in self.records(name)}
        if any("cuda" in build for build in builds):
            return "*cuda*"
        return "*" if builds and not any("cpu" in build for build in builds) else None

    def problem(self, plan: Plan, *limits: str) -> SolverInput:
        """That which a plan answers, to try more beside it."""
        constraints = (*(pin.spec for pin in plan.pins), *limits)
        return replace(problem_for(self.parsed, plan.machines, self.engine), specs=plan.specs, constraints=constraints)

    def takes(self, plan: Plan, *specs: str) -> bool:
        """Whether they can join the plan with no spec of it giving way."""
        return not isinstance(self.solve(replace(self.problem(plan), specs=(*plan.specs, *specs))), Conflict)

    def core_allows(self, plan: Plan, specs: Sequence[str]) -> bool:
        """Whether they go with the plan's Python, frameworks and CUDA, which give way to no other package."""
        firm = {"python", *toolkit_packages(), *(stack.package for stack in stacks().values())}
        core = (spec for spec in plan.specs if spec_name(spec) in firm)
        return not isinstance(self.engine.solve(replace(self.problem(plan), specs=(*core, *specs))), Conflict)

    def solve(self, problem: SolverInput) -> Solution | Conflict:
        self.solves += max(1, len(self.standing) / _LINES_IN_ONE_SOLVE)
        return self.engine.solve(problem)

    def plan(self, profile: Profile) -> Plan:
        return make_plan(profile, self.machines, self.engine, PlanOptions(self.allow_jit))

    def attempt(self, profile: Profile) -> Plan | None:
        try:
            return make_plan(profile, self.machines, self.engine, PlanOptions(self.allow_jit, explain=False))
        except (RefusalError, InputError):
            return None

    def without_pip_pins(self, lines: Iterable[Line]) -> Profile:
        """These conda lines, and of the pip lines only the options and the frameworks."""
        wheels = {need.entry for wish in self.parsed.wheels for need in wish.needs}
        pip = [e for e in self.draft.profile.pip if e in wheels or e.text.startswith(("--", "-f"))]
        return replace(
            self.draft.profile, dependencies=tuple(line.entry for line in lines if line.text), pip=tuple(pip)
        )


def spec_of(line: Line) -> Spec:
    return parse_spec(line.entry)


def is_exact(spec: Spec) -> bool:
    return bool(spec.version) and not re.search("[<>|,!~]", spec.version or "")


def matches(spec: Spec, package: Package) -> bool:
    return version_matches(spec.version or "*", package.version) and fnmatchcase(package.build, spec.build or "*")


def runs_on(package: Package, python: Version) -> bool:
    """Whether its own dependencies allow some patch of that minor version."""
    return _allow(tuple(text for text in package.depends if spec_name(text) in ("python", "python_abi")), python)


@cache
def _allow(named: tuple[str, ...], python: Version) -> bool:
    versions = ([*text.split(), "*"][1] for text in named)
    takes = all(any(version_matches(version, f"{python}.{patch}") for patch in (0, 999)) for version in versions)
    return takes and not any("pypy" in text for text in named)


def written(name: str, version: str | None, build: str | None = None) -> str:
    """As people write specs in environment files."""
    if plain := re.fullmatch(r"(?:==)?(\d[\w.+!]*?)(?:\.\*)?|", version or ""):
        return "=".join(filter(None, (name, plain[1] or ("*" if build else None), build)))
    return " ".join(filter(None, (name, version, build)))


def by_closeness(versions: Iterable[str], wanted: Version | None) -> Sequence[str]:
    """Its own minor release first; then later ones, the nearest minor's last patch first; then earlier ones."""
    ordered = sorted({v for v in versions if v[0].isdigit()}, key=version_order, reverse=True)  # type: ignore[arg-type]
    if wanted is None:
        return ordered
    later = [version for version in ordered if Version(version).major_minor >= wanted.major_minor]
    earlier = [version for version in ordered if version not in later]
    return [*sorted(later, key=lambda version: (Version(version).major_minor, Version(version) != wanted)), *earlier]


def anchor(spec: Spec) -> Version | None:
    """The version that a spec is most about."""
    return spec.floor if spec.floor and (not spec.ceiling or "," not in (spec.version or "")) else spec.ceiling
