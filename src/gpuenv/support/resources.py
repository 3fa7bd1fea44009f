"""How much of this machine a process may use. A batch job or a container has less than the whole."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_memory(root: Path = Path("/")) -> int | None:
    """In bytes; None where the system is not Linux."""
    try:
        available = re.findall(r"MemAvailable:\s*(\d+)", (root / "proc/meminfo").read_text())
        groups = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return None
    return min([*(int(kilobytes) << 10 for kilobytes in available), *_group_limits(root, groups)], default=None)


def _group_limits(root: Path, groups: list[str]) -> Iterator[int]:
    """Of the process's control group and of those above it, in both versions of the interface."""
    for _, controllers, name in (line.split(":", 2) for line in groups):
        if controllers in ("", "memory"):
            top, file = root / "sys/fs/cgroup" / controllers, "memory.limit_in_bytes" if controllers else "memory.max"
            for folder in (Path(name), *Path(name).parents):
                with suppress(OSError, ValueError):  # "max" is no limit
                    yield int((top / folder.relative_to("/") / file).read_text())
