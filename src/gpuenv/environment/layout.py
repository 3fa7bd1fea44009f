"""What a folder is, told from a few names in it. Cheap enough for every command's start."""

from __future__ import annotations

import os
from pathlib import Path

# gpuenv's folder in a prefix. It is inside, so that files move to and from it by renaming.
OWN_FOLDER = ".gpuenv"
LOCK = f"{OWN_FOLDER}/lock"
SCRATCH = f"{OWN_FOLDER}/scratch"
# The journal of the change that is under way, and that of the last one that was finished.
JOURNAL = f"{OWN_FOLDER}/journal"
LAST_JOURNAL = f"{OWN_FOLDER}/last"
# Empty files. The folder may take an environment, whatever it holds; it goes once it is empty; a removal has begun.
VACANT = f"{OWN_FOLDER}/vacant"
DISPOSABLE = f"{OWN_FOLDER}/disposable"
REMOVING = f"{OWN_FOLDER}/removing"
# What a release that swapped whole folders left in one that it had not finished.
HALF_SWAPPED = "conda-meta/gpuenv-incomplete"


def swap_folder(prefix: Path) -> Path:
    return prefix.parent / f".{prefix.name}.gpuenv"


def is_environment(prefix: Path) -> bool:
    """A removed one may have kept the user's pins or variables in its conda-meta."""
    if not (prefix / "conda-meta").is_dir():
        return False
    return (prefix / "conda-meta" / "history").exists() or not (prefix / VACANT).exists()


def is_vacant(prefix: Path) -> bool:
    """Whether an environment may be made here without --force."""
    if not prefix.is_dir():
        return not prefix.exists()
    return not is_environment(prefix) and ((prefix / VACANT).exists() or set(os.listdir(prefix)) <= {OWN_FOLDER})


def is_unsettled(prefix: Path) -> bool:
    """Whether a change is under way or was cut short, so that this is neither the old environment nor the new."""
    if any(os.path.exists(prefix / name) for name in (JOURNAL, REMOVING, DISPOSABLE, HALF_SWAPPED)):
        return True
    if os.path.exists(prefix / VACANT) and os.path.exists(prefix / LOCK):
        return True
    swapped = swap_folder(prefix)
    return os.path.exists(swapped / "restoring") or (os.path.exists(swapped / "old") and not prefix.exists())
