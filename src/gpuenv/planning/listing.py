"""Every build of one package, for someone who wants to see which of them fit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from gpuenv.engine.engine import Engine, SolverInput
from gpuenv.model.plan import Package
from gpuenv.planning.build import Build
from gpuenv.planning.sources.channels import ChannelBuilds
from gpuenv.planning.sources.wheels import release_build
from gpuenv.planning.wheels.wanted import WantedWheel, gap_of
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.wheels import all_wheels
from gpuenv.support.specs import Spec, parse_spec


def builds_named(text: str, engine: Engine, channels: Sequence[str], platform: str) -> list[Build]:
    """The channels' builds, the preferred first; then the makers' wheels, one for each run of like releases."""
    spec = parse_spec(text)
    stack = _stack_meant(spec.name)
    own = spec.renamed(stack.package) if stack and spec.name != stack.package else spec
    offered = ChannelBuilds(engine, SolverInput(tuple(channels), platform))
    builds = offered.builds(own.name, [own.text])
    if not stack and all(build.cpu for build in offered.builds(own.name)):
        builds = [replace(build, cpu="") for build in builds]  # it has nothing to do with GPUs
    first: dict[Package | None, Build] = {}  # a wrapper has a build for each library that it can stand on
    for build in chain.from_iterable(offered.ranked(builds)):
        first.setdefault(build.package, build)
    return [*first.values(), *(_wheels(stack, spec, platform) if stack and stack.name in all_wheels() else ())]


def _stack_meant(name: str) -> Stack | None:
    """By its conda name or its name on PyPI."""
    on_pypi = (known.name for known in all_wheels().values() if re.fullmatch(f"{known.project}|{known.names}", name))
    on_conda = (stack.name for stack in stacks().values() if name in (stack.package, *stack.gpu_names))
    return stacks().get(next(on_conda, None) or next(on_pypi, ""))


def _wheels(stack: Stack, spec: Spec, platform: str) -> Iterator[Build]:
    known = all_wheels()[stack.name]
    for row in reversed(WantedWheel(known, limits=(spec,)).releases()):
        build = replace(release_build(known, row, platform=platform), versions=row.versions.version_spec)
        gap = gap_of(known, platform, build.version)
        yield replace(build, cpu=gap.reason) if gap else build
