"""Editing a requirements file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from gpuenv.saving.entry import EntryEdit, cannot_save

_COMMENT = re.compile(r"\s+#.*")


def edit_requirements(text: str, path: Path, edits: Sequence[EntryEdit]) -> str:
    if "--hash" in text and any(edit.new for edit in edits):
        raise cannot_save(path, "it holds hashes, which the tool that wrote it must add")
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.splitlines(keepends=True)
    for edit in edits:
        if edit.place and edit.place[1]:
            _replace(lines, edit.place[1] - 1, edit.new)
    kept = "".join(lines)
    added = [f"{edit.new}{newline}" for edit in edits if not edit.old]
    is_unended = added and kept and not kept.endswith(("\n", "\r"))
    return "".join([kept, newline if is_unended else "", *added])


def _replace(lines: list[str], first: int, new: str | None) -> None:
    """Lines are emptied, not deleted, so that the other edits' numbers hold."""
    last = first
    while last + 1 < len(lines) and _COMMENT.sub("", lines[last]).rstrip().endswith("\\"):
        last += 1
    body = lines[last].rstrip("\r\n")
    comment = found[0] if (found := _COMMENT.search(body)) else ""
    written = new + comment + lines[last][len(body) :] if new else ""
    lines[first : last + 1] = [written, *[""] * (last - first)]
