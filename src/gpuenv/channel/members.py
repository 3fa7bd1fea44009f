"""Reading a zip file or a tarball of any compression, one checked member at a time."""

from __future__ import annotations

import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from gpuenv.model.finding import InputError
from gpuenv.support.archives import is_damage
from gpuenv.support.files import stays_inside

LIMIT_GB = 16
DOWNLOAD_AGAIN = "download it again from NVIDIA, and pass that file unchanged."


@dataclass(frozen=True)
class Member:
    """A file, or a link to the member whose path is `link`."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]
    link: str | None = None

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


@contextmanager
def members_of(archive: Path) -> Iterator[Iterator[Member]]:
    """Damage that shows only while a member is being read is reported too, hence the context."""
    if not archive.is_file():
        raise InputError("unreadable-file", f"{archive} is not a file", "check the path.")
    with archive.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        try:
            yield _checked(_zip_members(file) if is_zip else _tar_members(file), archive)
        except Exception as error:
            if not is_damage(error):
                raise
            reason = str(error).partition("\n")[0].rstrip(":")
            message = f"{archive} is damaged, or is not a zip file, a wheel or a tarball\n{reason}"
            raise InputError("bad-archive", message, DOWNLOAD_AGAIN) from None


def _checked(members: Iterator[Member], archive: Path) -> Iterator[Member]:
    total = 0
    for member in members:
        if not all(stays_inside(path) for path in (member.path, member.link) if path is not None):
            message = f"{archive} has a path that leads out of its folder: {member.path!r}"
            raise InputError("bad-archive", message, DOWNLOAD_AGAIN)
        total += member.size
        if total > LIMIT_GB * 10**9:
            message = f"{archive} unpacks to more than {LIMIT_GB} GB, the limit for an archive"
            raise InputError("input-too-large", message, "check that it is the file you meant.")
        yield member


def _beside(path: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            path = entry.filename.replace("\\", "/")
            link = None
            if stat.S_ISLNK(entry.external_attr >> 16):
                link = _beside(path, archive.open(entry).read(4096).decode(errors="replace"))
            if not path.endswith("/"):
                yield Member(path, entry.file_size, partial(archive.open, entry), link)


def _tar_members(file: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=file) as archive:
        read = cast("Callable[[tarfile.TarInfo], IO[bytes]]", archive.extractfile)
        for entry in archive:
            if entry.issym() or entry.islnk():
                link = _beside(entry.name if entry.issym() else "", entry.linkname)
                yield Member(entry.name, 0, partial(read, entry), link)
            elif entry.isfile():
                yield Member(entry.name, entry.size, partial(read, entry))
        # The checksum comes after the last member.
        while archive.fileobj.read(1 << 20):
            pass
