"""Profile + Machines -> Plan. Each step wraps the next, and may call it again with another request."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from gpuenv.engine.channels import channel_names
from gpuenv.engine.engine import Conflict, Engine, SolverInput
from gpuenv.model.finding import GpuenvError, RefusalError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile
from gpuenv.model.version import Version
from gpuenv.planning.additions import added_limits, added_packages, additions_for, setup_of
from gpuenv.planning.arm import arm_pins
from gpuenv.planning.assumptions import Assumed, first_that_works, is_possible
from gpuenv.planning.builds import installed_toolkit
from gpuenv.planning.cuda_wanted import with_cuda_builds
from gpuenv.planning.incidental_wheels import with_incidental_wheels
from gpuenv.planning.judge import Judge, known_toolkits
from gpuenv.planning.parsed_profile import ParsedProfile, from_wheels, parse_entries
from gpuenv.planning.pins import gpu_pins
from gpuenv.planning.pip_warnings import file_warnings, missing_index, unknown_stack, wheel_warnings
from gpuenv.planning.precheck import precheck, require_platform
from gpuenv.planning.preferences import with_preferences
from gpuenv.planning.refusals import missing_package, refusal, unsatisfiable
from gpuenv.planning.remedies import with_notes
from gpuenv.planning.search import Search, Solution
from gpuenv.planning.sources.channels import ChannelBuilds
from gpuenv.planning.steering import with_pip_pins
from gpuenv.planning.unasked_cuda import without_unasked_cuda
from gpuenv.planning.warnings import plan_warnings
from gpuenv.planning.wheel_choice import choose_wheels, could_serve
from gpuenv.planning.wheel_setup import WheelSetup
from gpuenv.profiles.selectors import for_platform
from gpuenv.stacks.definitions import stacks
from gpuenv.support.specs import parse_spec, spec_name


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
    # Whether the machine is the one that plans, so that builds may ask for its CPU's instructions.
    on_host: bool = False


def make_plan(profile: Profile, machines: tuple[Machine, ...], engine: Engine, options: PlanOptions) -> Plan:
    platform, planner = machines[0].platform, _Planner(engine, machines, options)
    parsed = parse_entries(for_platform(profile, platform), platform)
    moved = from_wheels(parsed, platform)
    asked = moved if options.pypi else parsed
    try:
        return planner.whole(asked)
    except RefusalError as error:
        found = with_notes(error, tuple(file_warnings(asked))).finding
        may_move = asked is not moved and options.explain and not options.constraints
        offer = "take its makers' wheels (--pypi), or " if may_move and planner.would_work(moved, asked) else ""
        raise RefusalError(found.cause, found.message, offer + found.fix, found.evidence) from None


def problem_for(parsed: ParsedProfile, machines: tuple[Machine, ...], engine: Engine) -> SolverInput:
    """The channels and the virtual packages, with no specs."""
    return _Planner(engine, machines, PlanOptions()).offered(parsed, machines).problem


def fitting_builds(
    parsed: ParsedProfile, machines: tuple[Machine, ...], engine: Engine, allow_jit: bool = False
) -> dict[str, list[Package]]:
    """By stack, the channels' builds that match the profile's specs and have no obstacle. Nothing is solved."""
    offered = _Planner(engine, machines, PlanOptions()).offered(parsed, machines)
    candidates = Search(offered, parsed, Judge.of(machines, allow_jit)).candidates
    return {name: [build.packages[0] for build in builds] for name, builds in candidates.items()}


@dataclass(frozen=True)
class _Planner:
    engine: Engine
    machines: tuple[Machine, ...]
    options: PlanOptions

    def whole(self, parsed: ParsedProfile) -> Plan:
        if missing := missing_index(parsed):
            raise missing
        plan = with_pip_pins(parsed, partial(with_preferences, platform=self.machines[0].platform, solve=self._general))
        plan = with_incidental_wheels(plan, parsed, Judge.of(self.machines, self.options.allow_jit))
        unknown = () if plan.cuda or parsed.wishes or parsed.wheels else unknown_stack(parsed)
        return replace(plan, warnings=(*plan.warnings, *file_warnings(parsed), *unknown))

    def would_work(self, moved: ParsedProfile, instead_of: ParsedProfile) -> bool:
        """A refusal that the tables gave stays quick: then they answer this too."""
        if not is_possible(instead_of, judge := Judge.of(self.machines, self.options.allow_jit)):
            return is_possible(moved, judge)
        try:
            return bool(replace(self, options=replace(self.options, explain=False)).whole(moved))
        except GpuenvError:
            return False

    def _general(self, parsed: ParsedProfile) -> Plan:
        firm = parsed.on_cpu([wish for wish in parsed.frameworks if wish.may_yield], ())
        if not is_possible(firm, Judge.of(self.machines, self.options.allow_jit)):
            return self._solved(firm)  # which refuses before any channel is read
        return with_cuda_builds(parsed, self.offered(parsed, self.machines), self._solved)

    def _solved(self, parsed: ParsedProfile) -> Plan:
        """A framework or toolkit that came in as a dependency is held to the rules too."""
        uses_gpu = parsed.needs_gpu or parsed.gpu_wheels
        plan = self._for_gpus(parsed) if uses_gpu else self._without_gpu(parsed)
        asked = {wish.stack.name for wish in parsed.wishes}
        frameworks = (stack for stack in stacks().values() if stack.role == "framework" and stack.name not in asked)
        implied = [stack for stack in frameworks if plan.package(stack.package) and not stack.only_when_asked]
        if not implied and (uses_gpu or not plan.cuda):
            return plan
        try:
            return self._for_gpus(parsed.also_wanting(implied))
        except RefusalError as error:
            found = error.finding
            facts = [f"{stack.title} comes in as a dependency." for stack in implied]
            on_cpu = [f"{stack.package}=*=cpu*" for stack in implied if stack.has_cpu_builds]
            fix = f"{found.fix} To accept the CPU, add {' '.join(on_cpu)}." if on_cpu else found.fix
            raise RefusalError(found.cause, "\n".join([found.message, *facts]), fix, found.evidence) from None

    def _without_gpu(self, parsed: ParsedProfile) -> Plan:
        require_platform(parsed, self.machines[0].platform)
        offered = self.offered(parsed, self.machines)
        problem = offered.asking(spec.text for spec in parsed.specs)
        outcome = self.engine.solve(problem) if problem.specs else ()
        if isinstance(outcome, Conflict) and "__cuda" in outcome.text:
            return self._for_gpus(parsed)
        if isinstance(outcome, Conflict):
            headline = "the packages asked for cannot be installed together"
            raise missing_package(offered, parsed) or unsatisfiable(
                outcome, headline, "loosen or remove one of their pins."
            )
        packages = without_unasked_cuda(outcome, problem, (), offered)
        return self._plan(WheelSetup(parsed, Judge(self.machines), ()), problem, packages)

    def _for_gpus(self, parsed: ParsedProfile) -> Plan:
        return first_that_works(parsed, self.machines, partial(self._searched, parsed))

    def _searched(self, parsed: ParsedProfile, assumed: Assumed) -> Plan:
        parsed = parsed.with_specs([parse_spec(pin.spec) for pin in arm_pins(assumed.machines)])
        most_lenient, offered = (
            Judge.of(assumed.machines, self.options.allow_jit),
            self.offered(parsed, assumed.machines),
        )
        precheck(parsed, most_lenient)
        for judge in most_lenient.stricter_first():
            if judge != most_lenient and not all(could_serve(wish, parsed, judge) for wish in parsed.gpu_wheels):
                continue
            wheels = WheelSetup(parsed, judge, choose_wheels(parsed, judge))
            search = Search(offered, wheels.conda_part, judge)
            if (solution := search.run()) and search.solved:
                on_gpu = [wish.stack.package for wish in parsed.gpu_wishes]
                packages = without_unasked_cuda(solution, search.solved, on_gpu, offered)
                plan = self._plan(wheels, search.solved, packages)
                return replace(plan, warnings=tuple(dict.fromkeys((*assumed.notes, *plan.warnings))))
        if self.options.explain:
            raise refusal(search)
        raise unsatisfiable(search.conflict, "nothing fits", "loosen the pins.")

    def offered(self, parsed: ParsedProfile, machines: tuple[Machine, ...]) -> ChannelBuilds:
        judge = Judge(machines)
        virtual = {
            "__cuda": judge.driver_cuda,
            "__cuda_arch": min(judge.capabilities, default=None),
            "__glibc": min(filter(None, (machine.glibc for machine in machines)), default=None),
        }
        named = [spec.channel.removesuffix(f"/{judge.platform}") for spec in parsed.specs if spec.channel]
        channels = channel_names(parsed.profile.channels, self.engine.options, self.engine.settings)
        problem = SolverInput(
            channels=tuple(dict.fromkeys((*channels, *named))),
            platform=judge.platform,
            virtual=tuple((name, str(version)) for name, version in virtual.items() if version),
            constraints=(*self.options.constraints, *parsed.limits),
            preferred=self.options.preferred,
            on_host=self.options.on_host and machines == self.machines,
        )
        return ChannelBuilds(
            self.engine, problem, known_toolkits(machines, parsed.named_toolkits), self.options.excluded
        )

    def _plan(self, wheels: WheelSetup, problem: SolverInput, packages: Solution) -> Plan:
        parsed, cuda = wheels.parsed, installed_toolkit(packages)
        versions = {package.name: package.version for package in packages}
        chosen = []
        for stack in (wish.stack for wish in parsed.gpu_wishes):
            version = Version(versions[stack.package]) if stack.package in versions else None
            chosen += additions_for(stack, [version], cuda, problem.platform)
        added = added_packages(chosen)
        limits = [pin for pin in added_limits(chosen) if spec_name(pin.spec) in versions]
        for_arm = [pin for pin in arm_pins(wheels.judge.machines) if pin.spec in problem.specs]
        plan = Plan(
            profile=wheels.profile,
            machines=wheels.judge.machines,
            cuda=cuda if parsed.frameworks else wheels.cuda or cuda,
            packages=packages,
            specs=(*(spec.text for spec in wheels.conda_part.specs), *(pin.spec for pin in added)),
            pypi=(*(line.text for line in wheels.profile.pip), *(f"{p.spec}  # {p.reason}" for p in wheels.pip_pins)),
            setup=setup_of([*chosen, *wheels.additions], parsed.profile),
            channels=problem.channels,
            allow_jit=self.options.allow_jit,
        )
        pins = (*gpu_pins(plan, wheels.judge, parsed.cuda_pins), *added, *limits, *wheels.conda_pins, *for_arm)
        return replace(plan, pins=pins, warnings=tuple(dict.fromkeys((*plan_warnings(plan), *wheel_warnings(wheels)))))
