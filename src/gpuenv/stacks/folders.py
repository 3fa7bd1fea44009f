"""Finding the stacks: gpuenv's own folders, and those that other distributions add.

Each kind of file has its own reader, so a command loads only what it uses.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata, util
from pathlib import Path
from types import ModuleType

from gpuenv.model.finding import InputError
from gpuenv.support.wording import did_you_mean, listed

ENTRY_POINTS = "gpuenv.stacks"
_TABLES = (
    "stack.yaml",
    "proof.yaml",
    "wheels.yaml",
    "extensions.yaml",
    "adapt.yaml",
    "logs.yaml",
    "audit.yaml",
    "archive.yaml",
    "repair.yaml",
    "run.yaml",
)


@dataclass(frozen=True)
class StackFolder:
    path: Path
    # The name that imports it.
    package: str


@cache
def stack_folders() -> dict[str, StackFolder]:
    own = (path.parent for path in sorted(Path(__file__).parent.glob("*/stack.yaml")))
    folders = {path.name: StackFolder(path, f"gpuenv.stacks.{path.name}") for path in own}
    for entry in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        if entry.name in (*folders, "probes"):
            raise _bad_entry(entry, "that name is taken")
        folders[entry.name] = _outside_folder(entry)
    for folder in folders.values():
        _refuse_unknown_tables(folder.path)
    return folders


def stack_files(file_name: str) -> dict[str, Path]:
    """That file, by stack name, of every stack that has one."""
    return {name: path for name, folder in stack_folders().items() if (path := folder.path / file_name).is_file()}


def stack_module(stack: str, name: str) -> ModuleType | None:
    if stack not in stack_files(f"{name}.py"):
        return None
    return import_module(f"{stack_folders()[stack].package}.{name}")


def _outside_folder(entry: metadata.EntryPoint) -> StackFolder:
    if not re.fullmatch(r"[\w-]+", entry.name):
        raise _bad_entry(entry, "a name holds only letters, digits, `_` and `-`")
    try:
        spec = util.find_spec(entry.value)
    except Exception as error:  # a parent package is imported, and may raise anything
        raise _bad_entry(entry, f"{entry.value} cannot be imported: {error}") from None
    for path in map(Path, (spec and spec.submodule_search_locations) or ()):
        if (path / "stack.yaml").is_file():
            return StackFolder(path, entry.value)
    raise _bad_entry(entry, f"{entry.value} is not a package that holds a stack.yaml")


def _bad_entry(entry: metadata.EntryPoint, why: str) -> InputError:
    owner = entry.dist.name if entry.dist else entry.value
    fix = f"correct its entry point in the group {ENTRY_POINTS}, or uninstall {owner}."
    return InputError("bad-stack", f"{owner} adds the stack `{entry.name}`, but {why}", fix)


def _refuse_unknown_tables(folder: Path) -> None:
    for path in folder.glob("[!.]*.y*ml"):
        if path.name not in _TABLES:
            fix = f"{did_you_mean(path.name, _TABLES)}A stack's tables are {listed(_TABLES)}."
            raise InputError("bad-stack", f"{path} would never be read", fix)
