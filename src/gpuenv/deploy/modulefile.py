"""An environment as a Tcl module file, for Lmod and Environment Modules.

Packages set their variables in shell scripts, so activation is run and watched: once with no variables, and once with
a mark in each that it set. Where a mark survives, the user's own value goes.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gpuenv.hooks.activation import activation_script
from gpuenv.support.process import run
from gpuenv.support.secrets import holds_secret

_PATH = "/usr/bin:/bin"
# The shell's own, and what conda and the hooks keep in order to deactivate.
_NOT_OURS = re.compile(r"_|(OLD)?PWD|SHLVL|CONDA_(SHLVL|PROMPT_MODIFIER|BACKUP_\w+)|_GPUENV_\d+_\w+|__CONDA_\w+")
_MARK = re.compile(r"@gpuenv-(\w+)@")
_CONTROL = re.compile(r"[\x00-\x1f]")


@dataclass(frozen=True)
class Activation:
    folders: tuple[str, ...]
    # Each variable's value where the user has none, and, with a mark in its place, where the user has one.
    alone: dict[str, str]
    joined: dict[str, str]

    @property
    def unsettable(self) -> list[str]:
        """Module systems cut a value at a line break, or hand the rest to the shell."""
        return [name for name, value in self.alone.items() if _CONTROL.search(value + self.joined[name])]


def watch_activation(prefix: Path) -> Activation:
    alone = _after_activation(prefix, {})
    folders = [folder for folder in alone.pop("PATH", "").split(":") if folder not in _PATH.split(":")]
    marks = {name: f"@gpuenv-{name}@" for name in alone}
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
        "#%Module1.0",
        "# Written by gpuenv. Export it again after changing the environment.",
        f"module-whatis {_quoted('conda environment ' + re.sub(r'[^A-Za-z0-9_.+-]', '_', prefix.name))}",
        *map(_on_path, reversed(activation.folders)),
        *(_setting(name, activation) for name in names if name not in activation.unsettable),
    ]
    return "\n".join(lines) + "\n"


def _on_path(folder: str) -> str:
    # Lmod passes the argument of prepend-path on to Lua without escaping these two.
    if '"' in folder or "\\" in folder:
        return f'pushenv PATH {_quoted(folder)[:-1]}:$env(PATH)"'
    return f"prepend-path PATH {_quoted(folder)}"


def _setting(name: str, activation: Activation) -> str:
    """pushenv, since unloading a setenv would lose the user's earlier value."""
    alone = f"pushenv {name} {_quoted(activation.alone[name])}"
    joined = _MARK.sub(lambda mark: mark[0] if mark[1] == name else activation.alone[mark[1]], activation.joined[name])
    if not _MARK.search(joined):
        return alone
    value = _quoted(joined).replace(f"@gpuenv-{name}@", f"$env({name})")
    condition = f'[info exists env({name})] && $env({name}) ne ""'
    return f"if {{{condition}}} {{\n    pushenv {name} {value}\n}} else {{\n    {alone}\n}}"


def _quoted(text: str) -> str:
    return '"' + re.sub(r'[\\"$\[\]{}]', r"\\\g<0>", text) + '"'
