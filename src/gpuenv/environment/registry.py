"""conda's list of environments, and Jupyter's of kernels."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gpuenv.engine.env_folders import environment_folders
from gpuenv.environment.layout import is_environment
from gpuenv.support.files import write_whole

if TYPE_CHECKING:
    from gpuenv.model.environment import Environment


def _conda_list() -> Path:
    return Path.home() / ".conda" / "environments.txt"


def _registered() -> list[str]:
    return os.fsdecode(_conda_list().read_bytes()).splitlines() if os.access(_conda_list(), os.R_OK) else []


def register(prefix: Path) -> None:
    """As in conda, a read-only home only means that `conda env list` will not show it."""
    if str(prefix) not in _registered():
        with contextlib.suppress(OSError):
            _conda_list().parent.mkdir(exist_ok=True)
            with _conda_list().open("ab") as file:
                file.write(os.fsencode(f"{prefix}\n"))


def unregister(prefix: Path) -> None:
    shutil.rmtree(_kernel_folder(prefix), ignore_errors=True)
    if str(prefix) in (lines := _registered()):
        with contextlib.suppress(OSError):
            write_whole(_conda_list(), "".join(f"{line}\n" for line in lines if line != str(prefix)))


def known_environments() -> dict[Path, str | None]:
    """Prefix -> its name, where it has one."""
    found: dict[Path, str | None] = {Path(line): None for line in _registered() if line.strip()}
    for folder in environment_folders():
        found.update({path.resolve(): path.name for path in sorted(folder.glob("*"))})
    return {prefix: name for prefix, name in found.items() if os.access(prefix, os.X_OK) and is_environment(prefix)}


def _kernel_folder(prefix: Path) -> Path:
    """Named by the prefix's digest too, so that it never takes the place of another kernel."""
    import platformdirs

    usual = platformdirs.user_data_path("jupyter", appauthor=False, roaming=True)
    data = os.environ.get("JUPYTER_DATA_DIR") or (
        Path.home() / "Library/Jupyter" if sys.platform == "darwin" else usual
    )
    name = re.sub(r"[^a-z0-9._-]", "_", prefix.name.lower())
    return Path(data, "kernels", f"gpuenv-{name}-{hashlib.sha256(os.fsencode(prefix)).hexdigest()[:6]}")


def register_kernel(environment: Environment) -> Path:
    """The environment's Python sets its own variables, so the kernel needs no activation."""
    spec = {
        "argv": [str(environment.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": f"Python ({environment.prefix.name})",
        "language": "python",
    }
    folder = _kernel_folder(environment.prefix)
    write_whole(folder / "kernel.json", json.dumps(spec, indent=1))
    return folder
