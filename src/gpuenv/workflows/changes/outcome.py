"""What a new plan does to the environment, and whether that is what the command asked for."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from gpuenv.environment.unwanted import unwanted_distributions
from gpuenv.model.finding import Finding, InputError, RefusalError
from gpuenv.model.plan import Package, Plan
from gpuenv.planning.projects import by_project, project_of
from gpuenv.planning.sources.installed import installed_builds
from gpuenv.stacks.definitions import stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.specs import spec_name
from gpuenv.support.wording import listed
from gpuenv.workflows.changes.asking import pip_name, whole_profile
from gpuenv.workflows.changes.request import Revision
from gpuenv.workflows.changes.standing import Standing


@dataclass(frozen=True)
class Move:
    """Of one package. A side is None where it is not installed."""

    name: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Outcome:
    standing: Standing
    revision: Revision
    plan: Plan

    @property
    def wheels_after(self) -> dict[str, str]:
        standing, plan = self.standing, self.plan
        gone = unwanted_distributions(standing.inventory, standing.plan, plan) | self.wheels_to_remove
        gone |= by_project(set(plan.packages) - set(standing.conda.values())).keys()
        staying = {name: each.version for name, each in standing.wheels.items() if name not in gone}
        return staying | {wheel.name: wheel.version for wheel in plan.wheels}

    @property
    def wheels_to_remove(self) -> set[str]:
        return {name for name in self.revision.leaving if name in self.standing.wheels and not self._needing(name)}

    def moves(self) -> list[Move]:
        old = _described(self.standing.inventory.packages, {n: w.version for n, w in self.standing.wheels.items()})
        new = _described(self.plan.packages, self.wheels_after)
        return [
            Move(name, old.get(name), new.get(name)) for name in sorted({*old, *new}) if old.get(name) != new.get(name)
        ]

    def require_as_asked(self) -> None:
        self._require_cuda_kept()
        for entry in (*self.revision.new_conda, *self.revision.new_pip) if self.revision.asked.adapt else ():
            for change in (each for each in self.plan.changes if each.before == entry.text):
                fix = f"ask for {change.after}." if change.after else "leave it out."
                raise RefusalError("unsatisfiable", f"{entry.text} does not fit: {change.reason}", fix)
        if whole_profile(self.revision.asked) == whole_profile(self.standing.asked):
            for stays in self._staying():
                raise InputError(stays.cause, stays.message, stays.fix)

    def notes(self) -> Iterator[Finding]:
        """Why a package that was named neither goes nor moves."""
        yield from self._staying()
        named, moved = self.revision.rising_conda | self.revision.rising_pip, {move.name for move in self.moves()}
        profile = whole_profile(self.revision.asked)
        entries = [*((spec_name(e.text), e) for e in profile.dependencies), *((pip_name(e), e) for e in profile.pip)]
        for name, entry in entries if not self.revision.rising_conda >= self.standing.conda.keys() else ():
            if name in named - moved and any(sign in entry.text for sign in "=<"):
                fix = f"give other bounds with `gpuenv install {self._place} SPEC`."
                yield Finding("package-held", f"{name} is the newest that `{entry.text}` allows", fix)

    @property
    def _place(self) -> str:
        return shlex.quote(str(self.standing.prefix))

    def _staying(self) -> Iterator[Finding]:
        for name in sorted(self.revision.leaving):
            if needing := self._needing(name):
                fix = f"uninstall them together: `gpuenv uninstall {self._place} {' '.join([name, *needing])}`."
                yield Finding("package-held", f"{name} stays, since it is needed by {listed(needing)}", fix)
            elif self.plan.package(name):
                fix = "uninstall the framework that it was added for, or leave it."
                yield Finding("package-held", f"{name} stays, since gpuenv adds it for another package", fix)

    def _needing(self, name: str) -> list[str]:
        conda = (p.name for p in self.plan.packages if self.plan.package(name) and name in map(spec_name, p.depends))
        project, needs = project_of(name), self.standing.wheel_needs(self.revision.leaving)
        gone = unwanted_distributions(self.standing.inventory, self.standing.plan, self.plan)
        pip = (
            wheel.name for wheel, need in needs if canonicalize_name(need.name) == project and wheel.name not in gone
        )
        return sorted({*conda, *pip})

    def _require_cuda_kept(self) -> None:
        versions = {name: each.version for name, each in self.standing.wheels.items()}
        before = installed_builds(self.standing.inventory.packages, versions)
        on_gpu = {_family(build.name): build for build in before if build.cuda and not build.cpu}
        on_cpu = {str(build) for build in before if build.cpu}
        for build in installed_builds(self.plan.packages, self.wheels_after):
            if build.cpu and str(build) not in on_cpu and (old := on_gpu.get(_family(build.name))):
                message = f"the CPU build {build} would take the place of the CUDA build {old}"
                fix = f"to do without the GPU, first run `gpuenv uninstall {self._place} {old.name}`."
                raise RefusalError("cpu-build", message, fix)


def _described(packages: Sequence[Package], wheels: Mapping[str, str]) -> dict[str, str]:
    return {
        **{n: f"{version} (PyPI)" for n, version in wheels.items()},
        **{p.name: f"{p.version} {p.build}" for p in packages},
    }


def _family(name: str) -> str:
    """The stack that a package of either kind belongs to, or else its own name."""
    on_conda = (stack.name for stack in stacks().values() if name == stack.package)
    on_pypi = (known.name for known in wheels().values() if re.fullmatch(f"{known.names}|{known.cpu_names}", name))
    return next(on_conda, None) or next(on_pypi, name)
