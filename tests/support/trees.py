"""A folder's files as a dictionary."""

import os
from pathlib import Path


def plant(folder, files):
    for name, text in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def files_in(folder):
    """Without links, and without gpuenv's journals."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    found = {str(path.relative_to(folder)): path for path in paths if not path.is_symlink()}
    return {name: path.read_text("latin-1") for name, path in found.items() if not name.startswith(".gpuenv/")}
