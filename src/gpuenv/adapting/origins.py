"""Where each framework is to come from: conda's channels, or its makers' wheels."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from gpuenv.adapting.bench import Bench, anchor, by_closeness, spec_of, written
from gpuenv.adapting.era import version_for_front_ends
from gpuenv.adapting.wheels import drop_wheel_parts, fitting_releases, replacement, take_wheels
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Profile, Requirement
from gpuenv.model.version import Version
from gpuenv.planning.parsed_profile import Wish, parse_entries
from gpuenv.planning.pip_warnings import strays, unknown_stack, without_cuda_wheels
from gpuenv.planning.planner import fitting_builds
from gpuenv.planning.projects import project_of
from gpuenv.planning.wheel_wishes import WheelWish
from gpuenv.profiles.draft import Line
from gpuenv.stacks.adapting import lore
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.wording import listed


def choose_origins(bench: Bench, why_wheels: str | None) -> None:
    """A framework stays where the file has it, unless the other origin serves much better.

    Given `why_wheels`, wheels are taken wherever there are any.
    """
    settled: list[str] = []
    _give_up_outrun(bench)
    for wish in bench.parsed.frameworks:
        _place_package(bench, wish, settled, why_wheels)
    for wheel in () if why_wheels else bench.parsed.wheels:
        _place_wheel(bench, wheel, settled)
    for wish in bench.parsed.frameworks if bench.parsed.gpu_wheels else ():
        if wish.stack.name in lore().misled_by_wheels and not wish.cpu and fitting_releases(bench, wish.stack.name):
            take_wheels(bench, wish, "conda's build would load the CUDA libraries of the other framework's wheels")
    for wheel in bench.parsed.gpu_wheels:
        if replacement(bench, wheel) or _came_from_conda(bench, wheel):
            _give_up_extensions(bench, wheel.wheels.stack)


def claim_strays(bench: Bench) -> None:
    """Only conda's package of these frameworks brings what they need for a GPU."""
    for stack in strays(bench.parsed):
        _to_conda(bench, stack, [stack.package], f"from PyPI, {stack.title} has nothing to reach a GPU with")


def name_back_end(bench: Bench, plan: Plan, from_pypi: Collection[str]) -> bool:
    """For a settled file that has only a front end, such as Keras. Paths and URLs may bring any framework."""
    frameworks = [stack.package for stack in stacks().values() if stack.role == "framework"]
    has_one = bench.parsed.wheels or any(plan.package(name) or name in from_pypi for name in frameworks)
    has_one = has_one or any(known.project in from_pypi for known in wheels().values())
    if has_one or any(unknown_stack(bench.parsed)) or "KERAS_BACKEND" in plan.profile.variables:
        return False
    for name, front_ends in lore().front_ends.items():
        if named := _named(bench, front_ends):
            stack = stacks()[name]
            text = written(stack.package, version_for_front_ends(bench, stack), "cuda*")
            bench.draft.conda.append(Line(None, text, f"{named[0]} needs a framework to compute with"))
            return True
    return False


def _give_up_outrun(bench: Bench) -> None:
    """Under `pip:`, beside another framework. Old releases of Keras brought Theano along."""
    if not bench.parsed.frameworks and not bench.parsed.gpu_wheels:
        return
    outrun = {s.package: s for s in without_cuda_wheels(bench.parsed) if not _solves(bench, [s.package])}
    for line, need in bench.pip().items():
        if need.name in outrun:
            bench.draft.give_up(line, f"{bench.where} has no build of {outrun[need.name].title} for {bench.gpus}")


def _place_package(bench: Bench, wish: Wish, settled: list[str], why_wheels: str | None) -> None:
    stack = wish.stack
    names = [stack.package, *(spec_of(line).name for line in bench.conda(*stack.companions))]
    in_pip = [need.name for need in bench.pip().values() if need.name in stack.companions]
    has_wheels = stack.name in wheels() and fitting_releases(bench, stack.name)
    if why_wheels and has_wheels:
        take_wheels(bench, wish, why_wheels)
    elif _gather_in_conda(bench, stack, settled):
        return
    elif in_pip and has_wheels:
        take_wheels(bench, wish, f"the wheel of {listed(in_pip)} needs the wheel of {stack.title}")
    elif _solves(bench, [*settled, *names]):
        settled += names
        _give_up_extensions(bench, stack)
    elif has_wheels:
        take_wheels(bench, wish, f"{bench.where} has no {listed([*settled, *names])} for {bench.gpus}")
    else:
        _leave_out(bench, wish)


def _place_wheel(bench: Bench, wish: WheelWish, settled: list[str]) -> None:
    stack, row = wish.wheels.stack, replacement(bench, wish)
    if not row or _came_from_conda(bench, wish) or _gather_in_conda(bench, stack, settled):
        return
    wanted, first = next(filter(None, map(anchor, wish.limits)), None), row.versions.since
    if not wanted or not first or len(wish.needs) > len(wish.own):
        return
    crossed = [found for found in lore().breaks_after(stack.package, wanted) if found.at <= first]
    offered = _conda_version(bench, stack, wanted) if crossed else None
    spared = [found for found in crossed if offered and wanted <= offered < found.at]
    if spared and _solves(bench, [*settled, f"{stack.package}={offered}"]):
        reason = f"{bench.where} has {offered} for {bench.gpus}, and the wheels start at {first}. {spared[0].what}"
        _to_conda(bench, stack, [stack.package], reason)
        settled.append(stack.package)


def _came_from_conda(bench: Bench, wish: WheelWish) -> bool:
    return any(not line.before for line, need in bench.pip().items() if need in wish.own)


def _conda_version(bench: Bench, stack: Stack, wanted: Version) -> Version | None:
    parsed = parse_entries(Profile(dependencies=(Requirement(stack.package),)), bench.platform)
    builds = fitting_builds(parsed, bench.machines, bench.engine, bench.allow_jit)
    return next(map(Version, by_closeness((build.version for build in builds[stack.name]), wanted)), None)


def _named(bench: Bench, names: Sequence[str]) -> list[str]:
    """Those of conda's names that the file has in either list."""
    in_pip = {need.name for need in bench.pip().values() if not need.direct}
    return [name for name in names if bench.conda(name) or project_of(name) in in_pip]


def _gather_in_conda(bench: Bench, stack: Stack, settled: list[str]) -> bool:
    """Packages compiled against a framework have no wheels in the default index, so it goes where they are."""
    extensions = [name for name in _named(bench, lore().extensions.get(stack.name, ())) if bench.cuda_pattern(name)]
    names = [stack.package, *_named(bench, stack.companions)]
    specs = [written(name, None, bench.cuda_pattern(name)) for name in extensions]
    if not extensions or not _solves(bench, [*settled, *names, *specs]):
        return False
    reason = f"{bench.where} has {listed(extensions)} compiled for its own {stack.title}, and PyPI has only source"
    _to_conda(bench, stack, [*names, *extensions], reason)
    settled += [*names, *specs]
    _give_up_extensions(bench, stack, extensions)
    return True


def _to_conda(bench: Bench, stack: Stack, names: Sequence[str], reason: str) -> None:
    own = wheels()[stack.name].names if stack.name in wheels() else stack.package
    for name in names:
        pattern = own if name == stack.package else re.escape(project_of(name))
        lines = {line: need for line, need in bench.pip().items() if re.fullmatch(pattern, need.name)}
        version = next(filter(None, (need.conda_version for need in lines.values())), None)
        for line in lines:
            line.change(None, f"moved to the conda list: {reason}")
        if not bench.conda(name):
            build = "cuda*" if name == stack.package and stack.has_cpu_builds else None
            bench.draft.conda.append(Line(None, written(name, version, build), reason))
    drop_wheel_parts(bench, stack)


def _give_up_extensions(bench: Bench, stack: Stack, kept: Sequence[str] = ()) -> None:
    """Built from source without nvcc, they would install and then not use the GPU."""
    names = [name for name in lore().extensions.get(stack.name, ()) if name not in kept]
    projects = set(map(project_of, names))
    in_pip = [line for line, need in bench.pip().items() if need.name in projects and not need.direct]
    for line in (*bench.conda(*names), *in_pip):
        reason = f"it is compiled against {stack.title}, and {bench.where} has no CUDA build that goes with the rest"
        fix = f"install its makers' wheel for the new {stack.title} and CUDA, or build it with `cuda-nvcc` installed."
        bench.draft.give_up(line, reason, fix)


def _solves(bench: Bench, specs: list[str]) -> bool:
    return bench.attempt(Profile(dependencies=tuple(map(Requirement, specs)))) is not None


def _leave_out(bench: Bench, wish: Wish) -> None:
    """The file's only framework is never dropped: without it there is nothing to adapt."""
    parsed, stack = bench.parsed, wish.stack
    others = len(parsed.frameworks) + len(parsed.gpu_wheels) > 1
    for line in bench.conda(
        *(stack.conda_names if others and not _solves(bench, [stack.package]) else stack.companions)
    ):
        bench.draft.give_up(line, f"{bench.where} has no build of it for {bench.gpus}")
