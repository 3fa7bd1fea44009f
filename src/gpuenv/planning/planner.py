"""Profile + Machines -> Plan."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gpuenv.engine.channels import channel_names
from gpuenv.engine.engine import Conflict, Engine, SolverInput
from gpuenv.model.finding import Finding, RefusalError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile, Requirement
from gpuenv.model.version import Version
from gpuenv.planning.additions import added_limits, added_packages, additions_for, setup_of
from gpuenv.planning.assumptions import Assumed, assumptions
from gpuenv.planning.builds import installed_toolkit
from gpuenv.planning.parsed_profile import ParsedProfile, from_wheels, parse_entries
from gpuenv.planning.pins import gpu_pins
from gpuenv.planning.pip_needs import PipNeed, needs_of
from gpuenv.planning.pip_warnings import file_warnings, missing_index, unknown_stack, wheel_warnings
from gpuenv.planning.precheck import passes_precheck, precheck, require_platform
from gpuenv.planning.preferences import with_preferences
from gpuenv.planning.refusals import missing_package, refusal, unsatisfiable
from gpuenv.planning.remedies import with_remedies
from gpuenv.planning.rules import Fit, Leniency
from gpuenv.planning.search import Search, Solution
from gpuenv.planning.steering import clash, unmet_pins
from gpuenv.planning.warnings import plan_warnings
from gpuenv.planning.wheel_choice import choose_wheels, could_serve
from gpuenv.planning.wheel_setup import WheelSetup
from gpuenv.profiles.selectors import for_platform
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.support.specs import spec_name

_WHEELS_MAY_LIFT = ("gpu-arch-unsupported", "driver-too-old", "cpu-build")


@dataclass(frozen=True)
class PlanOptions:
    """How to plan, beyond the profile and the machines."""

    allow_jit: bool = False
    pypi: bool = False
    # Specs that bind a package only if it is installed.
    constraints: tuple[str, ...] = ()
    # Kept where the specs allow.
    preferred: tuple[Package, ...] = ()
    # Builds whose binaries turned out not to fit.
    excluded: tuple[Package, ...] = ()
    # Finding what blocks takes more solves, which a caller that only asks yes or no can spare.
    explain: bool = True


def make_plan(profile: Profile, machines: tuple[Machine, ...], engine: Engine, options: PlanOptions) -> Plan:
    platform = machines[0].platform
    parsed = parse_entries(for_platform(profile, platform), platform)
    parsed = from_wheels(parsed, platform) if options.pypi else parsed
    try:
        return _steered(parsed, _Planner(engine, machines, options))
    except RefusalError as error:
        raise _with_notes(error, tuple(file_warnings(parsed))) from None


def _steered(parsed: ParsedProfile, planner: _Planner) -> Plan:
    """Plan again until conda's packages meet the pip lines that name them."""
    plan, options = planner.whole(parsed), planner.options
    steering: dict[str, PipNeed] = {}
    while plan.pypi and (python := plan.package("python")):
        needs = needs_of(
            tuple(map(Requirement, plan.pypi[len(plan.profile.pip) :])), plan.platform, Version(python.version)
        )
        if not (unmet := unmet_pins((*needs, *parsed.pip, *parsed.pip_constraints), plan.packages)):
            break
        if unmet.keys() <= steering.keys():
            raise clash(unmet.values())
        steering |= unmet
        try:
            plan = replace(
                planner, options=replace(options, constraints=(*options.constraints, *steering), explain=False)
            ).whole(parsed)
        except RefusalError:
            raise clash(steering.values()) from None
    return plan


def problem_for(parsed: ParsedProfile, machines: tuple[Machine, ...], engine: Engine) -> SolverInput:
    return _Planner(engine, machines, PlanOptions())._problem(parsed, machines)


@dataclass(frozen=True)
class _Planner:
    engine: Engine
    machines: tuple[Machine, ...]
    options: PlanOptions

    def whole(self, parsed: ParsedProfile) -> Plan:
        if missing := missing_index(parsed):
            raise missing
        plan = with_preferences(parsed, self.machines[0].platform, self._solved)
        unknown = () if plan.cuda or parsed.wishes or parsed.wheels else unknown_stack(parsed)
        return replace(plan, warnings=(*plan.warnings, *file_warnings(parsed), *unknown))

    def _solved(self, parsed: ParsedProfile) -> Plan:
        plan = self.for_gpus(parsed) if parsed.needs_gpu or parsed.gpu_wheels else self.without_rules(parsed)
        return self.with_dependencies_on_gpu(parsed, plan)

    def for_gpus(self, parsed: ParsedProfile) -> Plan:
        refusals = []
        for assumed in assumptions(parsed, self.machines):
            try:
                return self._search(parsed, assumed)
            except RefusalError as error:
                advised = with_remedies(self._with_honest_offer(error, parsed, assumed), parsed, assumed.machines)
                beside_the_point = advised.finding.cause == "platform-unsupported"
                refusals.append(advised if beside_the_point else _with_notes(advised, assumed.notes))
        raise refusals[0]

    def _with_honest_offer(self, error: RefusalError, parsed: ParsedProfile, assumed: Assumed) -> RefusalError:
        """--pypi is offered where the wheels would fit, and only there."""
        found, moved = error.finding, from_wheels(parsed, self.machines[0].platform)
        offer = next(filter(None, (wish.stack.from_pypi for wish in parsed.frameworks)), "")
        remedies = [remedy for remedy in found.fix.removesuffix(".").split(", or ") if remedy != offer]
        fit = Fit(assumed.machines, Leniency.JIT if self.options.allow_jit else Leniency.UNCONFIRMED)
        blocked_by_framework = offer and (offer in found.fix or found.cause in _WHEELS_MAY_LIFT)
        if blocked_by_framework and not self.options.constraints and passes_precheck(moved, fit):
            remedies.append(offer)
        return RefusalError(found.cause, found.message, ", or ".join(remedies) + ".", found.evidence)

    def without_rules(self, parsed: ParsedProfile) -> Plan:
        """For a profile that names nothing that uses a GPU."""
        require_platform(parsed, self.machines[0].platform)
        specs = tuple(spec.text for spec in parsed.specs)
        problem = replace(self._problem(parsed, self.machines), specs=specs)
        outcome = self.engine.solve(problem) if specs else ()
        if isinstance(outcome, Conflict) and "__cuda" in outcome.text:
            return self.for_gpus(parsed)
        if isinstance(outcome, Conflict):
            raise missing_package(self.engine, problem, parsed) or unsatisfiable(
                outcome,
                "the packages asked for cannot be installed together",
                "loosen or remove one of their pins.",
            )
        return self._plan(WheelSetup(parsed, Fit(self.machines), ()), problem, outcome, [], ())

    def with_dependencies_on_gpu(self, parsed: ParsedProfile, plan: Plan) -> Plan:
        """A framework or toolkit that came in as a dependency is held to the rules too."""
        asked = {wish.stack.name for wish in parsed.wishes}
        frameworks = (stack for stack in stacks().values() if stack.role == "framework" and stack.name not in asked)
        implied = [stack for stack in frameworks if plan.package(stack.package) and not stack.only_when_asked]
        if not implied and (parsed.needs_gpu or parsed.gpu_wheels or not plan.cuda):
            return plan
        try:
            return self.for_gpus(parsed.also_wanting(implied))
        except RefusalError as error:
            found = error.finding
            facts = [f"{stack.title} comes in as a dependency." for stack in implied]
            on_cpu = [f"{stack.package}=*=cpu*" for stack in implied if stack.has_cpu_builds]
            fix = f"{found.fix} To accept the CPU, add {' '.join(on_cpu)}." if on_cpu else found.fix
            raise RefusalError(found.cause, "\n".join([found.message, *facts]), fix, found.evidence) from None

    def _search(self, parsed: ParsedProfile, assumed: Assumed) -> Plan:
        most = Leniency.JIT if self.options.allow_jit else Leniency.UNCONFIRMED
        precheck(parsed, Fit(assumed.machines, most))
        problem = self._problem(parsed, assumed.machines)
        for leniency in filter(lambda level: level <= most, Leniency):
            fit = Fit(assumed.machines, leniency)
            if leniency < most and not all(could_serve(wish, parsed, fit) for wish in parsed.gpu_wheels):
                continue
            wheels = WheelSetup(parsed, fit, choose_wheels(parsed, fit))
            search = Search(self.engine, problem, wheels.conda_part, fit)
            if solution := search.run():
                return self._plan(wheels, problem, solution, search.libraries(), assumed.notes)
        raise (
            refusal(search)
            if self.options.explain
            else unsatisfiable(search.conflict, "nothing fits", "loosen the pins.")
        )

    def _problem(self, parsed: ParsedProfile, machines: tuple[Machine, ...]) -> SolverInput:
        fit = Fit(machines)
        virtual = {
            "__cuda": fit.driver_cuda,
            "__cuda_arch": min(fit.capabilities, default=None),
            "__glibc": min(filter(None, (machine.glibc for machine in machines)), default=None),
        }
        named = [spec.channel.removesuffix(f"/{machines[0].platform}") for spec in parsed.specs if spec.channel]
        channels = channel_names(parsed.profile.channels, self.engine.options, self.engine.settings)
        frameworks = {wish.stack.package for wish in parsed.frameworks}
        others = [f"{p.name} !={p.version}" for p in self.options.excluded if p.name not in frameworks]
        return SolverInput(
            channels=tuple(dict.fromkeys((*channels, *named))),
            platform=machines[0].platform,
            virtual=tuple((name, str(version)) for name, version in virtual.items() if version),
            constraints=(*self.options.constraints, *others),
            preferred=self.options.preferred,
            excluded=tuple(map(str, self.options.excluded)),
        )

    def _plan(
        self,
        wheels: WheelSetup,
        problem: SolverInput,
        packages: Solution,
        libraries: list[Stack],
        notes: tuple[Finding, ...],
    ) -> Plan:
        parsed, fit, cuda = wheels.parsed, wheels.fit, installed_toolkit(packages)
        versions = {package.name: package.version for package in packages}
        chosen = []
        for stack in (wish.stack for wish in parsed.gpu_wishes):
            version = Version(versions[stack.package]) if stack.package in versions else None
            chosen += additions_for(stack, [version], cuda, problem.platform)
        added = added_packages(chosen)
        limits = [pin for pin in added_limits(chosen) if spec_name(pin.spec) in versions]
        pins = gpu_pins(parsed, fit, libraries, packages, cuda) if fit.capabilities else ()
        plan = Plan(
            profile=wheels.profile,
            machines=fit.machines,
            cuda=cuda if parsed.frameworks else wheels.cuda or cuda,
            packages=packages,
            specs=(*(spec.text for spec in wheels.conda_part.specs), *(pin.spec for pin in added)),
            pins=(*pins, *added, *limits, *wheels.conda_pins),
            pypi=(*(line.text for line in wheels.profile.pip), *(f"{p.spec}  # {p.reason}" for p in wheels.pip_pins)),
            setup=setup_of([*chosen, *wheels.additions], parsed.profile),
            channels=problem.channels,
            allow_jit=self.options.allow_jit,
        )
        warnings = (*notes, *plan_warnings(plan, libraries), *wheel_warnings(wheels))
        return replace(plan, warnings=tuple(dict.fromkeys(warnings)))


def _with_notes(error: RefusalError, findings: tuple[Finding, ...]) -> RefusalError:
    found = error.finding
    notes = [f"Note: {note.message.splitlines()[0]}." for note in findings]
    return RefusalError(found.cause, "\n".join([found.message, *notes]), found.fix, found.evidence)
