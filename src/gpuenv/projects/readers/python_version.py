""".python-version, as pyenv and uv write it."""

from __future__ import annotations

import re
from pathlib import Path

from gpuenv.model.profile import Requirement
from gpuenv.support.text import read_text

_VERSION = re.compile(r"\s*(?:c?python[-@]?)?([23]\.\d+)", re.IGNORECASE)


def read_python_version(path: Path) -> Requirement | None:
    """Any bug-fix release will do. None where the file names one of pyenv's environments."""
    for number, line in enumerate(read_text(path, 1).splitlines(), start=1):
        if found := _VERSION.match(line):
            return Requirement(found[1], f"{path}:{number}")
    return None
