from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.options import add_confirmation, add_output
from gpuenv.cli.output import confirm, say, say_json
from gpuenv.engine.package_cache import empty_cache, freeable_bytes
from gpuenv.support.files import cache_folder
from gpuenv.support.wording import size


def configure(parser: ArgumentParser) -> None:
    add_confirmation(parser, changes_environment=False)
    add_output(parser)


def run(args: Namespace) -> int:
    cache = cache_folder()
    freed = freeable_bytes(cache)
    if not args.dry_run:
        confirm(f"Empty {cache}, freeing {size(freed)}? Environments keep working.", args.yes)
        empty_cache(cache)
    if args.json:
        say_json({"cache": str(cache), "freed": freed, "removed": not args.dry_run})
    else:
        say(f"{'Would free' if args.dry_run else 'Freed'} {size(freed)} in {cache}")
    return 0
