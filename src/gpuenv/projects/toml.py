"""TOML that users wrote, checked against the shape that its tool documents."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gpuenv.model.finding import InputError
from gpuenv.model.profile import Requirement
from gpuenv.support.text import read_text

T = TypeVar("T")

MAX_MEGABYTES = 1
MAX_LOCK_MEGABYTES = 30


class Table(msgspec.Struct, rename="kebab"):
    """The keys of a table that gpuenv reads."""


@dataclass(frozen=True)
class Toml:
    path: Path
    text: str
    data: dict[str, Any]

    def at(self, keys: str, shape: type[T]) -> T:
        """The table under dotted keys. One that is absent is empty."""
        data: Any = self.data
        for key in filter(None, keys.split(".")):
            data = data.get(key, {}) if isinstance(data, dict) else data
        try:
            return msgspec.convert(data, shape)
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$", f"`{keys}").replace("`.", "`")
            raise self.error(problem if " at " in problem or not keys else f"{problem} - at `{keys}`") from None

    def tables(self, keys: str) -> list[tuple[str, Toml]]:
        """Those under dotted keys, by names that may hold dots themselves."""
        return [(name, replace(self, data=data)) for name, data in self.at(keys, dict[str, dict[str, Any]]).items()]

    def error(self, problem: str) -> InputError:
        return InputError("bad-file", f"{self.path}: {problem}", "correct it there.")

    def origin(self, text: str, after: str = "") -> str:
        """The line of a string or a key, looked for from the key `after` on. TOML's parser keeps no places."""
        start = self._place(after, 0) if after else 0
        place = self._place(text, start or 0) or self._place(text, 0)
        return f"{self.path}:{self.text.count(chr(10), 0, place) + 1}" if place is not None else str(self.path)

    @cached_property
    def _name_lines(self) -> dict[str, int]:
        lines = enumerate(self.text.split("\n"), start=1)
        return {line[6:].strip("\"' \r"): number for number, line in lines if line.startswith("name =")}

    def origin_of_package(self, name: str) -> str:
        """In a lock, which is too long to search for each."""
        return f"{self.path}:{self._name_lines[name]}" if name in self._name_lines else str(self.path)

    def entries(self, texts: Iterable[str], after: str = "") -> list[Requirement]:
        return [Requirement(text, self.origin(text, after)) for text in texts]

    def _place(self, text: str, start: int) -> int | None:
        word = re.escape(text)
        found = re.compile(rf"""(?m)["']{word}["']|^[ \t]*{word}[ \t]*=|\.{word}[.\]]""").search(self.text, start)
        return found.start() if found else None


def read_toml(path: Path, limit_mb: int = MAX_MEGABYTES) -> Toml:
    # Text copied from a web page has no-break spaces.
    text = read_text(path, limit_mb).replace("\u00a0", " ")
    try:
        return Toml(path, text, msgspec.toml.decode(text))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError("bad-file", f"{path}: not valid TOML: {error}", "correct it there.") from None
