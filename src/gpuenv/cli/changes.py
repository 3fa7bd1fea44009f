"""What install, uninstall and update share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpuenv.cli.environments import flagged_environment
from gpuenv.cli.options import add_channels, add_confirmation, add_name_or_prefix, add_output
from gpuenv.cli.outcome import add_proof_options, prove_and_report, require_consistent
from gpuenv.cli.output import confirm, say, say_table, warn
from gpuenv.cli.plan_report import describe_machine
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.requests import channels_of
from gpuenv.model.plan import Plan
from gpuenv.support.wording import listed
from gpuenv.workflows.changes.outcome import Move
from gpuenv.workflows.changes.request import ChangeRequest
from gpuenv.workflows.update import change


def add_change_options(parser: ArgumentParser) -> None:
    add_name_or_prefix(parser)
    add_channels(parser)
    parser.add_argument("--allow-jit", action="store_true", help="accept a build that has only PTX for the GPU")
    add_proof_options(parser)
    add_confirmation(parser)
    add_output(parser)


def add_save(parser: ArgumentParser) -> None:
    parser.add_argument("--save", action="store_true", help="edit the file that the environment was made from too")


def environment_and_words(args: Namespace) -> tuple[str | Path | None, tuple[str, ...]]:
    """The first word is the environment, unless -n or -p names it."""
    if (flagged := flagged_environment(args)) or not args.words:
        return flagged, tuple(args.words)
    return args.words[0], tuple(args.words[1:])


def run_change(prefix: Path, request: ChangeRequest, args: Namespace) -> int:
    require_consistent(args)
    edited: list[Path] = []

    def approve(plan: Plan, moves: Sequence[Move], files: Sequence[Path]) -> bool:
        edited.extend(files)
        if not args.json:
            _print_moves(plan, moves)
        if moves and not args.dry_run:
            confirm(f"Change {prefix}?", args.yes)
        return not args.dry_run

    with showing_progress(args) as progress:
        request = replace(request, channels=channels_of(args), allow_jit=args.allow_jit)
        result = change(prefix, request, progress, approve)
    if edited and not args.json:
        say(f"{'Would edit' if args.dry_run else 'Edited'} {listed(edited)}")
    if result.changed and not args.json:
        say(f"Updated {prefix}")
    return prove_and_report(result, args)


def _print_moves(plan: Plan, moves: Sequence[Move]) -> None:
    say_table([("Target", describe_machine(machine)) for machine in plan.machines])
    rows = [(move.name, move.before or "(new)", f"-> {move.after or '(removed)'}") for move in moves]
    say_table(rows or [("No package changes.",)])
    warn(plan.warnings)
