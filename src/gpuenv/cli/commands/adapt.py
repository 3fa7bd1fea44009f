from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from gpuenv.cli.options import add_output
from gpuenv.cli.output import note, say, say_json, warn
from gpuenv.cli.plan_report import plan_json
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.requests import add_request, request_of
from gpuenv.cli.wheel_report import change_lines
from gpuenv.profiles.rewriting import Edit
from gpuenv.workflows.adapt import adapt
from gpuenv.workflows.resolve import lost_packages


def configure(parser: ArgumentParser) -> None:
    add_request(parser, with_specs=False)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the new file here, not to stdout")
    parser.add_argument("--force", action="store_true", help="replace the output file if it exists")
    add_output(parser)


def run(args: Namespace) -> int:
    request = request_of(args)
    with showing_progress(args) as progress:
        adapted = adapt(request, args.output, args.force, progress)
    lost = lost_packages(adapted.plan.warnings, "The new file holds the rest.")
    if args.json:
        keys = {**plan_json(adapted.plan), "text": adapted.text, "output": str(args.output) if args.output else None}
        say_json(keys | ({"error": lost.finding.to_json()} if lost else {}))
        return lost.exit_code if lost else 0
    if adapted.edits is None:
        changes = "\n".join(change_lines(adapted.plan.changes))
    else:
        header = [f"--- {request.source}", f"+++ {args.output or '-'}"] if adapted.edits else []
        changes = "\n".join([*header, *_hunks(adapted.edits)])
    is_unchecked = args.offline and any(warning.cause == "pip-unchecked" for warning in adapted.plan.warnings)
    unchanged = "Nothing was changed." if is_unchecked else f"{request.source} already fits; nothing was changed."
    (say if args.output else note)(changes or unchanged)
    warn([warning for warning in adapted.plan.warnings if warning.cause != "package-dropped"])
    if not args.output:
        sys.stdout.buffer.write(adapted.content)
    if lost:
        raise lost
    return 0


def _hunks(edits: Sequence[Edit]) -> Iterator[str]:
    """A unified diff, with the reason where diff names the function."""
    shift = 0
    for edit in edits:
        old, new = len(edit.old), len(edit.new)
        yield f"@@ -{edit.index + bool(old)},{old} +{edit.index + shift + bool(new)},{new} @@ {edit.reason}"
        yield from (*(f"-{line}" for line in edit.old), *(f"+{line}" for line in edit.new))
        shift += new - old
