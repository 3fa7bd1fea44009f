from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.changes import add_change_options, add_save, environment_and_words
from gpuenv.cli.commands import uninstall
from gpuenv.cli.kept import say_kept
from gpuenv.cli.output import confirm, say, say_json
from gpuenv.environment.locate import find_prefix, prefix_for_name, require_replaceable
from gpuenv.environment.ownership import users_paths
from gpuenv.environment.transaction import remove_environment, require_changeable
from gpuenv.model.finding import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="ENV [NAME]", help="the environment; with NAMEs, only those packages are removed"
    )
    parser.add_argument("--all", action="store_true", help="remove the whole environment, as with no NAME")
    add_save(parser)
    add_change_options(parser)


def run(args: Namespace) -> int:
    named, packages = environment_and_words(args)
    if packages and args.all:
        raise InputError(
            "usage", "--all removes the whole environment, but packages were named", "give one or the other."
        )
    if packages:
        return uninstall.run(args)
    if args.save:
        raise InputError("usage", "--save goes with packages, but none was named", "write `gpuenv remove ENV NAME`.")
    if not named:
        raise InputError("usage", "no environment was given", "name the one to remove.")
    prefix = find_prefix(prefix_for_name(args.name) if args.name else named)
    require_replaceable(prefix)
    require_changeable(prefix)
    if not args.dry_run:
        confirm(f"Remove {prefix}?", args.yes)
        remove_environment(prefix)
    kept = users_paths(prefix) if prefix.exists() else []
    if args.json:
        say_json({"prefix": str(prefix), "removed": not args.dry_run, "kept": kept})
    else:
        say(f"{'Would remove' if args.dry_run else 'Removed'} {'the environment in ' if kept else ''}{prefix}")
        say_kept(kept, args.dry_run)
    return 0
