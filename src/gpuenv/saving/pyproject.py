"""Editing a pyproject.toml: the standard lists, or Poetry's tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from tomlkit.exceptions import TOMLKitError

from gpuenv.profiles.pip_syntax import local_path
from gpuenv.saving.entry import EntryEdit, cannot_save


def edit_pyproject(text: str, path: Path, edits: Sequence[EntryEdit]) -> str:
    try:
        document = tomlkit.parse(text)
        for edit in edits:
            _apply(document, path, edit)
    except (TOMLKitError, InvalidRequirement) as error:
        raise cannot_save(path, str(error).splitlines()[0]) from None
    return tomlkit.dumps(document)


def _apply(document: Any, path: Path, edit: EntryEdit) -> None:
    if edit.new and (edit.new.startswith("-") or local_path(edit.new)) and " @ " not in edit.new:
        raise cannot_save(path, f"its lists take no paths or options, such as `{edit.new}`")
    if edit.old is None:
        _add(document, path, edit.new or "")
    elif not _replace(document, Requirement(edit.old.text), edit.new):
        raise cannot_save(path, f"none of its lists holds `{edit.old.text}`")


def _at(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key, {})
    return document


def _add(document: Any, path: Path, line: str) -> None:
    project, poetry = _at(document, "project"), _at(document, "tool", "poetry", "dependencies")
    name = Requirement(line).name  # which refuses a URL with no name
    if poetry and "dependencies" not in project:
        _set_for_poetry(poetry, name, line)
    elif "project" not in document or "dependencies" in project.get("dynamic", ()):
        raise cannot_save(path, "its [project] table does not list the dependencies")
    else:
        project.setdefault("dependencies", []).append(line)


def _replace(document: Any, old: Requirement, new: str | None) -> bool:
    """In the first list that has it, since the main one comes first and the others may not be in use."""
    for entries in _standard_lists(document):
        for index, entry in enumerate(entries):
            if isinstance(entry, str) and _same(Requirement(entry), old):
                if new:
                    entries[index] = new
                else:
                    del entries[index]
                return True
    for table in _poetry_tables(document):
        for key in (key for key in table if canonicalize_name(key) == canonicalize_name(old.name)):
            _set_for_poetry(table, key, new)
            return True
    return False


def _same(one: Requirement, other: Requirement) -> bool:
    return canonicalize_name(one.name) == canonicalize_name(other.name) and one.specifier == other.specifier


def _standard_lists(document: Any) -> Iterator[Any]:
    yield _at(document, "project", "dependencies")
    yield from _at(document, "project", "optional-dependencies").values()
    yield from _at(document, "dependency-groups").values()
    yield _at(document, "tool", "uv", "dev-dependencies")


def _poetry_tables(document: Any) -> Iterator[Any]:
    poetry = _at(document, "tool", "poetry")
    yield _at(poetry, "dependencies")
    yield from (_at(group, "dependencies") for group in _at(poetry, "group").values())
    yield _at(poetry, "dev-dependencies")


def _set_for_poetry(table: Any, key: str, line: str | None) -> None:
    if line is None:
        del table[key]
        return
    asked = Requirement(line)
    place = {"url": asked.url} if asked.url else {"version": str(asked.specifier) or "*"}
    details = {**place, **({"extras": sorted(asked.extras)} if asked.extras else {})}
    if isinstance(table.get(key), dict):  # its source and conditions stay
        table[key].update(details)
        return
    inline = tomlkit.inline_table()
    inline.update({**details, **({"markers": str(asked.marker)} if asked.marker else {})})
    table[key] = inline["version"] if list(inline) == ["version"] else inline
