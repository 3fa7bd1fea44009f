"""setup.py: the arguments of its call to setup(), worked out without running it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from gpuenv.model.finding import Finding, InputError
from gpuenv.model.profile import Requirement
from gpuenv.projects.declared import Declared, Needs
from gpuenv.projects.hardware import OTHER_HARDWARE, Hardware, names
from gpuenv.projects.lines import with_markers
from gpuenv.projects.python_source import parse_python
from gpuenv.projects.readers.static_values import UNKNOWN, FromFile, Script

MAX_LINES = 5000


def read_setup_py(path: Path, hardware: Hardware) -> Declared:
    try:
        tree = parse_python(path)
    except SyntaxError as error:
        message = f"{path}:{error.lineno or 1}: not valid Python 3: {error.msg}"
        raise InputError("bad-file", message, "correct it, or name a requirements file instead.") from None
    script = Script(tree, path, hardware.platform)
    if (arguments := script.arguments_of("setup")) is None:
        return Declared([path])  # a script of that name need not describe a package
    places = {node.value: node.lineno for node in ast.walk(tree) if isinstance(node, ast.Constant)}

    def entries(value: object, marker: str = "") -> list[Requirement]:
        lines = (line for line in _lines(value) if line)
        return [Requirement(with_markers(line, marker), f"{path}:{places.get(line, script.line)}") for line in lines]

    name, python = arguments.get("name"), arguments.get("python_requires")
    declared = Declared([path], name if isinstance(name, str) else None, is_package=True)
    declared.python = next(iter(entries(python)), None) if isinstance(python, str) else None
    needs = arguments.get("install_requires", UNKNOWN if UNKNOWN in arguments else None)
    declared.needs = Needs(entries(needs))
    declared.computed_at = f"{path}:{script.line}" if None in _lines(needs) else None
    extras = arguments.get("extras_require")
    for key, value in extras.items() if isinstance(extras, dict) else ():
        extra, _, marker = str(key).partition(":")
        if key is not UNKNOWN and None not in _lines(value):
            part = declared.extras.setdefault(canonicalize_name(extra), Needs()) if extra else declared.needs
            part.pip += entries(value, marker)
    declared.notes += _conditional(script, needs)
    return declared


def _lines(value: object) -> list[str | None]:
    """None stands for each part that is not known. A list may hold itself."""
    lines: list[str | None] = []
    waiting = [value]
    for _ in range(MAX_LINES):
        if not waiting:
            return lines
        if isinstance(part := waiting.pop(), list):
            waiting += reversed(part[:MAX_LINES])
        elif isinstance(part, FromFile):
            # One for other hardware is what the script falls back on when its tests cannot be followed.
            lines += [None if names(f"cpu|{OTHER_HARDWARE}", name) else f"-r {name}" for name in part.names]
        elif part is not None:
            lines += map(str.strip, part.splitlines()) if isinstance(part, str) else [None]
        if len(waiting) + len(lines) > MAX_LINES:
            break
    return [None]


def _conditional(script: Script, needs: object) -> Iterator[Finding]:
    for line, target, added in script.passed_over:
        if target is needs:
            what = ", ".join(text or "more" for text in _lines(added))
            message = f"{script.path}:{line}: {what} is left out: setup.py asks for it only under a condition"
            yield Finding("line-left-out", message, "if you need it, add it with `gpuenv install ENV --pip NAME`.")
