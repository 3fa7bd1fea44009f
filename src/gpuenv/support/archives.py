"""Telling a damaged archive from a fault of the system."""

from __future__ import annotations

import errno
import lzma
import tarfile
import zipfile
import zlib

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError, ValueError)


def is_damage(error: Exception) -> bool:
    # The decompressors raise OSError with no number, and a wrong offset EINVAL.
    return error.errno in (None, errno.EINVAL) if isinstance(error, OSError) else isinstance(error, _DAMAGE)
