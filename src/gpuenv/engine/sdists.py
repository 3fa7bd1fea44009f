"""What a source package needs, read from its archive. None of its code is run."""

from __future__ import annotations

import ast
import os
import re
import tarfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path
from typing import IO, NoReturn

_METADATA = re.compile(r"[^/]+/(PKG-INFO|(?:[^/]+/)?[^/]+\.egg-info/requires\.txt)")
_COMPILED = re.compile(r"(?!.*/(tests?|examples?|docs?|samples?)/).*\.(c|cc|cpp|cxx|cu|pyx|rs|f|f90)")
# uv forgives most slips, but not a version that ends at its first dot, as in >=3.
_MISSPELT = re.compile(r"[<>=]\s*\d+\.(?![\w*])")
_OLD_SYNTAX = re.compile("Missing parentheses in call|must be parenthesized|leading zeros")
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class Sdist:
    requires: tuple[str, ...] = ()
    compiled: bool = False
    # Installers refuse a package that misspells any requirement, even an optional one.
    well_formed: bool = True
    # Its setup.py is in Python 2's syntax.
    python2_only: bool = False


class _Metadata(Distribution):
    def __init__(self, texts: dict[str, str]) -> None:
        self._texts = texts

    def read_text(self, filename: str) -> str | None:
        return self._texts.get(filename)

    def locate_file(self, path: str | os.PathLike[str]) -> NoReturn:
        raise FileNotFoundError(path)


def read_sdist(path: Path) -> Sdist:
    """One that cannot be read is taken to need nothing."""
    texts, compiled, python2_only = {"PKG-INFO": "Name: unknown"}, False, False
    with suppress(tarfile.TarError, zipfile.BadZipFile, EOFError):
        for name, content in _members(path):
            compiled = compiled or bool(_COMPILED.fullmatch(name))
            if _METADATA.fullmatch(name):
                texts[name.rpartition("/")[2]] = content.read(_MOST_BYTES).decode(errors="replace")
            elif name.partition("/")[2] == "setup.py":
                python2_only = _is_python2(content.read(_MOST_BYTES))
    requires = _Metadata(texts).requires or []
    from_index = tuple(text for text in requires if "://" not in text)
    return Sdist(from_index, compiled, not any(map(_MISSPELT.search, requires)), python2_only)


def _is_python2(script: bytes) -> bool:
    """Only by the parser's own word: a script for a later Python than this one does not parse either."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(script)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return bool(_OLD_SYNTAX.search(str(error)))
    return False


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipped.open(name)) for name in zipped.namelist())
    else:
        with tarfile.open(path) as tar:
            yield from ((m.name, content) for m in tar if m.isfile() and (content := tar.extractfile(m)))
