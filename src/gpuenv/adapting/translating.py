"""Saying in conda-forge's words, and for the target's system, what the file says in others'."""

from __future__ import annotations

import os
import re

from gpuenv.adapting.bench import Bench, spec_of, written
from gpuenv.adapting.era import version_for_front_ends
from gpuenv.adapting.wheels import replace_sources, to_pip
from gpuenv.engine.pypi_building import PLACEHOLDERS
from gpuenv.model.finding import InputError
from gpuenv.planning.builds import cuda_in_build_string
from gpuenv.planning.exports import foreign_platform, system_name
from gpuenv.planning.parsed_profile import Wish, cuda_spec
from gpuenv.planning.pip_needs import PipNeed, indexes_of, parse_need
from gpuenv.planning.projects import project_of
from gpuenv.planning.wheel_setup import toolkit_package
from gpuenv.profiles.draft import Line
from gpuenv.profiles.pip_syntax import local_path
from gpuenv.stacks.adapting import lore
from gpuenv.stacks.definitions import stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.specs import Spec, parse_spec, spec_name


def repair(bench: Bench) -> None:
    """Mend what can be read one way only, and free the entries from channels that are not to be contacted."""
    for line in bench.standing:
        _repair_brackets(bench, line)
        channel, _, rest = (line.text or "").rpartition("::")
        if channel and channel not in bench.engine.options.channels:
            line.change(rest.strip(), f"taken from {bench.where}, not from {channel}")
    for line in bench.draft.pip:
        _repair_pip(bench, line)
    replace_sources(bench)


def _repair_brackets(bench: Bench, line: Line) -> None:
    """On a framework they mean a build, as in jaxlib[cuda118]; elsewhere, extras that only pip knows."""
    if not (found := re.fullmatch(r"([\w.-]+)([=<>][^\[\]]*)?\[([\w, -]+)\]\s*([=<>][^\[\]]*)?", line.text or "")):
        return
    name, version, extras = found[1], found[2] or found[4], found[3]
    if any(name in stack.conda_names for stack in stacks().values()):
        text = written(name, parse_spec(name + (version or "")).version, f"{extras.split(',')[0]}*")
        line.change(text, "brackets are pip's syntax; this names the build")
    else:
        line.change(name + (version or ""), "")
        to_pip(bench, line, f"{project_of(name)}[{extras}]", "only pip knows extras")


def _repair_pip(bench: Bench, line: Line) -> None:
    try:
        need = parse_need(line.entry)
    except InputError:
        need = _repaired_pin(bench, line)
    path = local_path(line.text or "")
    if need and (meant := _ported_from(bench, need)):
        line.change(f"{meant}{need.public}", f"{need.name} is one system's port of it")
    elif need and (own := foreign_platform(need.name, bench.platform)) and not need.marker:
        line.change(None, f"only for {system_name(own)}")
    elif need and need.name == f"python-{project_of(need.name)}" and need.name not in lore().on_pypi:
        line.change((line.text or "")[len("python-") :], "conda's export wrote conda's name for it")
    elif need and need.name in PLACEHOLDERS:
        line.change(PLACEHOLDERS[need.name][1], f"{need.name} is a placeholder that refuses to be installed")
    elif need and need.tag and not indexes_of(bench.draft.profile) and (meant := _public_project(need.name)):
        line.change(f"{meant}{need.public}", "that build is not on PyPI; this is the project that it was made from")
    elif need and path and os.path.isabs(path) and not os.path.exists(path) and " @ " in (line.text or ""):
        line.change(need.name, "that path is on the machine that the file was exported from")


def _repaired_pin(bench: Bench, line: Line) -> PipNeed | None:
    """conda's syntax under `pip:`, or the version that an export gave a package built from a checkout."""
    if re.fullmatch(r"_[\w.-]+=+\d\S*", text := line.text or ""):
        line.change(None, "a selector of conda's, which pip does not know")
    elif re.fullmatch(r"[\w.-]+==(?=\w*[a-f])[\da-f]{7,}-?", text):
        bench.draft.give_up(line, "its version is a commit, so it was installed from a checkout")
    else:
        as_pip = re.sub(r"^([\w.-]+)\s*==?(\s*\d[^=;]*)(=\w+(?=\s*(;|$)))?", r"\1==\2", text)
        line.change(as_pip, "pip writes a pin with ==, and has no build strings")
    return parse_need(line.entry) if line.text else None


def _ported_from(bench: Bench, need: PipNeed) -> str | None:
    """The framework that only this line names, in a port for another system."""
    known = next((row for row in wheels().values() if re.fullmatch(row.cpu_names, need.name)), None)
    if not known or need.marker or not foreign_platform(need.name, bench.platform):
        return None
    in_pip = any(re.match(rf"({known.names})(?![\w-])", line.text or "", re.IGNORECASE) for line in bench.draft.pip)
    return None if in_pip or bench.conda(*known.stack.conda_names) else known.project


def _public_project(name: str) -> str | None:
    meant = project_of(lore().forge_name(name) or name)
    return None if meant == name else meant


def translate(bench: Bench) -> None:
    wishes = bench.parsed.wishes
    for line in bench.standing:
        spec = spec_of(line)
        if own := foreign_platform(spec.name, bench.platform):
            line.change(None, f"only for {system_name(own)}")
        elif not bench.records(spec.name) and (meant := _other_name(bench, spec.name)):
            line.change(written(meant, spec.version), f"its name in {bench.where}")
        elif (cuda := cuda_spec(spec)) and cuda.floor and not bench.records(spec.name):
            text = f"{toolkit_package(cuda.floor)}={cuda.floor.major_minor}"
            line.change(
                None if bench.conda(spec_name(text)) else text, f"{bench.where} pins CUDA with {spec_name(text)}"
            )
        elif cuda and not bench.records(spec.name):
            line.change(None, f"{bench.where} has no such package; the framework's build brings CUDA")
    for wish in wishes:
        if wish.stack.role == "framework":
            _name_framework(bench, wish)
    for line in bench.standing:
        if any(re.fullmatch(pattern, spec_name(line.text or "")) for pattern in lore().selectors):
            line.change(None, "a part or selector of another build; the solver brings what is needed")
        else:
            _drop_foreign_build(bench, line, spec_of(line))


def _other_name(bench: Bench, name: str) -> str | None:
    spellings = (name.replace("-", "_"), name.replace("_", "-"))
    alike = (known for names in lore().extensions.values() for known in names if project_of(known) == project_of(name))
    return lore().forge_name(name) or next(alike, None) or next(filter(bench.records, spellings), None)


def asks_for_cpu(bench: Bench, wish: Wish) -> bool:
    """An export's mkl or eigen build is only what a solver picked, as is any CPU build beside a GPU metapackage."""
    picked = wish.cpu and re.fullmatch(r"(mkl|eigen)_[^*]*", wish.cpu.build or "")
    says_so = bench.conda(*wish.stack.cpu_names) or (wish.cpu and not picked)
    return bool(says_so) and not bench.conda(*wish.stack.gpu_names)


def _name_framework(bench: Bench, wish: Wish) -> None:
    """One line names it, and its build string says whether it is for the GPU."""
    stack = wish.stack
    lines = bench.conda(stack.package, *stack.gpu_names, *(name for name in stack.cpu_names if stack.package in name))
    if not lines and not stack.has_cpu_builds:
        return
    if not lines:
        text = written(stack.package, version_for_front_ends(bench, stack))
        lines = [Line(None, text, f"the file's other packages meant {stack.title}")]
        bench.draft.conda += lines
    main = next((line for line in lines if spec_of(line).version), lines[0])
    spec, kind = spec_of(main), "cpu" if asks_for_cpu(bench, wish) else "cuda"
    why = f"{bench.where}'s {kind.upper()} builds are named so"
    if wish.cpu and kind == "cuda" and stack.cpu_names:
        why = f"{wish.cpu.build} is a CPU build that nothing asked for; write {stack.cpu_names[0]} to keep the CPU"
    for line in lines:
        if line is not main:
            line.change(None, f"{stack.package} says it")
    known = spec.build and spec.name == stack.package and bench.offers(spec)
    known = known and bool(wish.cpu) == (kind == "cpu")
    if stack.has_cpu_builds and not known:
        main.change(written(stack.package, spec.version, f"{kind}*"), why)
    cuda = cuda_in_build_string(spec.build or "")
    if cuda and not known and not bench.parsed.cuda:
        bench.draft.conda.append(Line(None, f"{toolkit_package(cuda)}={cuda}", f"what the build {spec.build} meant"))


def _drop_foreign_build(bench: Bench, line: Line, spec: Spec) -> None:
    is_framework = any(spec.name == stack.package and stack.has_cpu_builds for stack in stacks().values())
    if spec.build and not is_framework and not bench.offers(spec):
        line.change(written(spec.name, spec.version), f"{bench.where} has no such build for {bench.platform}")
