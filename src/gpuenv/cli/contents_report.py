"""An environment's packages, for people and as JSON."""

from __future__ import annotations

from pathlib import Path

from gpuenv.cli.output import say_json, say_table
from gpuenv.environment.interpreters import find_conda_or_venv
from gpuenv.formats.inventory import CondaInstall
from gpuenv.workflows.contents import Held, contents


def report_contents(named: str | Path, as_json: bool) -> None:
    held = contents(prefix := find_conda_or_venv(named).prefix)
    if as_json:
        conda = [_json(each) for each in held if isinstance(each.installed, CondaInstall)]
        wheels = [_json(each) for each in held if not isinstance(each.installed, CondaInstall)]
        say_json({"prefix": str(prefix), "packages": conda, "wheels": wheels})
    else:
        say_table([("NAME", "VERSION", "BUILD", "GPU", "FROM"), *sorted(map(_row, held))])


def _json(held: Held) -> dict[str, object]:
    each = held.installed
    own = {"build": each.package.build, "size": each.package.size} if isinstance(each, CondaInstall) else {}
    return {"name": each.name, "version": each.version, **own, "source": held.source, "cuda": held.cuda}


def _row(held: Held) -> tuple[str, ...]:
    each = held.installed
    gpu = f"CUDA {held.cuda}" if held.cuda else "CPU build" if held.build and held.build.cpu else ""
    return each.name, each.version, each.package.build if isinstance(each, CondaInstall) else "", gpu, held.source
