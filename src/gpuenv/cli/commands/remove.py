from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.environments import named_environment
from gpuenv.cli.kept import say_kept
from gpuenv.cli.options import add_confirmation, add_name_or_prefix, add_output
from gpuenv.cli.output import confirm, say, say_json
from gpuenv.environment.locate import find_prefix, prefix_for_name, require_replaceable
from gpuenv.environment.ownership import users_paths
from gpuenv.environment.transaction import remove_environment, require_changeable
from gpuenv.model.finding import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("env", nargs="?", metavar="ENV", help="a name or a path")
    add_name_or_prefix(parser)
    add_confirmation(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    if not (named := named_environment(args)):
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
