"""Where conda keeps its settings. Light enough for `gpuenv run` to import."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path


def conda_root() -> Path | None:
    """The base folder of the user's conda or mamba, where the shell names one."""
    if program := os.environ.get("CONDA_EXE"):
        return Path(program).parent.parent
    root = os.environ.get("CONDA_ROOT") or os.environ.get("MAMBA_ROOT_PREFIX")
    return Path(root) if root else None


@cache
def built_in_defaults(root: Path | None, for_windows: bool) -> tuple[str, ...]:
    """The URLs that the conda in `root` means by `defaults`. Starting it to ask would take a second."""
    name = f"DEFAULT_CHANNELS_{'WIN' if for_windows else 'UNIX'}"
    for packages in ("lib/python*/site-packages", "Lib/site-packages"):
        for path in root.glob(f"{packages}/conda/base/constants.py") if root else ():
            if found := re.search(rf"^{name}\b[^=]*= \((.*?)\)", path.read_text("utf-8"), re.MULTILINE | re.DOTALL):
                return tuple(re.findall(r"\w+://[^\"']+", found[1]))
    return ()


def _files() -> Iterator[Path]:
    """In conda's order: a later file wins."""
    home, env = Path.home(), os.environ.get
    system = ["C:/ProgramData/conda"] if os.name == "nt" else ["/etc/conda", "/var/lib/conda"]
    xdg = env("XDG_CONFIG_HOME") and Path(os.environ["XDG_CONFIG_HOME"], "conda")

    def inside(*folders: str | Path | None) -> Iterator[Path]:
        for folder in map(Path, filter(None, folders)):
            yield from (folder / ".condarc", folder / "condarc", *sorted(folder.glob("condarc.d/*.y*ml")))

    yield from inside(*system, conda_root(), xdg, home / ".config/conda", home / ".conda")
    yield from (home / ".condarc", home / ".mambarc")
    yield from inside(env("CONDA_PREFIX"))
    yield from map(Path, filter(None, [env("CONDARC")]))


def settings_files() -> list[Path]:
    return [path for path in _files() if os.access(path, os.R_OK) and path.is_file()]
