"""What install and update share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from gpuenv.cli.options import add_channels, add_confirmation, add_output
from gpuenv.cli.outcome import add_proof_options, prove_and_report, require_consistent
from gpuenv.cli.output import confirm, say, say_table, warn
from gpuenv.cli.plan_report import describe_machine
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.requests import channels_of
from gpuenv.model.plan import Package, Plan
from gpuenv.workflows.update import change


def add_change_options(parser: ArgumentParser) -> None:
    add_channels(parser)
    parser.add_argument("--allow-jit", action="store_true", help="accept a build that has only PTX for the GPU")
    add_proof_options(parser)
    add_confirmation(parser)
    add_output(parser)


def _differences(before: Sequence[Package], after: Sequence[Package]) -> list[tuple[str, str, str]]:
    old, new = ({p.name: f"{p.version} {p.build}" for p in packages} for packages in (before, after))
    changed = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    return [(name, old.get(name, "(new)"), f"-> {new.get(name, '(removed)')}") for name in changed]


def run_change(prefix: Path, specs: Sequence[str], args: Namespace) -> int:
    require_consistent(args)

    def approve(plan: Plan, before: Sequence[Package]) -> bool:
        rows = _differences(before, plan.packages)
        if not args.json:
            say_table([("Target", describe_machine(machine)) for machine in plan.machines])
            say_table(rows or [("No package changes.",)])
            warn(plan.warnings)
        if rows and not args.dry_run:
            confirm(f"Change {prefix}?", args.yes)
        return not args.dry_run

    with showing_progress(args) as progress:
        result = change(prefix, specs, channels_of(args), args.allow_jit, progress, approve)
    if result.changed and not args.json:
        say(f"Updated {prefix}")
    return prove_and_report(result, args)
