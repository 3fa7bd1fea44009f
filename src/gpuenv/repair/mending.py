"""From faults to one change: for each, the first of its remedies that can be had together with those before."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gpuenv.engine.engine import Engine
from gpuenv.formats.inventory import CondaInstall, Installed
from gpuenv.hooks.files import hook_files
from gpuenv.model.finding import GpuenvError
from gpuenv.model.setup import Setup
from gpuenv.repair.conda_changes import CondaChange, CondaChanger
from gpuenv.repair.fault import Fault, NoRemedyError, Remedy
from gpuenv.repair.fitness import Fitness
from gpuenv.repair.subject import Subject
from gpuenv.repair.wheel_changes import WheelChange, WheelChanger
from gpuenv.repair.wheel_index import WheelIndex


@dataclass(frozen=True)
class Action:
    # install, replace, remove, restore, write or set-aside.
    action: str
    # A package's name, or the path of a file that no package owns.
    package: str
    reason: str
    # The versions before and after, where there are any.
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Mending:
    conda: CondaChange
    wheels: WheelChange
    taken: tuple[tuple[Fault, Remedy], ...] = ()
    actions: tuple[Action, ...] = ()
    # Each with the reason why no remedy can be had.
    left: tuple[tuple[Fault, str], ...] = ()


def plan_mending(subject: Subject, faults: Sequence[Fault], engine: Engine) -> Mending:
    fitness = Fitness(subject)
    changers = CondaChanger(fitness, engine), WheelChanger(fitness, WheelIndex(subject, engine))
    mending = Mending(CondaChange(subject.inventory.packages), WheelChange())
    for fault in faults:
        reasons = []
        for remedy in fault.remedies:
            try:
                mending = _with(subject, mending, fault, remedy, *changers)
                break
            except NoRemedyError as error:
                reasons.append(str(error))
            except GpuenvError as error:
                if error.finding.cause != "channel-unreachable":
                    raise
                reasons.append(f"{error}\n{error.finding.fix}")
        else:
            mending = replace(mending, left=(*mending.left, (fault, next(iter(reasons), ""))))
    return mending


def _with(
    subject: Subject, old: Mending, fault: Fault, remedy: Remedy, conda: CondaChanger, wheels: WheelChanger
) -> Mending:
    if needs_target(subject, fault, remedy):
        raise NoRemedyError("there is no GPU here to choose a build for")
    new = replace(
        old,
        conda=conda.after(old.conda, remedy, fault.depends_on_machine),
        wheels=wheels.after(old.wheels, remedy, fault.depends_on_machine),
        taken=(*old.taken, (fault, remedy)),
    )
    reason = fault.message.partition("\n")[0]
    known = {(each.action, each.package): each.reason for each in old.actions}
    actions = (Action(*row[:2], known.get(row[:2], reason), *row[2:]) for row in _rows(subject, new))
    return replace(new, actions=tuple(actions))


def needs_target(subject: Subject, fault: Fault, remedy: Remedy) -> bool:
    return fault.depends_on_machine and bool(remedy.replace) and not subject.knows_gpu


def _rows(subject: Subject, mending: Mending) -> Iterator[tuple[str, str, str, str]]:
    yield from _differences(
        {each.name: f"{each.version} {each.build}" for each in subject.inventory.packages},
        {each.name: f"{each.version} {each.build}" for each in mending.conda.packages},
    )
    arriving = mending.wheels.arriving
    for wheel in subject.inventory.wheels:
        if wheel.name in arriving:
            yield "replace", wheel.name, wheel.version, arriving[wheel.name]
        elif wheel in mending.wheels.gone:
            yield "remove", wheel.name, wheel.version, ""
    there = {wheel.name for wheel in subject.inventory.wheels}
    yield from (("install", name, "", version) for name, version in arriving.items() if name not in there)
    yield from (("restore", each.name, each.version, each.version) for each in restored(mending))
    for _, remedy in mending.taken:
        yield from (("set-aside" if text is None else "write", path, "", "") for path, text in remedy.edits)
        yield from (("write", path, "", "") for path in (_setup_paths(subject, remedy.setup) if remedy.setup else ()))


def _differences(old: dict[str, str], new: dict[str, str]) -> Iterator[tuple[str, str, str, str]]:
    for name in sorted({*old, *new}):
        if (before := old.get(name, "")) != (after := new.get(name, "")):
            yield "replace" if before and after else "install" if after else "remove", name, before, after


def restored(mending: Mending) -> list[Installed]:
    """Not those that another remedy replaces."""
    staying = set(map(str, mending.conda.packages))
    wanted = dict.fromkeys(each for _, remedy in mending.taken for each in remedy.restore)
    return [
        each
        for each in wanted
        if (
            str(each.package) in staying
            if isinstance(each, CondaInstall)
            else each not in mending.wheels.gone and each.name not in mending.wheels.arriving
        )
    ]


def rewritten(subject: Subject, mending: Mending) -> list[Installed]:
    """The packages that are restored, replaced or removed."""
    staying, wheels = set(map(str, mending.conda.packages)), mending.wheels
    return [
        *restored(mending),
        *(each for each in subject.inventory.conda if str(each.package) not in staying),
        *(each for each in subject.inventory.wheels if each in wheels.gone or each.name in wheels.arriving),
    ]


def missing_hooks(subject: Subject, setup: Setup) -> dict[str, str]:
    """Text by path. Only an environment of gpuenv's has hooks that set no variable."""
    folder = subject.inventory.site_packages
    site_packages = folder.relative_to(subject.prefix).as_posix() if folder else None
    hooks = hook_files(setup.variables, subject.platform, site_packages) if setup.variables or subject.plan else {}
    return {path: text for path, text in hooks.items() if not os.path.lexists(subject.prefix / path)}


def _setup_paths(subject: Subject, setup: Setup) -> list[str]:
    from_wheels = (path for wheel in setup.wheel_files for path in wheel.files.values())
    return [*missing_hooks(subject, setup), *(path for path in from_wheels if not (subject.prefix / path).exists())]
