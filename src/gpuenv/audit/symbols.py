"""The symbols that an ELF library takes from others, and those that it offers."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from gpuenv.audit.images import ELF_MAGIC, elf_sections
from gpuenv.audit.window import UnreadableError, Window

_SHT_DYNSYM, _STB_GLOBAL = 11, 1
# Name, binding and type, and section; of 64-bit files, as every CUDA host has.
_SYMBOL, _SYMBOL_BYTES = "<IBxH16x", 24


@dataclass(frozen=True)
class Symbols:
    needed: frozenset[bytes] = frozenset()
    defined: frozenset[bytes] = frozenset()


def read_symbols(path: Path, pattern: re.Pattern[bytes]) -> Symbols | None:
    """Those whose name begins as the pattern says. None for a file that cannot be read so."""
    try:
        with path.open("rb") as file:
            whole = Window(file, 0, file.seek(0, os.SEEK_END))
            return _symbols(whole, pattern) if whole.peek(0, 6) == ELF_MAGIC + b"\2\1" else None
    except (OSError, UnreadableError, IndexError, StopIteration):
        return None


def _symbols(file: Window, pattern: re.Pattern[bytes]) -> Symbols:
    sections, _ = elf_sections(file)
    _, _, offset, size, link = next(row for row in sections if row[1] == _SHT_DYNSYM)
    names = file.read(*sections[link][2:4])
    needed, defined = set(), set()
    for start, info, section in file.rows(_SYMBOL, offset, size // _SYMBOL_BYTES):
        if pattern.match(names, start):
            name = names[start : names.find(b"\0", start)]
            if section:
                defined.add(name)
            elif info >> 4 == _STB_GLOBAL:  # a weak one may stay undefined
                needed.add(name)
    return Symbols(frozenset(needed), frozenset(defined))
