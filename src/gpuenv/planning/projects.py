"""Which of PyPI's projects a conda package is."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from packaging.utils import canonicalize_name

from gpuenv.model.plan import Package
from gpuenv.stacks.compatibility import compatibility
from gpuenv.stacks.definitions import stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.specs import spec_name

# Packages that tell pip that they are a second project too.
_ALSO = {"py-opencv": "opencv-python-headless"}


def is_python_package(package: Package) -> bool:
    return package.noarch == "python" or any(spec_name(text) in ("python", "python_abi") for text in package.depends)


def conda_names_of(project: str) -> list[str]:
    """The names that a project may have in conda."""
    known = [name for name, meant in compatibility().projects.items() if meant == project]
    return list(dict.fromkeys((*known, project, project.replace("-", "_"))))


@cache
def project_of(conda_name: str) -> str:
    """The name that a conda package has for pip."""
    own = (row.project for row in wheels().values() if conda_name == stacks()[row.name].package)
    usual = compatibility().projects.get(name := canonicalize_name(conda_name), name)
    return usual if any(re.fullmatch(row.names, name) for row in wheels().values()) else next(own, usual)


def by_project(packages: Iterable[Package]) -> dict[str, Package]:
    """The Python packages among these, under each name that pip knows them by."""
    own = list(filter(is_python_package, packages))
    return {project_of(p.name): p for p in own} | {_ALSO[p.name]: p for p in own if p.name in _ALSO}
