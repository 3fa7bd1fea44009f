"""A requirements file: pip's, or what `conda list --export` writes under the same name."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from gpuenv.model.finding import InputError
from gpuenv.model.profile import Requirement
from gpuenv.profiles.pip_syntax import MAX_MEGABYTES
from gpuenv.projects.declared import Needs
from gpuenv.support.text import read_text

_EXPORTED = re.compile(r"([\w.-]+)=([\w.!+]+)=([\w.+]+)")


def read_requirements(path: Path) -> Needs:
    """pip's own kind is given as a `-r` line, which is read in once it is chosen."""
    lines = []
    with suppress(InputError):  # said when the file is read in, if it ever is
        lines = [line.strip() for line in read_text(path, MAX_MEGABYTES).splitlines()]
    entries = {f"{path}:{number}": line for number, line in enumerate(lines, 1) if line and not line.startswith("#")}
    exported = {origin: found for origin, line in entries.items() if (found := _EXPORTED.fullmatch(line))}
    if not exported or len(exported) < len(entries):
        return Needs([Requirement(f"-r {path.as_uri()}")])
    needs = Needs()
    for origin, found in exported.items():
        if found[3] == "pypi_0":
            needs.pip.append(Requirement(f"{found[1]}=={found[2]}", origin))
        else:
            needs.conda.append(Requirement(found[0], origin))
    return needs
