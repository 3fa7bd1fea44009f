"""An environment as a Tcl module file, for Lmod and Environment Modules.

Packages set their variables in shell scripts, so activation is run and watched: once with no variables, and once with
a mark in each that it set. Where a mark survives, the user's own value goes.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from gpuenv.deploy.credentials import is_credential
from gpuenv.hooks.activation import activation_script
from gpuenv.support.process import run
from gpuenv.support.secrets import holds_secret

_PATH = "/usr/bin:/bin"
# The shell's own, and what conda and the hooks keep in order to deactivate.
_NOT_OURS = re.compile(r"_|(OLD)?PWD|SHLVL|CONDA_(SHLVL|PROMPT_MODIFIER|BACKUP_\w+)|_GPUENV_\d+_\w+|__CONDA_\w+")
_MARK = re.compile(r"@gpuenv-(\w+)@")
_CONTROL = re.compile(r"[\x00-\x1f]")
_ENCODING = """\
# How this Tcl writes values. The one built into Lmod writes UTF-8, whatever its system encoding is.
set written [expr {[string match *.tcl [info nameofexecutable]] ? "utf-8" : [encoding system]}]"""


@dataclass(frozen=True)
class Activation:
    folders: tuple[str, ...]
    # Each variable's value where the user has none, and, with a mark in its place, where the user has one.
    alone: dict[str, str]
    joined: dict[str, str]

    @property
    def credentials(self) -> list[str]:
        return [name for name, value in self.alone.items() if is_credential(name, value)]

    @property
    def unsettable(self) -> list[str]:
        """Module systems cut a value at a line break, or hand the rest to the shell."""
        return [name for name, value in self.alone.items() if _CONTROL.search(value + self.joined[name])]


def watch_activation(prefix: Path) -> Activation:
    alone = _after_activation(prefix, {})
    folders = [folder for folder in alone.pop("PATH", "").split(":") if folder not in _PATH.split(":")]
    marks = {name: _mark(name) for name in alone}
    marked = _after_activation(prefix, marks)
    return Activation(tuple(folders), alone, {name: marked.get(name, value) for name, value in alone.items()})


def _after_activation(prefix: Path, before: Mapping[str, str]) -> dict[str, str]:
    script = activation_script(prefix, {}) + "exec /usr/bin/env -0"
    printed = run(["/bin/bash", "-c", script], doing=f"activating {prefix}", env={"PATH": _PATH, **before}, timeout=120)
    pairs = (entry.partition("=") for entry in sorted(printed.split("\0")))
    return {name: value for name, _, value in pairs if name.isidentifier() and not _NOT_OURS.fullmatch(name)}


def modulefile(prefix: Path, activation: Activation) -> str:
    names = [name for name, value in activation.alone.items() if not holds_secret(value + activation.joined[name])]
    lines = [
        f"module-whatis {_quoted('conda environment ' + re.sub(r'[^A-Za-z0-9_.+-]', '_', prefix.name))}",
        *(_path_change("prepend", "PATH", folder) for folder in reversed(activation.folders)),
        *(
            _setting(name, activation)
            for name in names
            if name not in (*activation.unsettable, *activation.credentials)
        ),
    ]
    start = ["#%Module1.0", "# Written by gpuenv. Export it again after changing the environment."]
    if any("$written" in line for line in lines):
        start.append(_ENCODING)
    return "\n".join([*start, *lines, ""])


def _setting(name: str, activation: Activation) -> str:
    alone, mark = activation.alone[name], _mark(name)
    joined = _MARK.sub(lambda other: mark if other[0] == mark else activation.alone[other[1]], activation.joined[name])
    if verb := {f"{alone}:{mark}": "prepend", f"{mark}:{alone}": "append"}.get(joined):
        return _path_change(verb, name, alone)
    return _pushed(name, alone, joined)


def _path_change(verb: str, name: str, folders: str) -> str:
    usual = f"{verb}-path {name} {_quoted(folders)}"
    if '"' not in folders and "\\" not in folders:
        return usual
    # Lmod passes these two on to Lua unescaped, except from pushenv.
    joined = f"{folders}:{_mark(name)}" if verb == "prepend" else f"{_mark(name)}:{folders}"
    return _either("[info exists env(LMOD_CMD)]", _pushed(name, folders, joined), usual)


def _pushed(name: str, alone: str, joined: str) -> str:
    """pushenv, since unloading a setenv would lose the user's earlier value."""
    push, theirs = f"pushenv {name}", f"$env({name})"
    if _mark(name) not in joined:
        return f"{push} {_quoted(alone)}"
    # Environment Modules takes back only the very value that was pushed.
    loading = f"{push} {_quoted(joined).replace(_mark(name), theirs)}"
    both = _either("[module-info mode remove]", f"{push} {theirs}", loading)
    return _either(f'[info exists env({name})] && {theirs} ne ""', both, f"{push} {_quoted(alone)}")


def _either(condition: str, then: str, otherwise: str) -> str:
    return f"if {{{condition}}} {{\n{indent(then, '    ')}\n}} else {{\n{indent(otherwise, '    ')}\n}}"


def _mark(name: str) -> str:
    return f"@gpuenv-{name}@"


def _quoted(text: str) -> str:
    escaped = re.sub(r'[\\"$\[\]{}]', r"\\\g<0>", text)
    return '"' + re.sub(r"[^\x00-\x7f]+", _as_bytes, escaped) + '"'


def _as_bytes(found: re.Match[str]) -> str:
    return "[encoding convertfrom $written " + "".join(f"\\u{byte:04x}" for byte in found[0].encode()) + "]"
