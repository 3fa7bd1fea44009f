"""gpuenv fix: repair an environment, whoever made it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.environments import add_any_environment, any_environment_of
from gpuenv.cli.options import add_channels, add_confirmation, add_output, add_target, target_of


def configure(parser: ArgumentParser) -> None:
    add_any_environment(parser)
    parser.add_argument("--undo", action="store_true", help="take back the last fix, install, update or uninstall")
    parser.add_argument("--no-check", action="store_true", help="do not run the proof")
    add_target(parser)
    add_channels(parser)
    add_confirmation(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    from gpuenv.cli.fix_report import report_fix, report_undo
    from gpuenv.cli.requests import channels_of
    from gpuenv.workflows.fix import FixRequest

    environment = any_environment_of(args)
    if args.undo:
        return report_undo(environment, args)
    return report_fix(FixRequest(environment, target_of(args), channels_of(args), not args.no_check), args)
