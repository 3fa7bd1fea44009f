"""gpuenv explain"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from gpuenv.cli.options import add_output
from gpuenv.cli.output import finding_text, note, say, say_json

if TYPE_CHECKING:
    from gpuenv.diagnosis.logs import Explanation


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="a log; - or none for a pipe")
    parser.add_argument("--here", action="store_true", help="the log is from here: use the GPUs and packages too")
    add_output(parser)


def run(args: Namespace) -> int:
    from gpuenv.workflows.explain import explain

    if args.file == "-" and sys.stdin.isatty() and not args.quiet:
        note("Paste the log, then press Ctrl-D (on Windows, Ctrl-Z and Enter).")
    result = explain(None if args.file == "-" else Path(args.file), args.here)
    if result.empty:
        note("warning: the log is empty. Errors go to stderr, so a pipe needs `2>&1 |`.")
    if args.json:
        findings = [finding.to_json() for finding in result.findings]
        say_json({"findings": findings, "harmless": [asdict(noise) for noise in result.harmless]})
    else:
        _show(result)
    return 0


def _show(result: Explanation) -> None:
    blocks = [
        finding_text(f"{'also possible, ' if rank else ''}{finding.cause}", finding)
        for rank, finding in enumerate(result.findings)
    ] or ["The log shows no fault of the GPU set-up that gpuenv knows."]
    blocks += [f"harmless: {noise.why}\n  | {noise.line}" for noise in result.harmless]
    # The log may hold characters that the console's code page lacks.
    say("\n\n".join(blocks).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
