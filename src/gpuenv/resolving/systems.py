"""Pip lines that are for another operating system."""

from __future__ import annotations

import re

from gpuenv.planning.refusals.foreign_exports import foreign_platform, system_name
from gpuenv.profiles.draft import Draft
from gpuenv.resolving.lines import pip_lines
from gpuenv.stacks.wheels import wheels


def leave_out_other_systems(draft: Draft) -> None:
    """`pip freeze` writes no markers."""
    for line, need in pip_lines(draft).items():
        if not need.marker and (own := foreign_platform(need.name, draft.platform)):
            meant = _ported_from(draft, need.name)
            line.change(meant and f"{meant}{need.public}", f"only for {system_name(own)}")


def _ported_from(draft: Draft, project: str) -> str | None:
    """The framework that is named only by this port of it."""
    known = next((row for row in wheels().values() if re.fullmatch(row.cpu_names, project)), None)
    if not known or draft.conda_lines(*known.stack.conda_names):
        return None
    return None if any(re.fullmatch(known.names, need.name) for need in pip_lines(draft).values()) else known.project
