"""Saying in conda-forge's words, and for the target's system, what the file says in others'."""

from __future__ import annotations

import re

from gpuenv.adapting.origins import version_for_front_ends
from gpuenv.planning.parsed_profile import WantedPackage, cuda_spec
from gpuenv.planning.projects import project_of
from gpuenv.planning.refusals.foreign_exports import foreign_platform, system_name
from gpuenv.planning.sources.marks import cuda_in_build_string
from gpuenv.planning.wheels.setup import toolkit_package
from gpuenv.profiles.draft import Draft, Line
from gpuenv.resolving.conda_versions import spec_text
from gpuenv.resolving.lines import (
    parsed,
)
from gpuenv.resolving.planner import Planner
from gpuenv.stacks.compatibility import compatibility
from gpuenv.stacks.definitions import stacks
from gpuenv.support.specs import Spec, spec_name


def translate(draft: Draft, planner: Planner) -> None:
    wanted_packages = parsed(draft).wanted_packages
    for line in draft.kept_conda:
        spec = line.spec
        if own := foreign_platform(spec.name, draft.platform):
            line.change(None, f"only for {system_name(own)}")
        elif not planner.records(spec.name) and (meant := _other_name(planner, spec.name)):
            line.change(spec_text(meant, spec.version), f"its name in {planner.channel_names}")
        elif (cuda := cuda_spec(spec)) and cuda.floor and not planner.records(spec.name):
            text = f"{toolkit_package(cuda.floor)}={cuda.floor.major_minor}"
            line.change(
                None if draft.conda_lines(spec_name(text)) else text,
                f"{planner.channel_names} pins CUDA with {spec_name(text)}",
            )
        elif cuda and not planner.records(spec.name):
            line.change(None, f"{planner.channel_names} has no such package; the framework's build brings CUDA")
    for wanted in wanted_packages:
        if wanted.stack.role == "framework":
            _name_framework(draft, planner, wanted)
    for line in draft.kept_conda:
        if any(re.fullmatch(pattern, spec_name(line.text or "")) for pattern in compatibility().selectors):
            line.change(None, "a part or selector of another build; the solver brings what is needed")
        else:
            _drop_foreign_build(draft, planner, line, line.spec)


def _other_name(planner: Planner, name: str) -> str | None:
    spellings = (name.replace("-", "_"), name.replace("_", "-"))
    alike = (
        known
        for names in compatibility().extensions.values()
        for known in names
        if project_of(known) == project_of(name)
    )
    return compatibility().forge_name(name) or next(alike, None) or next(filter(planner.records, spellings), None)


def asks_for_cpu(draft: Draft, wanted: WantedPackage) -> bool:
    """An export's mkl or eigen build is only what a solver picked, as is any CPU build beside a GPU metapackage."""
    picked = wanted.cpu and re.fullmatch(r"(mkl|eigen)_[^*]*", wanted.cpu.build or "")
    says_so = draft.conda_lines(*wanted.stack.cpu_names) or (wanted.cpu and not picked)
    return bool(says_so) and not draft.conda_lines(*wanted.stack.gpu_names)


def _name_framework(draft: Draft, planner: Planner, wanted: WantedPackage) -> None:
    """One line names it, and its build string says whether it is for the GPU."""
    stack = wanted.stack
    lines = draft.conda_lines(
        stack.package, *stack.gpu_names, *(name for name in stack.cpu_names if stack.package in name)
    )
    if not lines and not stack.has_cpu_builds:
        return
    if not lines:
        text = spec_text(stack.package, version_for_front_ends(draft, stack))
        lines = [Line(None, text, f"the file's other packages meant {stack.title}")]
        draft.conda += lines
    main = next((line for line in lines if line.spec.version), lines[0])
    spec, kind = main.spec, "cpu" if asks_for_cpu(draft, wanted) else "cuda"
    why = f"{planner.channel_names}'s {kind.upper()} builds are named so"
    if wanted.cpu and kind == "cuda" and stack.cpu_names:
        why = f"{wanted.cpu.build} is a CPU build that nothing asked for; write {stack.cpu_names[0]} to keep the CPU"
    for line in lines:
        if line is not main:
            line.change(None, f"{stack.package} says it")
    known = spec.build and spec.name == stack.package and planner.offers(spec)
    known = known and bool(wanted.cpu) == (kind == "cpu")
    if stack.has_cpu_builds and not known:
        main.change(spec_text(stack.package, spec.version, f"{kind}*"), why)
    cuda = cuda_in_build_string(spec.build or "")
    if cuda and not known and not parsed(draft).cuda:
        draft.add_conda(f"{toolkit_package(cuda)}={cuda}", f"what the build {spec.build} meant")


def _drop_foreign_build(draft: Draft, planner: Planner, line: Line, spec: Spec) -> None:
    is_framework = any(spec.name == stack.package and stack.has_cpu_builds for stack in stacks().values())
    if spec.build and not is_framework and not planner.offers(spec):
        line.change(
            spec_text(spec.name, spec.version), f"{planner.channel_names} has no such build for {draft.platform}"
        )
