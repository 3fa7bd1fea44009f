"""`conda gpuenv ...`, and the GPU line of `conda doctor`.

This runs inside conda, whose own py-rattler is not the version that gpuenv needs. So it imports nothing of gpuenv, and
only starts the program. conda-plugin/ packages this one file for conda's base environment.
"""

# mypy: disable-error-code="import-not-found, untyped-decorator"
from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from conda.base.context import context
from conda.exceptions import CondaError
from conda.plugins import hookimpl
from conda.plugins.types import CondaHealthCheck, CondaSubcommand

_MARKS = {"proved": "\u2705", "failed": "\u274c"}
_UNPROVED = "\u26a0\ufe0f"


@hookimpl
def conda_subcommands() -> Iterator[CondaSubcommand]:
    yield CondaSubcommand(name="gpuenv", summary="Create, prove and repair environments for GPU work.", action=_launch)


@hookimpl
def conda_health_checks() -> Iterator[CondaHealthCheck]:
    yield CondaHealthCheck(name="gpu", action=_check)


def _program() -> list[str]:
    if named := os.environ.get("GPUENV_EXE"):
        found = shutil.which(named)
    elif __package__:  # the whole of gpuenv is installed beside conda
        return [sys.executable, "-m", "gpuenv"]
    else:
        found = shutil.which("gpuenv")
    if not found:
        raise CondaError("The program gpuenv was not found. Put it on PATH, or name it in GPUENV_EXE.")
    return [found]


def _variables() -> dict[str, str]:
    """gpuenv finds this conda's settings and environments by CONDA_EXE, which only a shell's hook sets."""
    return {**os.environ, "CONDA_EXE": os.path.join(context.root_prefix, "bin", "conda")}


def _launch(arguments: Sequence[str]) -> int:
    child = subprocess.Popen([*_program(), *arguments], env=_variables())
    # Ctrl-C reaches gpuenv too, which needs time to undo what it began.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    return code if (code := child.wait()) >= 0 else 128 - code


def _check(prefix: str, verbose: bool) -> None:
    command = [*_program(), "check", "--prefix", prefix, "--json"]
    result = json.loads(subprocess.run(command, env=_variables(), stdout=subprocess.PIPE).stdout)
    print("\n".join(_report(result, verbose)) + "\n")


def _report(result: dict[str, Any], verbose: bool) -> Iterator[str]:
    verdict, checks = result.get("verdict", "not checked"), result.get("checks", [])
    if "error" not in result and not checks and verdict != "failed":
        yield "GPU: the environment has nothing that gpuenv can check."
        return
    yield f"{_MARKS.get(verdict, _UNPROVED)} GPU: {verdict}"
    for check in checks if verbose else ():
        yield f"    {check['status']}: {check['name']} ({check['device']})"
    for finding in [result["error"]] if "error" in result else result["findings"]:
        yield f"    {finding['cause']}: {finding['message']}\n    fix: {finding['fix']}"
