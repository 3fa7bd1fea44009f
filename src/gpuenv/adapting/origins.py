"""Where each framework is to come from: conda's channels, or its makers' wheels."""

from __future__ import annotations

from collections.abc import Collection

from gpuenv.adapting.framework_wheels import replacement, take_wheels
from gpuenv.model.profile import Profile, Requirement
from gpuenv.model.version import Version
from gpuenv.planning.parsed_profile import WantedPackage, parse_entries
from gpuenv.planning.projects import project_of
from gpuenv.planning.wheels.wanted import WantedWheel
from gpuenv.planning.wheels.warnings import strays, unknown_stack, without_cuda_wheels
from gpuenv.profiles.draft import Draft
from gpuenv.resolving.conda_versions import by_closeness, named_version, spec_text
from gpuenv.resolving.lines import (
    move_to_conda,
    move_to_pip,
    named_in,
    parsed,
    pip_lines,
)
from gpuenv.resolving.planner import Planner
from gpuenv.resolving.solver import Solution
from gpuenv.stacks.compatibility import compatibility
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.wording import listed


def choose_origins(draft: Draft, planner: Planner, why_wheels: str | None) -> None:
    """A framework stays where the file has it, unless the other origin serves much better.

    Given `why_wheels`, wheels are taken wherever there are any.
    """
    settled: list[str] = []
    _give_up_outrun(draft, planner)
    for want in parsed(draft).frameworks:
        _place_package(draft, planner, want, settled, why_wheels)
    for wheel in () if why_wheels else parsed(draft).wheels:
        _place_wheel(draft, planner, wheel, settled)
    for want in parsed(draft).frameworks if parsed(draft).gpu_wheels else ():
        if (
            want.stack.name in compatibility().misled_by_wheels
            and not want.cpu
            and planner.fitting_wheels(want.stack.name)
        ):
            take_wheels(
                draft, planner, want, "conda's build would load the CUDA libraries of the other framework's wheels"
            )
    for wheel in parsed(draft).gpu_wheels:
        if replacement(draft, planner, wheel) or _came_from_conda(draft, wheel):
            _compile_extensions(draft, planner, wheel.wheels.stack)


def claim_strays(draft: Draft) -> None:
    """Only conda's package of these frameworks brings what they need for a GPU."""
    for stack in strays(parsed(draft)):
        move_to_conda(draft, stack, {}, f"from PyPI, {stack.title} has nothing to reach a GPU with")


def _give_up_outrun(draft: Draft, planner: Planner) -> None:
    """Under `pip:`, beside another framework. Old releases of Keras brought Theano along."""
    if not parsed(draft).frameworks and not parsed(draft).gpu_wheels:
        return
    outrun = {s.package: s for s in without_cuda_wheels(parsed(draft)) if not planner.can_plan([s.package])}
    for line, need in pip_lines(draft).items():
        if need.name in outrun:
            draft.give_up(
                line, f"{planner.channel_names} has no build of {outrun[need.name].title} for {planner.gpu_names}"
            )


def _place_package(
    draft: Draft, planner: Planner, want: WantedPackage, settled: list[str], why_wheels: str | None
) -> None:
    stack = want.stack
    names = [stack.package, *(line.spec.name for line in draft.conda_lines(*stack.companions))]
    in_pip = [need.name for need in pip_lines(draft).values() if need.name in stack.companions]
    has_wheels = stack.name in wheels() and planner.fitting_wheels(stack.name)
    if why_wheels and has_wheels:
        take_wheels(draft, planner, want, why_wheels)
    elif _gather_in_conda(draft, planner, stack, settled):
        return
    elif in_pip and has_wheels:
        take_wheels(draft, planner, want, f"the wheel of {listed(in_pip)} needs the wheel of {stack.title}")
    elif planner.can_plan([*settled, *names]):
        settled += names
        _compile_extensions(draft, planner, stack)
    elif has_wheels:
        take_wheels(
            draft, planner, want, f"{planner.channel_names} has no {listed([*settled, *names])} for {planner.gpu_names}"
        )
    else:
        _leave_out(draft, planner, want)


def _place_wheel(draft: Draft, planner: Planner, want: WantedWheel, settled: list[str]) -> None:
    stack, row = want.wheels.stack, replacement(draft, planner, want)
    if not row or _came_from_conda(draft, want) or _gather_in_conda(draft, planner, stack, settled):
        return
    wanted, first = next(filter(None, map(named_version, want.limits)), None), row.versions.since
    if not wanted or not first or len(want.needs) > len(want.own):
        return
    crossed = [found for found in compatibility().breaks_after(stack.package, wanted) if found.at <= first]
    alone = parse_entries(Profile(dependencies=(Requirement(stack.package),)), draft.platform)
    builds = planner.fitting_builds(alone)[stack.name] if crossed else []
    offered = next(map(Version, by_closeness((build.version for build in builds), wanted)), None)
    spared = [found for found in crossed if offered and wanted <= offered < found.at]
    if spared and planner.can_plan([*settled, f"{stack.package}={offered}"]):
        reason = f"{planner.channel_names} has {offered} for {planner.gpu_names}, and the wheels start at {first}"
        move_to_conda(draft, stack, {}, f"{reason}. {spared[0].what}")
        settled.append(stack.package)


def _came_from_conda(draft: Draft, want: WantedWheel) -> bool:
    return any(not line.before for line, need in pip_lines(draft).items() if need in want.own)


def _leave_out(draft: Draft, planner: Planner, want: WantedPackage) -> None:
    """The file's only framework is never dropped: without it there is nothing to adapt."""
    stack, others = want.stack, len(parsed(draft).frameworks) + len(parsed(draft).gpu_wheels) > 1
    for line in draft.conda_lines(
        *(stack.conda_names if others and not planner.can_plan([stack.package]) else stack.companions)
    ):
        draft.give_up(line, f"{planner.channel_names} has no build of it for {planner.gpu_names}")


def _gather_in_conda(draft: Draft, planner: Planner, stack: Stack, settled: list[str]) -> bool:
    """The channels' extensions are compiled against their own framework, so one that moves goes there."""
    named = named_in(draft, compatibility().extensions.get(stack.name, ()))
    builds = {name: pattern for name in named if (pattern := planner.cuda_pattern(name))}
    companions = dict.fromkeys(named_in(draft, stack.companions))
    specs = [stack.package, *companions, *(spec_text(name, None, build) for name, build in builds.items())]
    if not builds or not planner.can_plan([*settled, *specs]):
        return False
    reason = (
        f"{planner.channel_names} has {listed(builds)} compiled for its own {stack.title}, and PyPI has only source"
    )
    move_to_conda(draft, stack, companions | builds, reason)
    settled += specs
    _compile_extensions(draft, planner, stack, builds)
    return True


def _compile_extensions(draft: Draft, planner: Planner, stack: Stack, kept: Collection[str] = ()) -> None:
    """Those that the channels have no CUDA build of for the framework. An old release would not compile with it."""
    names = [name for name in compatibility().extensions.get(stack.name, ()) if name not in kept]
    reason = (
        f"it is compiled against {stack.title}, and {planner.channel_names} has no CUDA build that goes with the rest"
    )
    for line in draft.conda_lines(*names):
        move_to_pip(draft, line, reason)
    for line, need in pip_lines(draft).items():
        if need.name in compatibility().cpu_only_on_pypi and need.name in names:
            draft.give_up(line, reason)
        elif need.name in map(project_of, names) and need.is_capped and need.as_spec.floor and not need.direct:
            line.change(need.asking(f">={need.as_spec.floor}", marked=True), reason)


def name_back_end(draft: Draft, solution: Solution) -> bool:
    """For a settled file that has only a front end, such as Keras. Paths and URLs may bring any framework."""
    frameworks = {
        project_of(stack.package)
        for stack in stacks().values()
        if stack.role == "framework" and not stack.only_when_asked
    }
    has_one = parsed(draft).wheels or frameworks & solution.versions.keys()
    if has_one or any(unknown_stack(parsed(draft))) or "KERAS_BACKEND" in draft.original.variables:
        return False
    for name, front_ends in compatibility().front_ends.items():
        if named := named_in(draft, front_ends):
            text = spec_text(stacks()[name].package, version_for_front_ends(draft, stacks()[name]), "cuda*")
            draft.add_conda(text, f"{named[0]} needs a framework to compute with")
            return True
    return False


def version_for_front_ends(draft: Draft, stack: Stack) -> str | None:
    """For a framework that the file does not name: short of its last break, where a front end is pinned before one."""
    pins = [*parsed(draft).specs, *(need.as_spec for need in parsed(draft).pip)]
    fronts = (spec for spec in pins if spec.name in compatibility().front_ends.get(stack.name, ()))
    is_old = any(spec.ceiling and compatibility().breaks_after(spec.name, spec.ceiling) for spec in fronts)
    breaks = compatibility().breaks_after(stack.package, Version("0"))
    return f"<{breaks[-1].at}" if is_old and breaks else None
