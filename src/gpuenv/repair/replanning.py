"""The plan that an environment has once it is mended."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from packaging.requirements import InvalidRequirement
from packaging.requirements import Requirement as PipRequirement
from packaging.utils import canonicalize_name

from gpuenv.environment.conda_meta import requested_specs
from gpuenv.model.plan import Package, Plan, Wheel
from gpuenv.model.profile import Profile, Requirement
from gpuenv.planning.sources.marks import installed_toolkit
from gpuenv.repair.mending import Mending
from gpuenv.repair.subject import CUDA_PART, Subject
from gpuenv.support.specs import spec_matches, spec_name


def mended_plan(subject: Subject, mending: Mending) -> Plan:
    """Whatever asked for a build that has gone asks for its name alone, or conda would bring that build back."""
    packages = {each.name: each for each in mending.conda.packages}
    moved = {each.name for each in subject.inventory.packages if str(packages.get(each.name)) != str(each)}

    def loosened(specs: Iterable[str]) -> Iterator[str]:
        return (text for spec in specs if (text := _loosened(spec, packages) if spec_name(spec) in moved else spec))

    outdated = [spec for name, spec in requested_specs(subject.prefix).items() if name in moved]
    asked = (*loosened(outdated), *mending.conda.specs)
    if not (old := subject.plan):
        cuda = installed_toolkit(mending.conda.packages)
        return Plan(Profile(), subject.machines, cuda, mending.conda.packages, tuple(dict.fromkeys(asked)))
    entries = (replace(each, text=text) for each in old.profile.dependencies for text in loosened([each.text]))
    plan = replace(
        old,
        profile=replace(old.profile, dependencies=tuple(entries)),
        packages=mending.conda.packages,
        specs=tuple(dict.fromkeys((*loosened(old.specs), *asked))),
        pins=tuple(pin for pin in old.pins if list(loosened([pin.spec])) == [pin.spec]),
    )
    return _with_wheels(_for_machines(plan, subject, mending), mending)


def _loosened(spec: str, packages: Mapping[str, Package]) -> str | None:
    package = packages.get(spec_name(spec))
    return None if package is None else spec if spec_matches(spec, package) else package.name


def _for_machines(plan: Plan, subject: Subject, mending: Mending) -> Plan:
    if any(fault.depends_on_machine and remedy.replace for fault, remedy in mending.taken):
        plan = replace(plan, machines=subject.machines, warnings=())
    if not (chosen := mending.conda.chosen):
        return plan
    named = {spec_name(pin.spec) for pin in chosen.pins}
    pins = (*chosen.pins, *(pin for pin in plan.pins if spec_name(pin.spec) not in named))
    # What was set up for wheels is not in the planner's answer, which is about conda's packages.
    setup = plan.setup if plan.pypi and not chosen.setup.variables else chosen.setup
    return replace(plan, cuda=chosen.cuda, pins=pins, setup=setup, warnings=chosen.warnings)


def _with_wheels(plan: Plan, mending: Mending) -> Plan:
    arriving, gone = mending.wheels.arriving, {each.name for each in mending.wheels.gone}

    def still_true(line: str) -> str | None:
        try:
            need = PipRequirement(line.partition("  #")[0].partition(" --hash")[0])
        except InvalidRequirement:
            return line
        if (name := canonicalize_name(need.name)) not in arriving:
            return None if name in gone else line
        return line if not need.url and need.specifier.contains(arriving[name], True) else f"{name}=={arriving[name]}"

    lines = tuple(filter(None, map(still_true, plan.pypi)))
    own = [replace(each, text=text) for each in plan.profile.pip if (text := still_true(each.text))]
    # A wheel that takes another's place under a new name, as a CUDA build does, is asked for in its place.
    if len(own) < len(plan.profile.pip):
        new = [line for line in mending.wheels.lines if not CUDA_PART.match(line)]
        own, lines = [*own, *map(Requirement, new)], (*lines, *new)
    wheels = [each for each in plan.wheels if each.name not in gone and each.name not in arriving]
    wheels += [Wheel(name, version) for name, version in arriving.items() if plan.wheels]
    return replace(plan, profile=replace(plan.profile, pip=tuple(own)), pypi=lines, wheels=tuple(wheels))
