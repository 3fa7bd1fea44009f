"""A change to an environment, all or nothing: its lock, its end, and recovery where the last one was cut short."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from gpuenv.environment import layout
from gpuenv.environment.frozen import require_unfrozen
from gpuenv.environment.journal import Journal
from gpuenv.environment.removal import finish_removal
from gpuenv.environment.swapped import recover_swap
from gpuenv.environment.tree import Tree
from gpuenv.environment.undoing import changed_since, read_steps, undo_steps
from gpuenv.model.finding import GpuenvError, InputError
from gpuenv.support.progress import SILENT, Progress, announce
from gpuenv.support.wording import listed, some

# Edits to these stay, and do not stand in the way of undoing.
_SETTINGS = (".condarc", "conda-meta/pinned")


def require_changeable(prefix: Path) -> None:
    """Every command that changes or removes an environment passes here first."""
    require_unfrozen(prefix)
    if prefix.exists() and not os.access(prefix, os.W_OK):
        raise GpuenvError("system-error", f"you may not write to {prefix}", "ask its owner, or choose another path.")


@contextlib.contextmanager
def changing(prefix: Path, progress: Progress = SILENT) -> Iterator[Journal]:
    """What is written through the journal stays only if the block ends well. Stop the engine inside it."""
    require_changeable(prefix)
    with _locked(prefix, progress):
        journal = Journal(prefix)
        yield journal
        _commit(journal)


def settle(prefix: Path, progress: Progress = SILENT) -> None:
    """Wait for a change that is under way, and undo one that was cut short."""
    if layout.is_unsettled(prefix):
        with _locked(prefix, progress):
            pass


def last_command(prefix: Path) -> str:
    """The name of the command whose change can be undone."""
    if not (steps := list(read_steps(prefix / layout.LAST_JOURNAL).values())):
        raise InputError("nothing-to-undo", f"there is no change of {prefix} to undo", "none needed.")
    return steps[0].command


def undo_last(prefix: Path, progress: Progress = SILENT) -> str:
    """Bring back the files as they were before the last change. Returns the name of the command that made it."""
    require_changeable(prefix)
    with _locked(prefix, progress):
        last, command = prefix / layout.LAST_JOURNAL, last_command(prefix)
        if changed := [path for path in changed_since(prefix, last) if path not in _SETTINGS]:
            message = f"files that `gpuenv {command}` wrote have changed since, so it cannot be undone"
            raise InputError("changed-since", message, "ask for the earlier versions by name.", some(changed))
        last.rename(prefix / layout.JOURNAL)
        _name_kept(_roll_back(prefix))
        return command


def remove_environment(prefix: Path, progress: Progress = SILENT) -> None:
    """It needs no space, so it keeps no journal: one that is cut short is finished by the next command."""
    require_changeable(prefix)
    with _locked(prefix, progress):
        (prefix / layout.REMOVING).touch()
        finish_removal(prefix)


@contextlib.contextmanager
def _locked(prefix: Path, progress: Progress) -> Iterator[None]:
    """On the way in and on the way out, whatever is unfinished is undone."""
    recover_swap(prefix)
    with _lock(prefix, progress):
        _recover(prefix)
        if layout.is_vacant(prefix):
            (prefix / layout.VACANT).touch()
        try:
            yield
        finally:
            _name_kept(_roll_back(prefix))


@contextlib.contextmanager
def _lock(prefix: Path, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock, is_new, patience = FileLock(prefix / layout.LOCK), False, 0.0
    while not lock.is_locked:
        is_new |= not prefix.exists()
        try:
            (prefix / layout.OWN_FOLDER).mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=patience)
        except (FileNotFoundError, FileExistsError):  # the last holder took the folder away
            if os.path.lexists(prefix / layout.OWN_FOLDER) and not (prefix / layout.OWN_FOLDER).is_dir():
                raise
        except Timeout:
            if not patience:
                progress.step(f"Waiting for another gpuenv command on {prefix}")
            patience = 1.0
    try:
        if is_new:
            (prefix / layout.DISPOSABLE).touch()
        yield
    finally:
        try:
            is_disposable = _tidy(prefix)
        finally:
            lock.release()
        for folder in (prefix / layout.OWN_FOLDER, prefix)[: 1 + is_disposable]:
            with contextlib.suppress(OSError):  # it holds something
                folder.rmdir()


def _tidy(prefix: Path) -> bool:
    """Returns whether the prefix itself is to go."""
    if (prefix / layout.JOURNAL).exists() or (prefix / layout.REMOVING).exists():
        return False
    is_empty = os.listdir(prefix) == [layout.OWN_FOLDER]
    is_disposable = is_empty and (prefix / layout.DISPOSABLE).exists()
    if is_empty or layout.is_environment(prefix):
        (prefix / layout.VACANT).unlink(missing_ok=True)
    (prefix / layout.DISPOSABLE).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Windows removes it on release
        (prefix / layout.LOCK).unlink()
    return is_disposable


def _recover(prefix: Path) -> None:
    if (prefix / layout.REMOVING).exists():
        finish_removal(prefix)
        announce(f"A removal of {prefix} was cut short, and is now finished. Files of your own were kept.")
    steps = list(read_steps(prefix / layout.JOURNAL).values())
    kept = _roll_back(prefix)
    if steps:
        announce(f"`gpuenv {steps[0].command}` was cut short in {prefix}, and is undone. Only its files were touched.")
    _name_kept(kept)


def _roll_back(prefix: Path) -> list[str]:
    tree = Tree(prefix)
    tree.delete_all(layout.SCRATCH)  # first, since undoing may need room for a folder
    kept = undo_steps(prefix, prefix / layout.JOURNAL)
    tree.delete_all(layout.JOURNAL)
    return kept


def _commit(journal: Journal) -> None:
    pending, last = journal.prefix / layout.JOURNAL, journal.prefix / layout.LAST_JOURNAL
    if pending.exists():
        if last.exists():
            last.rename(journal.scratch() / "last")
        pending.rename(last if journal.is_kept else journal.scratch() / "journal")


def _name_kept(paths: Iterable[str]) -> None:
    if named := some(paths):
        announce(f"Left as they are, since they were written afterwards: {listed(named)}")
