"""A watched run as the user reads it, and its exit code."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TextIO

from gpuenv.cli.handover import exit_as
from gpuenv.cli.output import finding_text, note
from gpuenv.model.finding import InputError
from gpuenv.model.run import Run
from gpuenv.support.files import typed_path
from gpuenv.workflows.run import run_watched

_UNPROVED = 4


def run_and_report(
    prefix: Path, command: Sequence[str], require_gpu: bool, within: float | None, report: str | None
) -> int:
    with nullcontext() if report is None else _opened(report) as file:
        run = run_watched(prefix, command, require_gpu, within)
        if file:
            file.write(json.dumps(run.to_json(), indent=2) + "\n")
    refused = require_gpu and run.unused
    with suppress(OSError):  # the terminal may have gone while the program ran
        _show(run, refused)
    return _UNPROVED if refused else exit_as(run.code or 0)


def _opened(report: str) -> TextIO:
    """Before the run, so that a wrong path costs no night's work and an old report cannot pass for this one."""
    try:
        return typed_path(report).open("w", encoding="utf-8")
    except OSError as error:
        message = f"cannot write the report to {report!r}: {error.strerror}"
        raise InputError("usage", message, "give --report a file in a folder that you may write to.") from None


def _show(run: Run, refused: bool) -> None:
    for rank, finding in enumerate(run.findings):
        note(finding_text(f"gpuenv: {'error' if refused and not rank else 'warning'}: {finding.cause}", finding))
    if run.code is None:
        note("gpuenv: the program was not started")
    elif run.verdict == "proved":
        note(f"gpuenv: proved: the program launched {run.launches:,} GPU kernel{'' if run.launches == 1 else 's'}")
