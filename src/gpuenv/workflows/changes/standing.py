"""An environment as it stands, with what conda and pip did to it since gpuenv last changed it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement as Pep508

from gpuenv.environment.completeness import unmet_lines
from gpuenv.environment.conda_meta import requested_specs
from gpuenv.environment.record import Record, read_record
from gpuenv.environment.unwanted import brought_by
from gpuenv.formats.inventory import Distribution, Inventory, read_inventory
from gpuenv.model.asked import Asked
from gpuenv.model.finding import InputError
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Profile, Requirement
from gpuenv.planning.pip_needs import PipNeed
from gpuenv.planning.projects import by_project
from gpuenv.profiles.loading import with_specs
from gpuenv.repair.subject import Subject
from gpuenv.support.specs import spec_name
from gpuenv.workflows.changes.asking import adding, without


@dataclass(frozen=True)
class Standing:
    record: Record
    inventory: Inventory

    @classmethod
    def of(cls, prefix: Path) -> Standing:
        if record := read_record(prefix):
            return cls(record, read_inventory(prefix))
        fix = "change it with conda, or make it again: conda env export > env.yml, then gpuenv create env.yml."
        raise InputError("foreign-environment", f"gpuenv did not make {prefix}, and does not know its target", fix)

    @property
    def prefix(self) -> Path:
        return self.inventory.prefix

    @property
    def plan(self) -> Plan:
        return self.record.plan

    @cached_property
    def conda(self) -> dict[str, Package]:
        return {package.name: package for package in self.inventory.packages}

    @cached_property
    def wheels(self) -> dict[str, Distribution]:
        return {each.name: each for each in self.inventory.wheels}

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of the PyPI packages."""
        return {name: each.version for name, each in self.wheels.items()}

    @cached_property
    def from_conda(self) -> dict[str, str]:
        """PyPI's name -> conda's, for the projects that conda supplies."""
        owned = {each.name: each.conda_owner for each in self.inventory.distributions if each.conda_owner}
        return {**{name: package.name for name, package in by_project(self.conda.values()).items()}, **owned}

    @cached_property
    def asked(self) -> Asked:
        """What another tool removed stays away, and what conda added counts as added by hand."""
        added, removed = _changed_by_conda(self.prefix, self.plan, self.inventory.packages)
        absent = [need.name for need in self.unmet_lines if need.name not in self.wheels]
        return adding(without(recorded_asked(self.record), removed, absent), list(map(Requirement, added)))

    @cached_property
    def unmet_lines(self) -> list[PipNeed]:
        return unmet_lines(self.prefix, self.plan)

    @cached_property
    def installed_by_pip(self) -> set[str]:
        """The PyPI packages that no line of the plan's brought."""
        return self.wheels.keys() - brought_by(self.inventory, self.plan)

    def wheel_needs(self, leaving: Collection[str] = ()) -> Iterator[tuple[Distribution, Pep508]]:
        """What each PyPI package that stays requires, apart from its extras."""
        subject = Subject(self.inventory, self.plan.machines)
        for wheel in (each for each in self.wheels.values() if each.name not in leaving):
            yield from ((wheel, need) for need in subject.requirements(wheel))


def recorded_asked(record: Record) -> Asked:
    """A record of the first release holds only the plan. There, an entry with no origin was added by hand."""
    if record.asked:
        return record.asked
    profile = record.plan.profile
    files = [Path(entry.origin.rpartition(":")[0]).name for entry in profile.dependencies if entry.origin]
    if not files:
        return Asked(profile)
    by_hand = tuple(entry for entry in profile.dependencies if not entry.origin)
    listed = replace(profile, dependencies=tuple(entry for entry in profile.dependencies if entry.origin))
    paths = (profile.folder / name for name in reversed(files) if profile.folder)
    source = next((str(path) for path in paths if path.is_file()), None)
    is_tuned = any(need.startswith("__archspec") for package in record.plan.packages for need in package.depends)
    pypi = any(not entry.origin for entry in profile.pip)
    return Asked(listed, source, pypi=pypi, added_conda=by_hand, on_host=is_tuned)


def as_it_stands(prefix: Path, plan: Plan, installed: Sequence[Package]) -> Profile:
    """The plan's profile, with what was added and removed through conda since."""
    added, removed = _changed_by_conda(prefix, plan, installed)
    own = tuple(entry for entry in plan.profile.dependencies if spec_name(entry.text) not in removed)
    return with_specs(replace(plan.profile, dependencies=own, channels=own_channels(plan)), added)


def own_channels(plan: Plan) -> tuple[str, ...]:
    """These and no others: a private channel must stay unmixed."""
    return (*plan.channels, "nodefaults")


def _changed_by_conda(prefix: Path, plan: Plan, installed: Sequence[Package]) -> tuple[list[str], set[str]]:
    """The specs that were added, and the names that were removed."""
    names, requested = {package.name for package in installed}, requested_specs(prefix)
    added = [spec for name, spec in requested.items() if spec not in plan.specs and name in names]
    needed = {spec_name(spec) for package in installed for spec in package.depends}
    planned = {package.name for package in plan.packages}
    # Other tools add packages and write no specs into the history.
    unrecorded = sorted(names - needed - planned - requested.keys())
    return [*unrecorded, *added], set(map(spec_name, plan.specs)) - names
