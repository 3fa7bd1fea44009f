"""Small pieces of English for messages."""

from __future__ import annotations

from collections.abc import Iterable


def listed(items: Iterable[object], joint: str = "and") -> str:
    *first, last = [str(item) for item in items] or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A question to put before a fix, or nothing where no known word is close."""
    import difflib

    close = difflib.get_close_matches(typed, list(known), n=3)
    return f"did you mean {listed(close, 'or')}? " if close else ""


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def some(items: Iterable[str], most: int = 10) -> tuple[str, ...]:
    """The first few, and how many more there are."""
    every = tuple(items)
    return (*every[:most], f"{len(every) - most} more") if len(every) > most + 1 else every
