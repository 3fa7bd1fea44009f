from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.changes import add_change_options, add_save, environment_and_words, run_change
from gpuenv.environment.locate import find_prefix
from gpuenv.model.finding import InputError
from gpuenv.workflows.changes.request import ChangeRequest


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[ENV] NAME", help="the environment, then the packages to remove")
    add_save(parser)
    add_change_options(parser)


def run(args: Namespace) -> int:
    environment, names = environment_and_words(args)
    if not names:
        fix = "write `gpuenv uninstall ENV NAME...`. `gpuenv remove ENV` removes a whole environment."
        raise InputError("usage", "an environment and a package's name are needed", fix)
    return run_change(find_prefix(environment), ChangeRequest("uninstall", names, save=args.save), args)
