"""The settings that uv takes only from a file, and keeping apart what it builds for different GPUs."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from gpuenv.support.files import cache_folder, write_whole
from gpuenv.support.text import read_text


@dataclass(frozen=True)
class UvSettings:
    # The folder that the file is written to.
    scratch: str
    # Stands for all that a build depends on and uv does not know of, such as the GPUs.
    built_for: str
    # The user's uv.toml, which this file takes the place of.
    own: Path | None = None

    def options(self, tables: Iterable[str] = (), building: Iterable[str] = ()) -> list[str | Path]:
        """uv keys a wheel that it has built by the variables set here for its project.

        They are set for those in the cache, and for `building`. Any other project is built anew as it is.
        """
        names = sorted({*_built_projects(), *building})
        variables = f"{{ DIST_EXTRA_CONFIG = {json.dumps(str(self._build_folder_setting()))} }}" if names else ""
        keyed = (f"{json.dumps(name)} = {variables}\n" for name in names)
        own = read_text(self.own, 1) if self.own and self.own.is_file() else ""
        write_whole(Path(self.scratch, "uv.toml"), "".join([own, "\n", *tables, "[extra-build-variables]\n", *keyed]))
        return ["--project", self.scratch]

    def _build_folder_setting(self) -> Path:
        """uv builds each time in the same copy of the source, where setuptools would find its old objects fresh."""
        path = cache_folder() / "targets" / f"{self.built_for}.cfg"
        if not path.is_file():
            write_whole(path, f"[build]\nbuild_base = build/{self.built_for}\n")
        return path


def _built_projects() -> set[str]:
    names: set[str] = set()
    for bucket in (cache_folder() / "uv").glob("sdists-v*"):
        for _, folders, files in os.walk(bucket):
            folders[:] = [name for name in folders if name != "src"]
            names |= {canonicalize_name(name.partition("-")[0]) for name in files if name.endswith(".whl")}
    return names
