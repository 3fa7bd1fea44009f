"""Where conda keeps named environments. Light enough for `gpuenv run` to import."""

from __future__ import annotations

import os
from pathlib import Path

from gpuenv.engine.condarc import conda_root, settings_files
from gpuenv.support.files import typed_path


def environment_folders() -> list[Path]:
    """In conda's order. The settings are parsed only where a file may name one."""
    named = (os.environ.get("CONDA_ENVS_DIRS") or os.environ.get("CONDA_ENVS_PATH") or "").split(os.pathsep)
    if any(b"envs_" in path.read_bytes().replace(b"\0", b"") for path in settings_files()):
        from gpuenv.engine.settings import load_settings

        named = list(load_settings().envs_dirs)
    root = conda_root()
    usual = [*([root / "envs"] if root else []), Path.home() / ".conda" / "envs"]
    return list(dict.fromkeys([*(typed_path(folder).absolute() for folder in named if folder), *usual]))
