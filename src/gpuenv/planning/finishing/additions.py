"""What the stacks bring along: packages, limits, variables, files and steps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gpuenv.cuda.compilers import newest_gcc
from gpuenv.model.plan import Package, Pin
from gpuenv.model.profile import Profile
from gpuenv.model.setup import PREFIX, Setup, Variable
from gpuenv.model.version import Version
from gpuenv.planning.sources.marks import installed_toolkit
from gpuenv.planning.sources.records import version_of
from gpuenv.profiles.selectors import selects
from gpuenv.stacks.definitions import PREFIX_PLACEHOLDER, Addition, Stack

Chosen = Sequence[tuple[Stack, Addition]]


def additions_for(
    stack: Stack, versions: Iterable[Version | None], toolkit: Version | None, platform: str
) -> list[tuple[Stack, Addition]]:
    """Those that hold for all of the versions. None stands for a version or toolkit that is still open."""
    versions = list(versions)
    return [
        (stack, _with_compiler_limits(addition, toolkit))
        for addition in stack.additions
        if all(version in addition.versions for version in versions)
        and toolkit in addition.cuda
        and selects(addition.platform, platform)
    ]


def additions_beside(stacks: Iterable[Stack], packages: Sequence[Package], platform: str) -> Chosen:
    """For the versions and the toolkit that these packages have."""
    versions, toolkit = {package.name: version_of(package) for package in packages}, installed_toolkit(packages)
    return [pair for stack in stacks for pair in additions_for(stack, [versions.get(stack.package)], toolkit, platform)]


def _with_compiler_limits(addition: Addition, toolkit: Version | None) -> Addition:
    if not (addition.host_compilers and toolkit and (newest := newest_gcc(toolkit))):
        return addition
    before = newest.next_minor if len(newest.parts) > 1 else newest.major + 1
    limits = {f"{name}<{before}": f"nvcc refuses a GCC above {newest}" for name in addition.host_compilers}
    return replace(addition, limits={**addition.limits, **limits})


def added_packages(chosen: Chosen) -> list[Pin]:
    return list(dict.fromkeys(Pin(*pair) for _, addition in chosen for pair in addition.packages.items()))


def added_limits(chosen: Chosen) -> list[Pin]:
    return list(dict.fromkeys(Pin(*pair) for _, addition in chosen for pair in addition.limits.items()))


def setup_of(chosen: Chosen, profile: Profile) -> Setup:
    """The profile's own variables and files win over the stacks'."""
    variables = [variable for _, addition in chosen for variable in addition.variables]
    own = [Variable(name, value, literal=True) for name, value in profile.variables.items()]
    wheels = {wheel.requirement: wheel for _, addition in chosen for wheel in addition.wheel_files}
    return Setup(
        variables=(
            *own,
            *(v for v in dict.fromkeys(variables) if v.name not in profile.variables or v.mode != "set"),
        ),
        files={**dict(_files(chosen)), **profile.files},
        wheel_files=tuple(wheels.values()),
        steps=tuple(f"{stack.name}:{step}" for stack, addition in chosen for step in addition.steps),
    )


def _files(chosen: Chosen) -> Iterator[tuple[str, str]]:
    for stack, addition in chosen:
        for path, name in addition.files.items():
            text = stack.file_text(name).replace(PREFIX, PREFIX_PLACEHOLDER)
            yield path, text.replace("\n", "\r\n") if path.endswith(".bat") else text
