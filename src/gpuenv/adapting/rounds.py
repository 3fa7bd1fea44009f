"""Settling the two lists in turns: the pip lines may move conda's packages or a framework, and are resolved again."""

from __future__ import annotations

import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from gpuenv.adapting.bench import Bench
from gpuenv.adapting.core import Core
from gpuenv.adapting.era import conda_floors, keep_numpy, keep_pkg_resources
from gpuenv.adapting.pip_conda import CondaSide
from gpuenv.adapting.pip_pins import PipPins, UnresolvedError
from gpuenv.adapting.pip_python import suit_python_to_pins
from gpuenv.adapting.pip_sources import Sources
from gpuenv.adapting.pip_trial import added_by
from gpuenv.adapting.rest import Rest
from gpuenv.adapting.shared import yield_to_conda
from gpuenv.adapting.wheels import (
    drop_wheel_parts,
    keep_on_cpu,
    replace_wheel_files,
    settle_wheels,
)
from gpuenv.engine.pypi_resolving import Resolver
from gpuenv.model.finding import Finding, GpuenvError, RefusalError
from gpuenv.model.plan import Package, Plan
from gpuenv.model.version import Version
from gpuenv.planning.pip_needs import parse_need
from gpuenv.profiles.pip_syntax import option_of
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.support.wording import listed

_ROUNDS = 6


class UnnamedFrameworkError(RefusalError):
    def __init__(self, found: Finding, unnamed: list[Stack]) -> None:
        super().__init__(found.cause, found.message, found.fix, found.evidence)
        self.stacks = unnamed


@dataclass
class Settled:
    plan: Plan
    # The projects that the pip lines install.
    from_pypi: Collection[str] = ()
    # Whether those lines were left in conflict.
    unresolved: bool = False
    # The versions that conda's packages must move to first, by name.
    bounds: dict[str, str] = field(default_factory=dict)


def settle_both(bench: Bench, plan: Plan, pythons: tuple[Version, ...]) -> Settled:
    with tempfile.TemporaryDirectory() as scratch:
        return _take_turns(bench, plan, pythons, Resolver(bench.engine, bench.platform, Version("0"), scratch))


def _take_turns(bench: Bench, plan: Plan, pythons: tuple[Version, ...], resolver: Resolver) -> Settled:
    bounds: dict[str, str] = {}
    immovable: set[str] = set()
    for _ in range(_ROUNDS):
        footing = _footing(bench)
        if python := plan.package("python"):
            replace_wheel_files(bench, Version(python.version))
        floors = dict(conda_floors(bench, plan)).items()
        more = {name: floor for name, floor in floors if name not in immovable and floor not in bounds.get(name, "")}
        if not more and footing == _footing(bench):
            settled = _pip_settled(bench, plan, pythons, resolver, immovable)
            if not (more := settled.bounds) and footing == _footing(bench):
                return settled
        immovable |= _ruled_out(bench, plan, more)
        more = {name: bound for name, bound in more.items() if name not in immovable}
        if not more and footing == _footing(bench):
            continue
        settle_wheels(bench)
        undo = bench.draft.checkpoint()
        wider = bounds | {name: ",".join(filter(None, (bounds.get(name), bound))) for name, bound in more.items()}
        try:
            plan, bounds = conda_settled(bench, wider), wider
        except RefusalError:
            if not more:
                raise
            undo()
            immovable |= more.keys()
    _warn_unchecked(
        bench, f"conda's {listed([*bounds, *sorted(immovable)]) or 'packages'} may not suit the pip packages"
    )
    return Settled(plan)


def _ruled_out(bench: Bench, plan: Plan, bounds: dict[str, str]) -> set[str]:
    """One bound that cannot be met would take the others down with it, after many solves."""
    specs = {name: f"{name} {bound}" for name, bound in bounds.items()}
    caps = [f"{need.name} {need.conda_version}" for need in added_by(bench, plan) if need.name in bounds]
    if not specs or bench.core_allows(plan, [*specs.values(), *caps]):
        return set()
    return {name for name, spec in specs.items() if not bench.core_allows(plan, [spec, *caps])}


def _footing(bench: Bench) -> object:
    """What the pip lines are resolved against. More is mended in a file that has to change anyway."""
    frameworks = [(wish.limits, wish.cuda) for wish in bench.parsed.gpu_wheels]
    return frameworks, bench.parsed.pythons, len(bench.standing), bench.draft.changed


def conda_settled(bench: Bench, bounds: dict[str, str]) -> Plan:
    core = Core(bench)
    before = {line: line.text for line in core.frameworks}
    core_plan = core.settle()
    for stack in stacks().values():
        if any(line.text != before.get(line, line.text) for line in bench.conda(stack.package)):
            drop_wheel_parts(bench, stack)
    keep_numpy(bench, core_plan)
    for name, bound in bounds.items():
        bench.bind(name, bound, "other packages need it")
    solution = Rest(bench, core_plan, [line for line in bench.standing if line not in core.lines], bounds).settle()
    keep_pkg_resources(bench, core_plan, solution)
    try:
        plan = bench.plan(bench.without_pip_pins(bench.standing))
    except RefusalError as error:
        unnamed = _unnamed_frameworks(bench, solution)
        raise UnnamedFrameworkError(error.finding, unnamed) if unnamed else error from None
    yield_to_conda(bench, plan)
    return bench.plan(bench.draft.profile)


def _unnamed_frameworks(bench: Bench, solution: tuple[Package, ...]) -> list[Stack]:
    installed = {package.name for package in solution if not bench.conda(package.name)}
    return [s for s in stacks().values() if s.role == "framework" and s.package in installed and not s.only_when_asked]


def _pip_settled(
    bench: Bench, plan: Plan, pythons: tuple[Version, ...], resolver: Resolver, immovable: set[str]
) -> Settled:
    entries = [entry for entry in plan.profile.pip if option_of(entry.text)[0] in ("", "-e")]
    if not entries or not (package := plan.package("python")):
        return Settled(plan)
    python = Version(package.version)
    if python.major_minor not in pythons:
        keep_on_cpu(bench)
    opaque = [entry.text for entry in entries if not (need := parse_need(entry)) or need.direct]
    sources = Sources(replace(resolver, python=python), pythons)
    pins = PipPins(bench, plan, sources, CondaSide(plan, immovable))
    footing = _footing(bench)
    try:
        bounds = {} if suit_python_to_pins(bench, sources) else pins.settle()
    except GpuenvError as error:
        _warn_unchecked(bench, f"the pip lines were not resolved: {error}", error.finding.evidence)
        return Settled(plan, unresolved=isinstance(error, UnresolvedError))
    if bounds or footing != _footing(bench):
        return Settled(plan, bounds=bounds)
    if guessed := sorted(need.name for line, need in bench.pip().items() if line.guessed):
        _warn_unchecked(bench, f"taken from PyPI for having the same name and version as in conda: {listed(guessed)}")
    if kept := [*pins.unchecked, *opaque]:
        _warn_unchecked(
            bench, f"not checked, since they are compiled from source or come from elsewhere: {listed(kept)}"
        )
    return Settled(plan, pins.brought.keys())


def _warn_unchecked(bench: Bench, message: str, evidence: tuple[str, ...] = ()) -> None:
    bench.draft.warnings.append(
        Finding("pip-unchecked", message, "`gpuenv create` shows whether they install.", evidence)
    )
