from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.changes import add_change_options, add_save, environment_and_words, run_change
from gpuenv.environment.locate import find_prefix
from gpuenv.model.finding import InputError
from gpuenv.workflows.changes.request import ChangeRequest


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[ENV] SPEC", help="the environment, then the packages to add")
    parser.add_argument("--pip", action="store_true", help="take every SPEC from PyPI; `pip:NAME` takes just that one")
    parser.add_argument(
        "-r", "--requirement", action="append", default=[], metavar="FILE", help="add a pip requirements file's lines"
    )
    add_save(parser)
    add_change_options(parser)


def run(args: Namespace) -> int:
    environment, specs = environment_and_words(args)
    if not specs and not args.requirement:
        given = f"; only {str(environment)!r} was given" if environment else ""
        raise InputError("usage", f"an environment and a spec are needed{given}", "write `gpuenv install ENV SPEC...`.")
    request = ChangeRequest("install", specs, args.pip, tuple(args.requirement), save=args.save)
    return run_change(find_prefix(environment), request, args)
