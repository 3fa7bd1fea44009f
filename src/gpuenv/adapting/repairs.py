"""Mending lines that can be read one way only."""

from __future__ import annotations

import os
import re

from gpuenv.adapting.framework_wheels import replace_sources
from gpuenv.engine.pypi_building import PLACEHOLDERS
from gpuenv.model.finding import InputError
from gpuenv.planning.pip_needs import PipNeed, indexes_of, parse_need
from gpuenv.planning.projects import project_of
from gpuenv.planning.wheels.setup import pip_specifier
from gpuenv.profiles.draft import Draft, Line
from gpuenv.profiles.pip_syntax import local_path
from gpuenv.resolving.conda_versions import spec_text
from gpuenv.resolving.planner import Planner
from gpuenv.resolving.systems import leave_out_other_systems
from gpuenv.stacks.compatibility import compatibility
from gpuenv.stacks.definitions import stacks
from gpuenv.support.specs import parse_spec


def repair(draft: Draft, planner: Planner) -> None:
    """Mend what can be read one way only, and free the entries from channels that are not to be contacted."""
    for line in draft.kept_conda:
        _repair_brackets(draft, line)
        channel, _, rest = (line.text or "").rpartition("::")
        if channel and channel not in planner.channels:
            line.change(rest.strip(), f"taken from {planner.channel_names}, not from {channel}")
    for line in [line for line in draft.pip if line.text]:
        _repair_pip(draft, line)
    leave_out_other_systems(draft)
    replace_sources(draft, planner)


def _repair_brackets(draft: Draft, line: Line) -> None:
    """On a framework they mean a build, as in jaxlib[cuda118]; elsewhere, extras that only pip knows."""
    if not (found := re.fullmatch(r"([\w.-]+)([=<>][^\[\]]*)?\[([\w, -]+)\]\s*([=<>][^\[\]]*)?", line.text or "")):
        return
    name, version, extras = found[1], found[2] or found[4], found[3]
    if any(name in stack.conda_names for stack in stacks().values()):
        text = spec_text(name, parse_spec(name + (version or "")).version, f"{extras.split(',')[0]}*")
        line.change(text, "brackets are pip's syntax; this names the build")
    else:
        versions = pip_specifier([parse_spec(name + (version or ""))])
        draft.add_pip(f"{project_of(name)}[{extras}]{versions}", "from the conda list: only pip knows extras")
        line.change(None, "moved under pip: only pip knows extras")


def _repair_pip(draft: Draft, line: Line) -> None:
    try:
        need = parse_need(line.entry)
    except InputError:
        need = _repaired_pin(draft, line)
    path = local_path(line.text or "")
    if need and need.name == f"python-{project_of(need.name)}" and need.name not in compatibility().on_pypi:
        line.change((line.text or "")[len("python-") :], "conda's export wrote conda's name for it")
    elif need and need.name in PLACEHOLDERS:
        line.change(PLACEHOLDERS[need.name][1], f"{need.name} is a placeholder that refuses to be installed")
    elif need and need.tag and not indexes_of(draft.profile) and (meant := _public_project(need.name)):
        line.change(f"{meant}{need.public}", "that build is not on PyPI; this is the project that it was made from")
    elif need and path and os.path.isabs(path) and not os.path.exists(path) and " @ " in (line.text or ""):
        line.change(need.name, "that path is on the machine that the file was exported from")


def _repaired_pin(draft: Draft, line: Line) -> PipNeed | None:
    """conda's syntax under `pip:`, or the version that an export gave a package built from a checkout."""
    if re.fullmatch(r"_[\w.-]+=+\d\S*", text := line.text or ""):
        line.change(None, "a selector of conda's, which pip does not know")
    elif re.fullmatch(r"[\w.-]+==(?=\w*[a-f])[\da-f]{7,}-?", text):
        draft.give_up(line, "its version is a commit, so it was installed from a checkout")
    else:
        as_pip = re.sub(r"^([\w.-]+)\s*==?(\s*\d[^=;]*)(=\w+(?=\s*(;|$)))?", r"\1==\2", text)
        line.change(as_pip, "pip writes a pin with ==, and has no build strings")
    return parse_need(line.entry) if line.text else None


def _public_project(name: str) -> str | None:
    meant = project_of(compatibility().forge_name(name) or name)
    return None if meant == name else meant
