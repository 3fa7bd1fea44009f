"""What a build needs beside the environment's own packages, when it is not isolated from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from gpuenv.formats.inventory import Inventory
from gpuenv.model.version import Version
from gpuenv.projects.toml import Table, read_toml
from gpuenv.stacks.extensions import extends_framework, extensions
from gpuenv.support.text import read_text

# Extensions' scripts import or run these without declaring them.
_USUAL = ("wheel", "ninja", "packaging", "psutil", "numpy", "cython", "editables")
# Many still import pkg_resources, which later releases lack.
_SETUPTOOLS = "setuptools<81"


class _BuildSystem(Table):
    requires: tuple[str, ...] = ()


def build_requirements(folder: Path) -> tuple[str, ...]:
    path = folder / "pyproject.toml"
    return read_toml(path).at("build-system", _BuildSystem).requires if path.is_file() else ()


def is_extension(folder: Path) -> bool:
    script = folder / "setup.py"
    return script.is_file() and extends_framework(read_text(script, 2))


def missing_tools(declared: Sequence[str], inventory: Inventory) -> list[str]:
    """What the environment has is used as it is, whatever version the script asks for. setuptools is the exception."""
    installed = {each.name: each.version for each in inventory.distributions}
    frameworks = {row.project for row in extensions()}
    wanted = [text for text in (*declared, *_USUAL) if _name(text) not in (*installed, *frameworks, "setuptools")]
    own = [text for text in declared if _name(text) == "setuptools"]
    needed = [*_framework_helpers(installed), _SETUPTOOLS]
    return [*wanted, *(needed if _agree([*own, *needed]) else []), *own]


def _framework_helpers(installed: dict[str, str]) -> Iterator[str]:
    for row in extensions():
        if version := installed.get(row.project):
            yield from (text for text, span in row.helpers.items() if Version(version.partition("+")[0]) in span)


def _agree(texts: Sequence[str]) -> bool:
    """Whether some release of setuptools meets them all."""
    bounds = [Requirement(text).specifier for text in texts if _name(text) == "setuptools"]
    return any(all(f"{major}.99" in each for each in bounds) for major in range(40, 81))


def _name(text: str) -> str:
    try:
        return canonicalize_name(Requirement(text).name)
    except InvalidRequirement:
        return text  # the installer says what is wrong with it
