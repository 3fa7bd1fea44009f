"""Telling an export's lines that are there only because something needed them."""

from __future__ import annotations

import re
from collections.abc import Iterable

# An export lists these, and pins everything; a person would not.
CONDA_SIGNS = frozenset(("ca-certificates", "openssl", "sqlite", "libffi", "zlib", "xz", "tk", "readline", "ncurses"))
_PIP_SIGNS = frozenset(("idna", "zipp", "pyasn1", "oauthlib"))
_PLUMBING = re.compile(
    r"_.*|lib(?!rosa).*|xorg-.*|.*_impl_.*|.*-cpp|python_abi|(mkl|qt|font|cuda)(-.*)?|nsight-.*|gds-tools"
)


def is_conda_export(pinned: Iterable[str]) -> bool:
    return len(CONDA_SIGNS.intersection(pinned)) > 1


def is_pip_export(projects: Iterable[str]) -> bool:
    return not _PIP_SIGNS.isdisjoint(projects)


def is_plumbing(name: str) -> bool:
    """By its name alone."""
    return bool(_PLUMBING.fullmatch(name))


def is_first_version(version: str) -> bool:
    """Any two projects of one name may share it."""
    return bool(re.fullmatch(r"0\.0[\d.]*|0\.1(\.0)?|1\.0(\.0)?", version))
