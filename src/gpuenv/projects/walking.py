"""The files that are a project's own."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

# A folder of data sets or a home folder is not searched to its end.
MAX_FOLDERS = 3000
_NEVER = ("__pycache__", "node_modules", "site-packages", "build", "dist", "wandb", "mlruns")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def folders_under(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each with its files' names, the shallowest first. Hidden folders, links and environments are passed over."""
    queue = [folder]
    for current in islice(queue, MAX_FOLDERS):
        _, folders, files = next(os.walk(current), ("", [], []))
        if current == folder or not any(mark in (*folders, *files) for mark in _ENVIRONMENT_MARKS):
            yield current, sorted(files)
            inner = (current / name for name in sorted(folders) if not name.startswith(".") and name not in _NEVER)
            queue += [path for path in inner if not path.is_symlink()]


def files_under(folder: Path, suffix: str) -> Iterator[Path]:
    for current, names in folders_under(folder):
        yield from (current / name for name in names if name.endswith(suffix) and not name.startswith("."))
