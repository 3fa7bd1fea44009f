"""Reads a log from a file or a pipe, and explains it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import webencodings

from gpuenv.diagnosis.log_scan import PIECE
from gpuenv.diagnosis.logs import Explanation, explain_log
from gpuenv.model.finding import InputError
from gpuenv.support.text import MEGABYTE

LIMIT_MB = 100
_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9")
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"%PDF")


def explain(path: Path | None, here: bool = False) -> Explanation:
    """With no path, the log is standard input."""
    machine, examine = None, None
    if here:
        from gpuenv.machine.detect import detect
        from gpuenv.workflows.explain_here import installed_here

        machine = detect()
        examine = partial(installed_here, machine)
    name = str(path or "standard input")
    try:
        with path.open("rb") if path else sys.stdin.buffer as file:
            return explain_log(webencodings.iter_decode(_pieces(file, name), "utf-8")[0], machine, examine)
    except OSError as error:
        raise InputError(
            "unreadable-file",
            f"cannot read {name}: {error.strerror}",
            "check the path and its permissions. To explain a message itself, pipe it in.",
        ) from None


def _pieces(file: BinaryIO, name: str) -> Iterator[bytes]:
    size, read = os.fstat(file.fileno()).st_size, 0
    while piece := file.read(PIECE):
        if not read and piece.startswith(_COMPRESSED + _PICTURES):
            raise InputError("bad-file", f"{name} is not text", "unpack the log, or save it as plain text.")
        read += len(piece)
        if max(size, read) > LIMIT_MB * MEGABYTE:
            raise InputError(
                "input-too-large",
                f"{name} is larger than {LIMIT_MB} MB, the limit for a log",
                "pass a part of it: `tail -c 50M FILE | gpuenv explain`.",
            )
        yield piece
