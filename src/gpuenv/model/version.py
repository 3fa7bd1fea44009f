"""Version numbers: of drivers, toolkits, compute capabilities and packages."""

from __future__ import annotations

import re
from functools import cache, total_ordering
from typing import Any

_NUMBERS = re.compile(r"\d+(?:\.\d+)*")


@cache
def _in_condas_order(text: str) -> Any:
    """py-rattler is slow to load, so only a version with more than numbers in it comes here."""
    from rattler import Version as CondaVersion
    from rattler.exceptions import InvalidVersionError

    try:
        return CondaVersion(text)
    except InvalidVersionError:
        return CondaVersion(str(Version(text).release))


@total_ordering
class Version:
    """Compares as conda does (2.0rc1 < 2 == 2.0 < 2.10), but for a +tag, and prints as it was written."""

    __slots__ = ("_is_plain", "_key", "_public", "_text", "parts")

    def __init__(self, text: str) -> None:
        numbers = _NUMBERS.match(text.rpartition("!")[2])
        if not numbers:
            raise ValueError(f"{text!r} is not a version number")
        self._text, self._public = text, text.partition("+")[0]
        self._is_plain = numbers[0] == self._public
        self.parts = tuple(int(part) for part in numbers[0].split("."))
        key = list(self.parts)
        while key and key[-1] == 0:
            key.pop()
        self._key = tuple(key)

    @property
    def release(self) -> Version:
        """The leading numbers alone: 2.0 for 2.0rc1."""
        return self if self._is_plain else Version(".".join(map(str, self.parts)))

    @property
    def major(self) -> int:
        return self.parts[0]

    @property
    def minor(self) -> int:
        return self.parts[1] if len(self.parts) > 1 else 0

    @property
    def major_minor(self) -> Version:
        return Version(f"{self.major}.{self.minor}")

    @property
    def next_minor(self) -> Version:
        return Version(f"{self.major}.{self.minor + 1}")

    @classmethod
    def from_digits(cls, digits: str) -> Version:
        """NVIDIA's run-together form, whose last digit is the minor: 118 is 11.8, 86 is 8.6."""
        return cls(f"{int(digits[:-1] or 0)}.{digits[-1]}")

    @property
    def digits(self) -> str:
        return f"{self.major}{self.minor}"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Version) or self._key != other._key:
            return False
        if self._public == other._public or (self._is_plain and other._is_plain):
            return True
        return not (self < other or other < self)

    def __lt__(self, other: Version) -> bool:
        if self._is_plain and other._is_plain:
            return self._key < other._key
        return bool(_in_condas_order(self._public) < _in_condas_order(other._public))

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Version({self._text!r})"
