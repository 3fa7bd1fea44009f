"""From the name of a module to that of the package which brings it."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.utils import canonicalize_name

from gpuenv.support.values import load_table


@dataclass(frozen=True)
class _Names:
    projects: dict[str, str]
    standard: tuple[str, ...]


@cache
def _names() -> _Names:
    return load_table(Path(__file__).with_name("import_names.yaml"), _Names)


def known_project(module: str) -> str | None:
    parts = module.split(".")
    return _names().projects.get(".".join(parts[:2])) or _names().projects.get(parts[0])


def likely_project(module: str) -> str:
    return known_project(module) or canonicalize_name(module.partition(".")[0])


def is_standard(module: str) -> bool:
    top = module.partition(".")[0]
    return not known_project(top) and (top in sys.stdlib_module_names or top in _names().standard or top == "__main__")
