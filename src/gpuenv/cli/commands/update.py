from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.changes import add_change_options, environment_and_words, run_change
from gpuenv.environment.locate import find_prefix
from gpuenv.workflows.changes.request import ChangeRequest
from gpuenv.workflows.changes.sources import name_given_by


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[ENV] NAME",
        help="the environment (default: -f's `name:`, or the active one), then the packages to move (default: conda's)",
    )
    parser.add_argument("-f", "--file", metavar="SOURCE", help="bring the environment to this file or project")
    parser.add_argument("--pip", action="store_true", help="with no NAME, move the PyPI packages forward too")
    add_change_options(parser)


def run(args: Namespace) -> int:
    environment, names = environment_and_words(args)
    if environment is None and args.file:
        environment = name_given_by(args.file)  # as in conda, and never the active one in its place
    return run_change(find_prefix(environment), ChangeRequest("update", names, args.pip, source=args.file), args)
