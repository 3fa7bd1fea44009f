"""The arguments of every command that plans."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from gpuenv.cli.options import add_channels, add_target, target_of
from gpuenv.engine.channels import ChannelOptions
from gpuenv.model.finding import InputError
from gpuenv.workflows.plan import locked_kind
from gpuenv.workflows.request import Request
from gpuenv.workflows.spec_lists import is_spec


def add_request(parser: ArgumentParser, with_specs: bool = True) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="a built-in profile, a file or a project's folder")
    if with_specs:
        parser.add_argument(
            "specs", nargs="*", metavar="SPEC", help="conda specs, such as python=3.11; they need no SOURCE"
        )
    parser.add_argument("-f", "--file", help="SOURCE, as conda takes it")
    for kind, what in (("extra", "an extra"), ("group", "a dependency group")):
        parser.add_argument(f"--{kind}", action="append", default=[], metavar="NAME", help=f"add {what} of the project")
    add_target(parser)
    add_channels(parser)
    parser.add_argument("--allow-jit", action="store_true", help="accept a build that has only PTX for the GPU")
    parser.add_argument("--pypi", action="store_true", help="take the framework and CUDA from their makers' wheels")
    parser.add_argument("--adapt", action="store_true", help="where pins cannot work, take the closest that can")
    parser.add_argument("--resolve", action="store_true", help="resolve the PyPI packages first, as for a project")
    parser.add_argument("--override-indexes", action="store_true", help="use only the configured PyPI index")


def channels_of(args: Namespace) -> ChannelOptions:
    if args.override_channels and not args.channel:
        raise InputError("usage", "--override-channels needs at least one -c", "name the channels with -c.")
    return ChannelOptions(tuple(args.channel), args.override_channels, args.offline)


def request_of(args: Namespace) -> Request:
    # What -f names is never taken for a spec.
    file = Path(args.file) if args.file and is_spec(args.file) else args.file
    words = [word for word in (file, args.source, *getattr(args, "specs", ())) if word is not None]
    if not words:
        raise InputError(
            "usage", "no SOURCE was given", "name a file, conda specs, or a profile from `gpuenv profiles`."
        )
    request = Request(
        words[0], list(map(str, words[1:])), target_of(args), channels_of(args), args.allow_jit, args.pypi
    )
    request = replace(request, adapt=args.adapt, resolve=args.resolve, override_indexes=args.override_indexes)
    return replace(request, extras=args.extra, groups=args.group)


def is_bundle(request: Request) -> bool:
    return locked_kind(request.source) == "bundle"
