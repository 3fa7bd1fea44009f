"""What the planner's judge says of each installed package, and the faults that follow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gpuenv.audit.findings import status_findings
from gpuenv.audit.knowledge import optional_paths
from gpuenv.audit.remembered import gpu_libraries
from gpuenv.audit.report import Library, judged
from gpuenv.environment.conda_meta import requested_specs
from gpuenv.formats.inventory import CondaInstall, Installed
from gpuenv.model.finding import Finding
from gpuenv.model.version import Version
from gpuenv.planning.build import Build
from gpuenv.planning.judge import Judge, Kind, Obstacle
from gpuenv.planning.sources.installed import installed_builds
from gpuenv.planning.wheels.wanted import cuda_named
from gpuenv.planning.wording import cause_of, describe_gpus, fact, fix_of, remedy
from gpuenv.repair.fault import Certainty, Fault, Remedy
from gpuenv.repair.subject import Subject, described, few, shows_cuda, stack_of
from gpuenv.stacks.wheels import wheels


@dataclass(frozen=True)
class Fitness:
    subject: Subject

    @cached_property
    def asked(self) -> set[str]:
        """The conda packages that the user named, as far as the history and the dependencies tell."""
        needed = {each for needs in self.subject.needs.values() for each in needs}
        leaves = {each.name for each in self.subject.inventory.conda if each not in needed}
        return leaves | requested_specs(self.subject.prefix).keys()

    @cached_property
    def builds(self) -> dict[Installed, Build]:
        inventory, subject = self.subject.inventory, self.subject
        versions = {wheel.name: wheel.version for wheel in inventory.wheels}
        found = installed_builds(inventory.packages, versions, self.asked)
        return {(subject.conda if each.package else subject.projects)[each.name]: each for each in found}

    @cached_property
    def libraries(self) -> dict[Installed, list[Library]]:
        """The binaries with GPU code that each package needs in order to work."""
        binaries = gpu_libraries(self.subject.prefix) if self.subject.knows_gpu else {}
        found: dict[Installed, list[Library]] = {}
        for library in judged(binaries, self.subject.machines, optional_paths(binaries)):
            for owner in () if library.optional else self.subject.owners.get(library.path, [])[-1:]:
                found.setdefault(owner, []).append(library)
        return found

    def obstacles(self, package: Installed) -> list[Obstacle]:
        """PTX is slow, but it runs. And a table speaks of the makers' builds, so the binaries overrule it."""
        found = (
            Judge.of(self.subject.machines, allow_jit=True).obstacles(self.builds[package])
            if package in self.builds
            else ()
        )
        is_read = not isinstance(package, CondaInstall) and package in self.libraries and not self.misfits(package)
        return [each for each in found if not (is_read and each.kind in (Kind.NO_CODE, Kind.PTX_TOO_NEW))]

    def misfits(self, package: Installed) -> list[Library]:
        return [library for library in self.libraries.get(package, ()) if library.worst == "incompatible"]

    def is_for_cpu(self, package: Installed) -> bool:
        if package in self.builds:
            return bool(self.builds[package].cpu)
        return package.name.endswith("-cpu") or package.version.partition("+")[2].startswith("cpu")

    def has_cuda(self, package: Installed) -> bool:
        return not self.is_for_cpu(package) and bool(self.cuda_of(package) or shows_cuda(package) or stack_of(package))

    def fits(self, package: Installed) -> bool:
        return not self.obstacles(package)

    def uses_gpu(self, package: Installed) -> bool:
        return self.has_cuda(package) and self.fits(package)

    def cuda_of(self, package: Installed) -> Version | None:
        build = self.builds.get(package)
        return (build.cuda if build else None) or cuda_named(f"{package.name} {package.version}")

    def finds_its_cuda(self, package: Installed) -> bool:
        return bool((cuda := self.cuda_of(package)) and self.subject.has_toolkit(cuda))


def unfit_builds(fitness: Fitness, explained: set[Installed]) -> Iterator[Fault]:
    subject = fitness.subject
    if subject.platform.startswith("osx"):
        return
    examined = [each for each in subject.inventory.installed if each not in explained]
    for package in examined:
        if package in fitness.builds and fitness.is_for_cpu(package) and not _is_meant_for_cpu(fitness, package):
            yield _cpu_build(fitness, package)
    unfit = [each for each in examined if not fitness.is_for_cpu(each) and _cannot_run(fitness, each)]
    yield from (_unfit(fitness, group) for group in _by_root_cause(fitness, unfit))


def _by_root_cause(fitness: Fitness, unfit: list[Installed]) -> list[list[Installed]]:
    """conda's packages share one CUDA. A framework's wheel brings its own, and its extensions follow it."""
    groups: dict[str, list[Installed]] = {}
    leaders = {each for each in unfit if each in fitness.builds}
    for package in unfit:
        if isinstance(package, CondaInstall):
            groups.setdefault("", []).append(package)
        elif package in leaders and (stack := stack_of(package)):
            groups.setdefault(stack.name, [package])
        elif leaders.isdisjoint(fitness.subject.with_needs([package])):
            groups[package.name] = [package]
    return list(groups.values())


def _cannot_run(fitness: Fitness, package: Installed) -> bool:
    """A mere dependency's GPU code may never be used, nor may that of a part of CUDA."""
    if any(
        each.kind != Kind.GLIBC_TOO_OLD or package in fitness.subject.gpu_packages
        for each in fitness.obstacles(package)
    ):
        return True
    is_used = stack_of(package) or package.name in fitness.asked
    if not isinstance(package, CondaInstall):
        is_used = package not in fitness.subject.cuda_wheels
    # Some wheels ship a library for each CUDA release or GPU, and load the one that fits.
    return bool(
        is_used and (misfits := fitness.misfits(package)) and 2 * len(misfits) > len(fitness.libraries[package])
    )


def _is_meant_for_cpu(fitness: Fitness, package: Installed) -> bool:
    """Beside a framework that has the GPU, a CPU build that was asked for by name, or only came along, is no slip."""
    subject, stack = fitness.subject, stack_of(package)
    if stack is None:
        return True
    if stack.only_when_asked and not isinstance(package, CondaInstall) and subject.needed_by(package):
        return True
    others = (each for name, members in subject.frameworks.items() if name != stack.name for each in members)
    if not any(each in fitness.builds and fitness.has_cuda(each) for each in others):
        return False
    known = wheels().get(stack.name)
    by_name = (known and re.fullmatch(known.cpu_names, package.name)) or subject.conda.keys() & {*stack.cpu_names}
    members = subject.frameworks.get(stack.name, [])
    return bool(by_name) or any(user not in members for each in members for user in subject.needed_by(each))


def _cpu_build(fitness: Fitness, package: Installed) -> Fault:
    remedies = [Remedy("takes the closest CUDA build", replace=(package,))]
    message = f"{described(package)} was built without CUDA"
    by_hand = "take a CUDA build from a channel or an index that has one."
    return Fault("cpu-build", message, (package,), remedies, by_hand=by_hand, depends_on_machine=True)


def _unfit(fitness: Fitness, packages: list[Installed]) -> Fault:
    machines = fitness.subject.machines
    leaders = [each for each in packages if (stack := stack_of(each)) and stack.role == "framework"] or packages
    if obstacle := next((each for package in (*leaders, *packages) for each in fitness.obstacles(package)), None):
        why = Finding(cause_of(obstacle), fact(obstacle), remedy(obstacle).removesuffix(" (--driver names it)"))
    else:
        found = next(status_findings([each for package in packages for each in fitness.misfits(package)], machines))
        why = replace(found, message=f"{found.message[0].upper()}{found.message[1:]}.", fix="")
    return Fault(
        why.cause,
        f"{few(leaders)} cannot run on {describe_gpus(machines)}\n{why.message}",
        tuple(packages),
        [Remedy("takes the closest build that can", replace=tuple(packages))],
        why.evidence,
        Certainty.FORESEEN,
        by_hand=fix_of(why.fix, "make a new environment, which may need another Python"),
        depends_on_machine=True,
    )
