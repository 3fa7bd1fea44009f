"""Writing a pip line anew, and the wider ranges that its pin gives way to."""

from __future__ import annotations

import re

from gpuenv.model.version import Version
from gpuenv.planning.pip_needs import PipNeed
from gpuenv.stacks.adapting import lore


def asked(need: PipNeed, specifier: str, marked: bool = False) -> str:
    extras = f"[{','.join(sorted(need.extras))}]" if need.extras else ""
    return need.name + extras + specifier + (f"; {need.marker}" if marked and need.marker else "")


def repinned(need: PipNeed, version: str) -> str:
    return asked(need, f"=={version}", marked=True)


def is_first_version(version: str) -> bool:
    """Any two projects of one name may share it."""
    return bool(re.fullmatch(r"0\.0[\d.]*|0\.1(\.0)?|1\.0(\.0)?", version))


def widened(name: str, version: str, tried: str) -> str:
    """uv takes the newest that it may, so the range stops first before each break, and then at the major version."""
    pinned = Version(version)
    next_major = Version(str(pinned.major + 1))
    caps = sorted({next_major, *(row.at for row in lore().breaks_after(name, pinned))})
    passed = Version(found[1]) if (found := re.fullmatch(r">=.*,<([\d.]+)", tried)) else pinned
    return f">={version}" + next((f",<{cap}" for cap in caps if cap > passed), "")
