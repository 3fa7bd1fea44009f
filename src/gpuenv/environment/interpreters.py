"""Environments that are named by their Python, or that are venvs."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from gpuenv.engine.env_folders import environment_folders
from gpuenv.environment.layout import is_environment
from gpuenv.environment.locate import find_environment, is_path
from gpuenv.hooks.switch import is_venv
from gpuenv.model.finding import InputError
from gpuenv.support.files import real_path

if TYPE_CHECKING:
    from gpuenv.model.environment import Environment


def find_interpreter(python: str, must_be_here: bool = True) -> Path:
    """Links are not followed, since a venv's Python is a link to another."""
    python = os.path.expanduser(python)
    found = shutil.which(python) or (python.lower().endswith(".exe") and os.path.isfile(python) and python)
    if found and (must_be_here or os.path.dirname(python)):
        return Path(os.path.abspath(found))
    if must_be_here or not python:
        fix = "give the interpreter, as in --python ENV/bin/python."
        raise InputError("usage", f"--python: {python!r} is not a program", fix)
    return Path(python)


def prefix_of_interpreter(python: Path) -> Path:
    return python.parent.parent if python.parent.name in ("bin", "Scripts") else python.parent


def environment_of_interpreter(python: str) -> Environment:
    path = find_interpreter(python)
    for prefix in map(prefix_of_interpreter, (path, real_path(path))):
        if is_environment(prefix) or is_venv(prefix):
            return find_conda_or_venv(prefix)
    fix = "give the Python of a conda environment or a venv; the system's packages are its package manager's."
    raise InputError("not-an-environment", f"{path} is in neither a conda environment nor a venv", fix)


def find_conda_or_venv(name_or_path: str | Path | None) -> Environment:
    """With none named, an active venv comes before the conda environment that it was activated in."""
    from gpuenv.environment.transaction import settle
    from gpuenv.model.environment import Environment

    text = name_or_path or os.environ.get("VIRTUAL_ENV")
    if not text or not is_venv(prefix := real_path(text)) or _names_conda_environment(text):
        return find_environment(name_or_path)
    settle(prefix)
    return Environment(prefix)


def _names_conda_environment(text: str | Path) -> bool:
    return (
        isinstance(text, str)
        and not is_path(text)
        and any(is_environment(each / text) for each in environment_folders())
    )
