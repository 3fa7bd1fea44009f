"""Carrying out a repair through an environment's journal."""

from __future__ import annotations

from dataclasses import replace

from gpuenv.engine.engine import Engine
from gpuenv.engine.pypi import place_wheel_files
from gpuenv.environment.additions import run_steps
from gpuenv.environment.installation import Change
from gpuenv.environment.journal import Journal
from gpuenv.environment.ownership import distribution_paths
from gpuenv.environment.record import read_record
from gpuenv.model.plan import Plan
from gpuenv.model.setup import Setup
from gpuenv.repair.fault import Fault, NoRemedyError
from gpuenv.repair.mending import Mending, missing_hooks, restored
from gpuenv.repair.replanning import mended_plan
from gpuenv.repair.restoring import restore, set_aside
from gpuenv.repair.subject import Subject
from gpuenv.repair.wheel_index import WheelIndex
from gpuenv.workflows.install import install


class UnobtainableError(NoRemedyError):
    """No sound copy can be had of the files that this fault's remedy is to write again."""

    def __init__(self, fault: Fault, reason: str) -> None:
        super().__init__(reason)
        self.fault = fault


def apply_mending(journal: Journal, engine: Engine, subject: Subject, mending: Mending) -> None:
    journal.command = "fix"
    index, plan = WheelIndex(subject, engine), mended_plan(subject, mending)
    for path, text in (edit for _, remedy in mending.taken for edit in remedy.edits):
        set_aside(journal, path)
        journal.remove([path]) if text is None else journal.write(path, text)
    _remove_wheels(journal, subject, mending)
    # Installing may need the environment's Python, so that is made whole first.
    _restore(journal, index, mending)
    if plan.packages != subject.inventory.packages or mending.wheels.gone or mending.wheels.arriving:
        _install(journal, index, plan, mending)
        _restore(journal, index, mending)  # a package that left may have taken files that they shared
    for setup in filter(None, (remedy.setup for _, remedy in mending.taken)):
        _set_up(journal, engine, subject, replace(plan, setup=setup))


def _remove_wheels(journal: Journal, subject: Subject, mending: Mending) -> None:
    """A file that a staying package also lists stays."""
    gone = set(mending.wheels.gone)
    paths = (path for wheel in gone for path in distribution_paths(wheel))
    journal.remove([path for path in paths if gone.issuperset(subject.owners.get(path, ()))])


def _restore(journal: Journal, index: WheelIndex, mending: Mending) -> None:
    packages = restored(mending)
    for fault, remedy in mending.taken:
        for package in (each for each in remedy.restore if each in packages):
            try:
                restore(journal, index, package, was_overwritten=bool(remedy.remove))
            except NoRemedyError as error:
                raise UnobtainableError(fault, str(error)) from None


def _install(journal: Journal, index: WheelIndex, plan: Plan, mending: Mending) -> None:
    lines = [f"{name}==={version}" for name, version in mending.wheels.arriving.items()]
    change = Change("fix", reinstall=(*index.options, *lines) if lines else ())
    if record := read_record(journal.prefix):
        # The wheels are named one by one, so that the plan's own lines are not resolved again.
        previous = replace(record.plan, pypi=plan.pypi, wheels=plan.wheels)
        change = replace(change, request=record.request, previous=previous)
    install(journal, index.engine, plan, change)


def _set_up(journal: Journal, engine: Engine, subject: Subject, plan: Plan) -> None:
    setup: Setup = plan.setup
    staging = journal.scratch()
    for wheel in setup.wheel_files:
        if files := {source: path for source, path in wheel.files.items() if not (journal.prefix / path).exists()}:
            place_wheel_files(engine, replace(wheel, files=files), subject.platform, staging)
    journal.exchange((), staging, lambda path: not (journal.prefix / path).exists())
    journal.write_all(missing_hooks(subject, setup))
    run_steps(journal, plan)
