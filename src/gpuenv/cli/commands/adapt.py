from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from gpuenv.cli.options import add_output
from gpuenv.cli.output import note, say, say_json, warn
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.requests import add_request, request_of
from gpuenv.profiles.rewriting import Edit
from gpuenv.workflows.adapt import adapt


def configure(parser: ArgumentParser) -> None:
    add_request(parser, with_specs=False)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the new file here, not to stdout")
    parser.add_argument("--force", action="store_true", help="replace the output file if it exists")
    add_output(parser)


def run(args: Namespace) -> int:
    request = request_of(args)
    with showing_progress(args) as progress:
        adapted = adapt(request, args.output, args.force, progress)
    if args.json:
        changes = [
            {"line": edit.index + 1, "before": "\n".join(edit.old), "after": "\n".join(edit.new), "reason": edit.reason}
            for edit in adapted.edits
        ]
        output = str(args.output) if args.output else None
        say_json({**adapted.plan.to_json(), "changes": changes, "text": adapted.text, "output": output})
        return 0
    diff = "\n".join([f"--- {request.source}", f"+++ {args.output or '-'}", *_hunks(adapted.edits)])
    (say if args.output else note)(diff if adapted.edits else f"{request.source} already fits; nothing was changed.")
    warn(adapted.plan.warnings)
    if not args.output:
        sys.stdout.buffer.write(adapted.content)
    return 0


def _hunks(edits: Sequence[Edit]) -> Iterator[str]:
    """A unified diff, with the reason where diff names the function."""
    shift = 0
    for edit in edits:
        old, new = len(edit.old), len(edit.new)
        yield f"@@ -{edit.index + bool(old)},{old} +{edit.index + shift + bool(new)},{new} @@ {edit.reason}"
        yield from (*(f"-{line}" for line in edit.old), *(f"+{line}" for line in edit.new))
        shift += new - old
