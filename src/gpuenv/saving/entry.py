"""One package's entry in a file, as it is to become."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gpuenv.model.finding import InputError
from gpuenv.model.profile import Requirement


@dataclass(frozen=True)
class EntryEdit:
    """`old` is None for an entry to add, and `new` for one to remove."""

    section: Literal["conda", "pip"]
    old: Requirement | None
    new: str | None

    @property
    def place(self) -> tuple[Path, int | None] | None:
        """The file that holds the old entry, and its line from 1."""
        if not self.old or not self.old.origin:
            return None
        file, _, line = self.old.origin.rpartition(":")
        return (Path(file), int(line)) if line.isdecimal() else (Path(self.old.origin), None)


def cannot_save(path: Path | str, why: str) -> InputError:
    fix = "leave out --save, or edit the file yourself and run `gpuenv update ENV -f SOURCE`."
    return InputError("usage", f"--save cannot edit {path}: {why}", fix)
