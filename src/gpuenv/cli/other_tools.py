"""What to type instead of another tool's command."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gpuenv.model.finding import InputError
from gpuenv.support.wording import did_you_mean

_INSTEAD = {
    "init": "none is needed: `gpuenv create .` reads a project as it is, and `gpuenv shell ENV` needs no set-up.",
    "add": "`gpuenv install ENV SPEC --save` adds a package to the environment and to its file.",
    "sync": "`gpuenv update ENV -f SOURCE` brings an environment to its edited file.",
    "lock": "`gpuenv export SOURCE --format lock` writes a lock; with `-n ENV`, that of an environment.",
    "activate": "`gpuenv shell ENV` opens a shell in an environment. `conda activate ENV` works too.",
    "deactivate": "`exit` leaves `gpuenv shell`.",
    "repair": "`gpuenv fix ENV` finds what is broken, and mends it.",
    "upgrade": "`gpuenv update ENV NAME` moves a package forward.",
    "info": "`gpuenv doctor` describes this machine, and `gpuenv list` its environments.",
    "freeze": "`gpuenv export -n ENV --format requirements` writes a requirements file.",
    "venv": "`gpuenv create -p .venv python=3.12` makes an environment in a folder.",
    "env": "leave out `env`: the commands are `gpuenv create`, `update`, `export`, `list` and `remove`.",
    "env create": "`gpuenv create environment.yml` makes an environment from a file.",
    "env update": "`gpuenv update ENV -f environment.yml` brings an environment to its edited file.",
    "env export": "`gpuenv export -n ENV --format environment` writes an environment.yml.",
    "env list": "`gpuenv list` lists the environments.",
    "env remove": "`gpuenv remove ENV` removes an environment.",
    "pip": "`gpuenv install ENV --pip NAME` adds a package from PyPI.",
    "pip uninstall": "`gpuenv uninstall ENV NAME` removes a package, wherever it came from.",
    "pip list": "`gpuenv list ENV` lists an environment's packages.",
}


def unknown_command(words: Sequence[str], commands: Iterable[str]) -> InputError:
    for typed in (" ".join(words[:2]), words[0]):
        if typed in _INSTEAD:
            return InputError("usage", f"unknown command {typed!r}", _INSTEAD[typed])
    message = f"unknown command {words[0]!r}: {did_you_mean(words[0], commands)}".rstrip(": ")
    return InputError("usage", message, "see `gpuenv --help`.")
