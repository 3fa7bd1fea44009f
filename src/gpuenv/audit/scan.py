"""Finding and reading the binaries of a folder, a wheel or one file."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from gpuenv.audit.binary import Binary, read_binary
from gpuenv.model.finding import InputError

LIBRARY = re.compile(r"\.(so(\.\d[\w.]*)?|dll|pyd)$", re.IGNORECASE)
# Most of an environment's files; passing them by unopened is most of an audit's speed.
_NEVER_BINARY = re.compile(
    r"\.(py[cix]?|pxd|h|hpp|hxx|cuh|inc|inl|td|c|cc|cpp|cu|proto|json|txt|md|rst|html|js|png|cmake|gz|a|lib)$"
)
_DATA_FOLDERS = ("__pycache__", ".git", "terminfo", "zoneinfo", "man", "locale")
_LARGEST_MEMBER_GB = 4


def files_under(folder: Path, skipped: tuple[str, ...] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Files, links and folders that cannot be listed, by path. A conda installation's other prefixes are left out."""
    others = (".gpuenv", *(("envs", "pkgs", "conda-bld") if (folder / "conda-meta").is_dir() else ()))
    waiting: list[tuple[str, Path | os.DirEntry[str]]] = [("", folder)]
    while waiting:
        relative, place = waiting.pop()
        try:
            entries = list(os.scandir(place))
        except PermissionError:
            if isinstance(place, Path):
                raise
            yield relative, place
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield relative + entry.name, entry
            elif entry.name not in skipped and relative + entry.name not in others:
                waiting.append((f"{relative}{entry.name}/", entry))


def read_file(path: str | Path) -> Binary | None:
    try:
        with open(path, "rb", buffering=0) as file:
            if sys.platform == "linux":  # or the kernel reads ahead, through gigabytes of code
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
            return read_binary(file, bool(LIBRARY.search(str(path))))
    except OSError as error:
        return Binary(fault=error.strerror)


def read_folder(folder: Path) -> tuple[dict[str, Binary], set[str]]:
    """The binaries by path, each file once however many names it has; and the names of all libraries."""
    binaries: dict[str, Binary] = {}
    names, seen = set(), set()
    found = [pair for pair in files_under(folder, _DATA_FOLDERS) if not _NEVER_BINARY.search(pair[0])]
    for relative, entry in sorted(found, key=lambda pair: (pair[1].is_symlink(), pair[0])):
        if entry.is_dir(follow_symlinks=False):
            binaries[relative] = Binary(fault="the folder cannot be listed")
        is_library = LIBRARY.search(entry.name)
        # Some installers link each file to a cache, so a link to a library counts as the library.
        if not (os.path.isfile(entry.path) if is_library else entry.is_file(follow_symlinks=False)):
            continue
        if is_library:
            names.add(relative)
            if (identity := _identity(entry.path)) in seen:
                continue
            seen.add(identity)
        _keep(binaries, relative, read_file(entry.path))
    return binaries, names


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _keep(binaries: dict[str, Binary], path: str, binary: Binary | None) -> None:
    """A data file that merely begins like a binary is no cause for doubt."""
    if binary and (not binary.fault or LIBRARY.search(path)):
        binaries[path] = binary


def read_wheel(wheel: Path) -> dict[str, Binary]:
    import shutil
    import tempfile
    import zipfile

    from gpuenv.support.archives import is_damage

    binaries: dict[str, Binary] = {}
    try:
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.infolist():
                if member.filename.endswith("/") or _NEVER_BINARY.search(member.filename):
                    continue
                if member.file_size > _LARGEST_MEMBER_GB << 30:
                    message = f"{member.filename} in {wheel} is larger than {_LARGEST_MEMBER_GB} GB"
                    raise InputError("input-too-large", message, "unpack the wheel, and audit the folder.")
                # Each seek backwards in a compressed member would unpack it again.
                with archive.open(member) as packed, tempfile.TemporaryFile() as copy:
                    shutil.copyfileobj(packed, copy, 1 << 20)
                    _keep(binaries, member.filename, read_binary(copy, bool(LIBRARY.search(member.filename))))
    except Exception as error:
        if not is_damage(error):
            raise
        raise InputError("bad-file", f"{wheel} is not a whole wheel: {error}", "download it again.") from None
    return binaries
