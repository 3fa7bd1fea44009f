"""What packages do not declare: their other names, and the releases that break code: the adapt.yaml files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from gpuenv.model.version import Version
from gpuenv.stacks.folders import stack_files
from gpuenv.support.values import load_table


@dataclass(frozen=True)
class Break:
    # A pattern of whole names, conda's and pip's.
    names: str
    at: Version
    what: str
    # Files for this Python or an earlier one were written before it.
    after_python: Version | None = None


@dataclass(frozen=True)
class Floor:
    """Below `floor`, a project fails beside another from `since` on, and neither declares it."""

    project: str
    floor: Version
    beside: str
    since: Version

    @property
    def why(self) -> str:
        return f"before {self.floor}, it fails beside {self.beside} {self.since} and later"

    @property
    def why_capped(self) -> str:
        return f"from {self.since} on, it fails beside {self.project} before {self.floor}"


@dataclass(frozen=True)
class Compatibility:
    # Pattern of names in other channels -> conda-forge's name.
    renamed: dict[str, str] = field(default_factory=dict)
    # Patterns of packages that only select a build or are part of one, and say nothing once that is chosen.
    selectors: tuple[str, ...] = ()
    # Patterns of PyPI projects that a framework's wheel pins for itself.
    wheel_parts: tuple[str, ...] = ()
    # PyPI projects that compute on a GPU, have no wheel table, and do not say so in their names.
    gpu_projects: tuple[str, ...] = ()
    # Packages of other channels whose makers publish them on PyPI too.
    on_pypi: tuple[str, ...] = ()
    # Project -> the first Python that has it built in. There, the project hides the real thing or does not build.
    backports: dict[str, Version] = field(default_factory=dict)
    # Stack -> conda's packages that are compiled against it, and that have no CUDA wheel in the default index.
    extensions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Those of them whose only wheel in the default index is a CPU build, and that have no source there.
    cpu_only_on_pypi: tuple[str, ...] = ()
    # conda's name -> PyPI's, where they differ.
    projects: dict[str, str] = field(default_factory=dict)
    # Stack -> the projects that hold the same files as its GPU wheel.
    stands_in_for: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Stack -> front ends that compute with it, and do not depend on it.
    front_ends: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Stack -> other frameworks' projects that some of its wheels depend on, and never use.
    brings: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Stacks whose conda builds load the CUDA libraries of another framework's wheels, which may be too old for them.
    misled_by_wheels: tuple[str, ...] = ()
    # conda's package -> the pattern of the C headers that it holds.
    headers: dict[str, str] = field(default_factory=dict)
    breaks: tuple[Break, ...] = ()
    floors: tuple[Floor, ...] = ()

    def forge_name(self, name: str) -> str | None:
        return next((meant for pattern, meant in self.renamed.items() if re.fullmatch(pattern, name)), None)

    def libraries_of(self, includes: Iterable[str]) -> dict[str, str]:
        """conda's package -> one of these headers that it holds."""
        pairs = ((name, header) for header in sorted(includes, reverse=True) for name in self.headers)
        return {name: header for name, header in pairs if re.fullmatch(self.headers[name], header)}

    def breaks_after(self, name: str, version: Version) -> list[Break]:
        return [row for row in self.breaks if re.fullmatch(row.names, name) and version < row.at]


@cache
def compatibility() -> Compatibility:
    merged: dict[str, Any] = asdict(Compatibility())
    for path in (Path(__file__).with_name("adapt.yaml"), *stack_files("adapt.yaml").values()):
        for key, rows in vars(load_table(path, Compatibility)).items():
            merged[key] = merged[key] | rows if isinstance(rows, dict) else merged[key] + rows
    return Compatibility(**merged)
