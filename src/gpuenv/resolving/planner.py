"""All that resolving and adapting ask of the planner and the channels, for one set of machines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from gpuenv.engine.engine import Conflict, Engine, SolverInput
from gpuenv.model.finding import InputError, RefusalError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile, Requirement
from gpuenv.model.version import Version
from gpuenv.planning.judge import Judge
from gpuenv.planning.parsed_profile import ParsedProfile, parse_entries
from gpuenv.planning.planner import PlanOptions, fitting_builds, make_plan, solver_input_for
from gpuenv.planning.steps.assumptions import assumptions
from gpuenv.planning.wheels.choice import could_serve, obstacle_of, preference
from gpuenv.planning.wheels.wanted import WantedWheel
from gpuenv.planning.wording import describe_gpus
from gpuenv.stacks.wheels import Release, wheels
from gpuenv.support.specs import Spec, spec_matches
from gpuenv.support.wording import listed


@dataclass(frozen=True)
class Planner:
    engine: Engine
    # As they were given, which may leave the GPU open.
    given: tuple[Machine, ...]
    channels: tuple[str, ...]
    options: PlanOptions = field(default_factory=PlanOptions)

    @cached_property
    def machines(self) -> tuple[Machine, ...]:
        return next(assumptions(parse_entries(Profile()), self.given)).machines

    @property
    def platform(self) -> str:
        return self.given[0].platform

    @property
    def gpu_names(self) -> str:
        return describe_gpus(self.machines)

    @property
    def channel_names(self) -> str:
        return listed(self.channels, "or")

    def plan(self, profile: Profile) -> Plan:
        return make_plan(profile, self.given, self.engine, self.options)

    def attempt(self, profile: Profile) -> Plan | None:
        try:
            return make_plan(profile, self.given, self.engine, replace(self.options, explain=False))
        except (RefusalError, InputError):
            return None

    def can_plan(self, specs: Iterable[str]) -> bool:
        return self.attempt(Profile(channels=self.channels, dependencies=tuple(map(Requirement, specs)))) is not None

    def problem(self, plan: Plan, *constraints: str) -> SolverInput:
        """That which a plan answers, to try more beside it."""
        whole = solver_input_for(parse_entries(plan.profile, self.platform), plan.machines, self.engine)
        return replace(whole, specs=plan.specs, constraints=(*(pin.spec for pin in plan.pins), *constraints))

    def solves(self, plan: Plan, specs: Sequence[str]) -> bool:
        """Whether these specs, in place of the plan's own, solve within its pins."""
        return not isinstance(self.engine.solve(replace(self.problem(plan), specs=tuple(specs))), Conflict)

    def records(self, name: str) -> list[Package]:
        return self.engine.search(self.channels, self.platform, name)

    def read_ahead(self, names: Iterable[str]) -> None:
        """One request for many names' records is much faster than one for each."""
        self.engine.solve(SolverInput(self.channels, self.platform, specs=(*names, "__nothing")))

    def offers(self, spec: Spec) -> bool:
        return any(spec_matches(spec.text, package) for package in self.records(spec.name))

    def cuda_pattern(self, name: str) -> str | None:
        """The build pattern that keeps a package off its CPU builds; None where it has no others."""
        builds = {package.build for package in self.records(name)}
        if any("cuda" in build for build in builds):
            return "*cuda*"
        return "*" if builds and not any("cpu" in build for build in builds) else None

    def toolkits(self) -> list[Version]:
        return self._judge.toolkits()

    def fitting_builds(self, parsed: ParsedProfile) -> dict[str, list[Package]]:
        """By stack, for each framework that conda is asked for."""
        return fitting_builds(parsed, self.machines, self.engine, self.options.allow_jit)

    def fitting_wheels(self, stack: str) -> list[Release]:
        """The framework's releases in the default index that run on the machines, oldest first."""
        want, nothing = WantedWheel(wheels()[stack]), parse_entries(Profile())
        return [row for row in want.releases() if not obstacle_of(want, row, nothing, self._judge)]

    def closest_wheels(self, rows: Sequence[Release], wanted: Version | None) -> Release:
        """The oldest that does not end before the wanted version, else the newest."""
        reaching = [row for row in rows if wanted and (not row.versions.before or row.versions.before > wanted)]
        end = (reaching[0] if reaching else rows[-1]).versions.before
        alike = (row for row in reaching or rows if row.versions.before == end)
        return max(alike, key=lambda row: preference(row, self._judge))

    def has_wheel_for(self, want: WantedWheel) -> bool:
        """Whether one that it asks for runs on the machines, whatever conda is asked for."""
        return could_serve(want, parse_entries(Profile()), self._judge)

    @property
    def _judge(self) -> Judge:
        return Judge.of(self.machines, self.options.allow_jit)
