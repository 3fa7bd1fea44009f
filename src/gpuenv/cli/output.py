"""Printing: results to stdout, everything else to stderr, and never a secret."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence

from gpuenv.model.finding import Finding, GpuenvError
from gpuenv.support.secrets import public_data, without_secrets


def say(text: str = "") -> None:
    print(without_secrets(text))


def note(text: str) -> None:
    print(without_secrets(text), file=sys.stderr, flush=True)


def say_document(text: str) -> None:
    """An export, whose writer has told the secrets from what only looks like one."""
    print(text, end="")


def say_json(value: dict[str, object], documents: Sequence[str] = ()) -> None:
    print(json.dumps(public_data(value, exact=documents), indent=2))


def say_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Aligned and never wrapped, so that grep and cut work on it."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def finding_text(label: str, finding: Finding) -> str:
    what, *why = finding.message.splitlines() or [""]
    details = [*why, *(f"| {line}" for line in finding.evidence), f"fix: {finding.fix}"]
    return "\n  ".join([f"{label}: {what}", *details])


def warn(findings: Iterable[Finding]) -> None:
    for finding in findings:
        note(finding_text("warning", finding))


def report_error(error: BaseException, as_json: bool) -> int:
    """Print a failure and give its exit code. Any other exception is a bug, and keeps its traceback."""
    if isinstance(error, KeyboardInterrupt):
        error = GpuenvError("interrupted", "interrupted", "run the command again.")
    elif isinstance(error, OSError):
        error = GpuenvError(
            "system-error", str(error), "check free space and permissions; GPUENV_CACHE_DIR moves the cache."
        )
    if not isinstance(error, GpuenvError):
        raise error
    if as_json:
        say_json({"error": error.finding.to_json()})
    else:
        note(finding_text("error", error.finding))
    return error.exit_code


def confirm(question: str, assume_yes: bool) -> None:
    """Ask only on a terminal; a no ends the command."""
    if assume_yes or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().lower().strip(" ") not in ("\n", "y\n", "yes\n"):
        raise GpuenvError("interrupted", "cancelled; nothing was changed", "answer y, or pass -y.")
