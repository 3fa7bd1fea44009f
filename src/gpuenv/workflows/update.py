"""Changing an environment: plan again within its pins, and install the difference."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gpuenv.engine.channels import ChannelOptions
from gpuenv.engine.engine import Engine
from gpuenv.environment.conda_meta import installed_packages, own_pins, requested_specs
from gpuenv.environment.installation import Change
from gpuenv.environment.record import Record, read_record
from gpuenv.environment.transaction import changing
from gpuenv.model.finding import InputError, RefusalError
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile, Requirement
from gpuenv.model.version import Version
from gpuenv.planning.planner import PlanOptions, make_plan
from gpuenv.profiles.loading import with_specs
from gpuenv.support.progress import SILENT, Progress
from gpuenv.support.specs import parse_spec, spec_matches, spec_name
from gpuenv.workflows.create import Created
from gpuenv.workflows.install import install


def change(
    prefix: Path,
    specs: Sequence[str],
    channels: ChannelOptions,
    allow_jit: bool = False,
    progress: Progress = SILENT,
    approve: Callable[[Plan, Sequence[Package]], bool] = lambda plan, before: True,
) -> Created:
    """With specs, add them and move as little else as possible. With none, update everything."""
    with changing(prefix, progress) as journal, Engine(channels, progress) as engine:
        if not specs:
            engine.settings = replace(engine.settings, local_repodata_ttl="0")
        engine.start()
        record, before = _record(prefix), installed_packages(prefix)
        old = record.plan
        profile = with_specs(as_it_stands(prefix, old, before), specs)
        options = PlanOptions(
            old.allow_jit or allow_jit, False, _kept_pins(prefix, old, before), before if specs else ()
        )

        def plan_without(excluded: Sequence[Package]) -> Plan:
            progress.step("Solving")
            return _within_pins(profile, old, engine, replace(options, excluded=tuple(excluded)))

        plan = plan_without(())
        same = set(map(str, plan.packages)) == set(map(str, before)) and set(plan.specs) <= set(old.specs)
        if not approve(plan, before) or same:
            return Created(prefix, plan, changed=False)
        what = Change("install" if specs else "update", record.request, old)
        return Created(prefix, install(journal, engine, plan, what, plan_without), changed=True)


def _record(prefix: Path) -> Record:
    if record := read_record(prefix):
        return record
    fix = "change it with conda, or make it again: conda env export > env.yml, then gpuenv create env.yml."
    raise InputError("foreign-environment", f"gpuenv did not make {prefix}, and does not know its target", fix)


def as_it_stands(prefix: Path, plan: Plan, installed: Sequence[Package]) -> Profile:
    """The profile, with what was added and removed through conda since."""
    names, requested = {package.name for package in installed}, requested_specs(prefix)
    removed = {spec_name(spec) for spec in plan.specs} - names
    own = tuple(entry for entry in plan.profile.dependencies if spec_name(entry.text) not in removed)
    added = [spec for name, spec in requested.items() if spec not in plan.specs and name in names]
    needed = {spec_name(spec) for package in installed for spec in package.depends}
    planned = {package.name for package in plan.packages}
    # Other tools add packages and write no specs into the history.
    unrecorded = [Requirement(name) for name in sorted(names - needed - planned - requested.keys())]
    channels = (*plan.channels, "nodefaults")  # these and no others: a private channel must stay unmixed
    return with_specs(replace(plan.profile, dependencies=(*own, *unrecorded), channels=channels), added)


def _kept_pins(prefix: Path, plan: Plan, installed: Sequence[Package]) -> tuple[str, ...]:
    """Python keeps its minor version, as in conda: what pip installed lies in a folder named for it."""
    python = [f"python={Version(p.version).major_minor}" for p in installed if p.name == "python"]
    lines = (line.strip() for line in own_pins(prefix))
    origin = str(prefix / "conda-meta" / "pinned")
    own = [parse_spec(Requirement(line, origin)).text for line in lines if line and not line.startswith("#")]
    return (*(pin.spec for pin in plan.pins), *python, *own)


def _within_pins(profile: Profile, old: Plan, engine: Engine, options: PlanOptions) -> Plan:
    try:
        plan = make_plan(profile, old.machines, engine, options)
    except RefusalError:
        # Where it fails without the pins too, that refusal names the real cause.
        free = make_plan(profile, old.machines, engine, replace(options, constraints=(), preferred=()))
        raise _blocked_by_pins(free, options.constraints) from None
    # PyPI packages stay as they are, and with them what was set up for them.
    return replace(plan, pypi=old.pypi, setup=old.setup if old.pypi else plan.setup)


def _blocked_by_pins(free: Plan, pins: Sequence[str]) -> RefusalError:
    broken = [(pin, p) for pin in pins if (p := free.package(spec_name(pin))) and not spec_matches(pin, p)]
    facts = [f"It would take {package}, and the environment is pinned to {pin}." for pin, package in broken]
    return RefusalError(
        "unsatisfiable",
        "\n".join(["the request does not fit the environment's pins", *(facts or [f"They are {', '.join(pins)}."])]),
        "make the environment again with `gpuenv create --force` and that spec, or ask for another version.",
    )
