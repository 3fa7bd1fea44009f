"""gpuenv build: build recipes into a conda channel."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from gpuenv.cli.options import add_channels, add_confirmation, add_output, add_target, target_of
from gpuenv.support.files import typed_path

if TYPE_CHECKING:
    from gpuenv.workflows.build import Built


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="+",
        metavar="PROFILE|RECIPE",
        help="a profile, a recipe's name or folder, or a library to make from --archive",
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the channel's folder")
    parser.add_argument(
        "--archive",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="NVIDIA's download of a named library: a tarball, a zip file or a wheel",
    )
    parser.add_argument("--force", action="store_true", help="build even what is already built")
    parser.add_argument("--allow-jit", action="store_true", help="accept a build that has only PTX for the GPU")
    add_target(parser)
    add_channels(parser)
    add_confirmation(parser, changes_environment=False)
    add_output(parser)


def run(args: Namespace) -> int:
    from gpuenv.cli.output import say_json, warn
    from gpuenv.cli.progress import showing_progress
    from gpuenv.cli.requests import channels_of
    from gpuenv.support.values import to_data
    from gpuenv.workflows.build import build
    from gpuenv.workflows.build_sources import BuildOrder

    archives = [typed_path(path) for path in args.archive]
    request = BuildOrder(args.names, archives, target_of(args), channels_of(args), args.allow_jit, args.force)
    with showing_progress(args) as progress:
        built = build(request, args.output, progress, args.dry_run)
    if args.json:
        say_json(to_data(built))
    else:
        warn(built.warnings)
        _print(built, args.dry_run)
    return 0


def _print(built: Built, dry_run: bool) -> None:
    from gpuenv.cli.output import say

    for result in built.recipes:
        untested = result.files and not result.testable
        detail = f", and not tested: this machine cannot run {result.platform} packages" if untested else ""
        if result.status == "skipped":
            detail = f", since its recipe is not for {result.platform}"
        say(f"{result.name}: {result.status}{detail}")
        for file in result.files:
            say(f"  {file}")
    if not dry_run:
        say(f"channel: {built.channel.as_uri()}")
