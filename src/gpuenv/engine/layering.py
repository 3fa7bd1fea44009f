"""Merging settings files as conda does: a later file wins, unless an earlier one says #!final, #!top or #!bottom."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gpuenv.support.documents import Value

_MARK = re.compile(r"\s#[#!]*(final|top|bottom)[#!]*\s*$")


@dataclass(frozen=True)
class Entry:
    """A value in one file, with the mark in its comment."""

    content: str | list[Entry] | dict[str, Entry]
    mark: str | None = None

    @property
    def plain(self) -> Any:
        if isinstance(self.content, dict):
            return {name: entry.plain for name, entry in self.content.items()}
        return [entry.plain for entry in self.content] if isinstance(self.content, list) else self.content


def entry_at(key: Value, value: Value) -> Entry:
    """The mark of a list or mapping follows its key, or else its closing bracket."""
    what, is_flow = key.text("a key"), getattr(value.node, "flow_style", True)
    mark = _mark(key) or (_mark(value) if is_flow else None)
    if value.is_mapping:
        return Entry({k.text(what): entry_at(k, item) for k, item in value.pairs(what) if not item.is_empty}, mark)
    if isinstance(value.node.value, list):
        return Entry([Entry(_text(item, what), None if is_flow else _mark(item)) for item in value.items(what)], mark)
    return Entry(_text(value, what), mark)


def _text(value: Value, what: str) -> str:
    return os.path.expandvars(value.text(what))


def _mark(value: Value) -> str | None:
    found = _MARK.search(value.rest_of_line)
    return found[1] if found else None


def merged(entries: Sequence[Entry]) -> Entry:
    """Of one setting in each file that has it, the weakest file first."""
    entries = entries[: next((i + 1 for i, entry in enumerate(entries) if entry.mark == "final"), None)]
    if tables := [entry.content for entry in entries if isinstance(entry.content, dict)]:
        names = dict.fromkeys(name for table in tables for name in table)
        return Entry({name: merged([table[name] for table in tables if name in table]) for name in names})
    if lists := [entry.content for entry in entries if isinstance(entry.content, list)]:
        return Entry([Entry(text) for text in _joined(lists)])
    return entries[-1]


def _joined(lists: Sequence[list[Entry]]) -> list[str]:
    """A later file's items come first. Among marked ones, the earlier file gets the very top or bottom."""
    items = [item for each in reversed(lists) for item in each]
    top = [item.plain for each in lists for item in each if item.mark == "top"]
    bottom = [item.plain for item in items if item.mark == "bottom"]
    rest = dict.fromkeys([*top, *(item.plain for item in items)])
    return list(dict.fromkeys(reversed([*rest, *bottom])))[::-1]
