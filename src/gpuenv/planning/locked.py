"""Packages that were chosen already: whether they fit a target, and what gpuenv would add to them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.utils import canonicalize_name

from gpuenv.cuda.code import Reach
from gpuenv.model.finding import RefusalError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile, Requirement
from gpuenv.model.pypi_file import PypiFile
from gpuenv.model.version import Version
from gpuenv.planning.additions import additions_for, setup_of
from gpuenv.planning.builds import cuda_in_build_string, installed_toolkit, is_cuda_build
from gpuenv.planning.obstacles import Obstacle, fix_of, gpus_of, toolkit_obstacle
from gpuenv.planning.parsed_profile import ParsedProfile, Wish
from gpuenv.planning.pins import gpu_pins
from gpuenv.planning.rules import Fit, Leniency, build_reach, kernels_of, row_reach
from gpuenv.planning.warnings import plan_warnings
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.specs import parse_spec, spec_name, version_matches

_RUNTIME_WHEEL = re.compile(r"nvidia-cuda-runtime(-cu\d+)?")
_RELOCK = "lock again for this target (`gpuenv export SOURCE --format lock` with --machine or --gpu)"


def fitted(plan: Plan, machines: tuple[Machine, ...], allow_jit: bool = False) -> Plan:
    """Raise RefusalError unless the plan fits. Nothing is assumed: what is unknown of a machine rules nothing out."""
    require_platform(machines[0].platform, [plan.platform])
    allow_jit = allow_jit or plan.allow_jit
    for machine in machines:
        fit = Fit((machine,), Leniency.JIT if allow_jit else Leniency.UNCONFIRMED)
        if obstacle := next(_obstacles(plan, fit), None):
            message = f"the lock does not fit {machine.label or 'the target'}\n{obstacle.fact}"
            raise RefusalError(obstacle.cause, message, fix_of(_RELOCK, obstacle.remedy))
    known = set(Fit(plan.machines).capabilities)
    # A GPU that fits counts for the proof, and later changes must go on fitting it.
    further = [machine for machine in machines if set(Fit((machine,)).capabilities) - known]
    plan = replace(plan, machines=(*(plan.machines if known or not further else ()), *further), allow_jit=allow_jit)
    # The profile's own channels no longer matter, so nothing is said of them.
    profile = replace(plan.profile, channels=plan.channels)
    judged = replace(plan, profile=profile, machines=machines if Fit(machines).capabilities else plan.machines)
    faults = (fault for machine in machines for fault in machine.faults)
    found = (*plan.warnings, *faults, *plan_warnings(judged, _libraries(plan)))
    return replace(plan, warnings=tuple(dict.fromkeys(found)))


def require_platform(platform: str, locked: Sequence[str]) -> None:
    if platform not in locked:
        message = f"the lock is for {', '.join(locked)}, not for {platform}"
        fix = f"pass --platform {locked[0]} to lay it out from here, or lock again for {platform}."
        raise RefusalError("platform-unsupported", message, fix)


def adopted(packages: Sequence[Package], machines: tuple[Machine, ...], channels: tuple[str, ...]) -> Plan:
    """A plan for packages that another tool chose, with the stacks' hooks and pins."""
    needed = {spec_name(spec) for package in packages for spec in package.depends}
    present = [stack for stack in stacks().values() if any(package.name == stack.package for package in packages)]
    named = {"python", *(stack.package for stack in present if stack.role == "framework" and not stack.only_when_asked)}
    # An explicit file does not say what needs what, and a library beside a framework is most likely its dependency.
    if not needed and len(named) > 1:
        needed = {stack.package for stack in present if stack.role == "library"}
    specs = tuple(sorted(p.name for p in packages if p.name not in needed or p.name in named))
    profile = Profile(channels=channels, dependencies=tuple(map(Requirement, specs)))
    plan = Plan(profile, machines, installed_toolkit(packages), _dependencies_first(packages), specs, channels=channels)
    on_gpu = [(stack, package) for stack, package in _judged(plan) if is_cuda_build(stack, package)]
    chosen = [
        pair for stack, p in on_gpu for pair in additions_for(stack, [Version(p.version)], plan.cuda, plan.platform)
    ]
    fit = Fit(machines, Leniency.JIT)
    parsed = ParsedProfile(profile, (), tuple(Wish(stack) for stack, _ in on_gpu), ())
    pins = tuple(gpu_pins(parsed, fit, (), packages, plan.cuda)) if fit.capabilities and fit.driver_cuda else ()
    return replace(plan, pins=pins, setup=setup_of(chosen, profile))


def _dependencies_first(packages: Sequence[Package]) -> tuple[Package, ...]:
    """The order in which post-link scripts run. Circles, as of python and pip, are cut anywhere."""
    waiting = {package.name: package for package in packages}
    ordered: list[Package] = []
    while waiting:
        path = [waiting.pop(next(iter(waiting)))]
        while path:
            if name := next((name for name in map(spec_name, path[-1].depends) if name in waiting), None):
                path.append(waiting.pop(name))
            else:
                ordered.append(path.pop())
    return tuple(ordered)


def _judged(plan: Plan) -> Iterator[tuple[Stack, Package]]:
    """As in planning: every framework, and a library that was asked for or that is always used."""
    asked = set(map(spec_name, plan.specs))
    for stack in stacks().values():
        always = stack.always_used if stack.role == "library" else not stack.only_when_asked
        names = (stack.package, *stack.names) if stack.role == "library" else (stack.package,)
        package = next(filter(None, map(plan.package, names)), None)
        if package and (always or asked.intersection(stack.conda_names)):
            yield stack, package


def _libraries(plan: Plan) -> list[Stack]:
    return [stack for stack, _ in _judged(plan) if stack.role == "library"]


def _obstacles(plan: Plan, fit: Fit) -> Iterator[Obstacle]:
    builds = [(s, p, cuda_in_build_string(p.build) or plan.cuda) for s, p in _judged(plan) if is_cuda_build(s, p)]
    from_wheels = list(_wheel_builds(plan))
    for cuda in filter(None, (plan.cuda, *(cuda for _, _, cuda in from_wheels))):
        if obstacle := toolkit_obstacle(fit, cuda):
            yield replace(obstacle, fact=f"It has CUDA {cuda}. {obstacle.fact}")
    for stack, package, built_for in (*builds, *from_wheels):
        yield from _kernel_obstacles(stack, package, built_for, fit)
    for package in plan.packages:
        yield from _system_obstacles(package, fit.machines[0])


def _wheel_builds(plan: Plan) -> Iterator[tuple[Stack, Package, Version]]:
    """The frameworks among the PyPI packages, each with the CUDA that its tag or NVIDIA's wheels beside it name."""
    pairs = ((f.name, f.version) if (f := PypiFile.parse(line)) else line.partition("==")[::2] for line in plan.pypi)
    versions = {canonicalize_name(name): version for name, version in pairs if version[:1].isdigit()}
    runtimes = (Version(version).major_minor for name, version in versions.items() if _RUNTIME_WHEEL.fullmatch(name))
    brought = next(runtimes, plan.cuda)
    for known in wheels().values():
        for name in (name for name in versions if re.fullmatch(known.names, name)):
            tag = versions[name].partition("+")[2]
            cuda = cuda_in_build_string(tag) if tag else brought
            if cuda and (not known.cpu_by_default or "cuda" in name + tag):
                yield known.stack, Package(name, versions[name], "pypi"), cuda


def _kernel_obstacles(stack: Stack, package: Package, built_for: Version | None, fit: Fit) -> Iterator[Obstacle]:
    version = Version(package.version)
    for gpu, capability in gpus_of(fit.machines):
        if stack.role == "library":
            row = kernels_of(stack, version, built_for)
            found = row_reach(row, capability, trust_doubtful=True) if row else Reach.NATIVE
        else:
            found = build_reach(stack, version, built_for, capability) if built_for else Reach.NATIVE
        if not fit.accepts(found):
            remedy = "pass --allow-jit to try its PTX" if found == Reach.JIT else ""
            yield Obstacle("gpu-arch-unsupported", f"{package} has no machine code for {gpu}.", remedy)
    if stack.role == "framework" and built_for and not fit.takes_build(stack, version, built_for):
        driver = fit.machines[0].driver_text
        yield Obstacle("ptx-too-new", f"{package} has only PTX for the GPU, of a CUDA too new for {driver}.")


def _system_obstacles(package: Package, machine: Machine) -> Iterator[Obstacle]:
    offered = {
        "__glibc": ("glibc-too-old", "glibc", machine.glibc),
        "__cuda": ("driver-too-old", "a driver for CUDA", machine.driver_cuda),
    }
    for spec in (parse_spec(text) for text in (*package.depends, *package.constrains) if spec_name(text) in offered):
        cause, what, version = offered[spec.name]
        if version and spec.version and not version_matches(spec.version, str(version)):
            yield Obstacle(cause, f"{package} needs {what} {spec.version}; the machine has {what} {version}.")
