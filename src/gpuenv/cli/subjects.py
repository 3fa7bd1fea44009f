"""SOURCE|ENV, for the commands that take either."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from gpuenv.cli.environments import flagged_environment
from gpuenv.cli.options import add_name_or_prefix, target_of
from gpuenv.cli.requests import add_request, channels_of, request_of
from gpuenv.engine.env_folders import environment_folders
from gpuenv.environment.layout import is_environment
from gpuenv.environment.locate import find_environment, is_path
from gpuenv.model.environment import Environment
from gpuenv.model.finding import InputError
from gpuenv.profiles.loading import builtin_names
from gpuenv.support.files import typed_path
from gpuenv.workflows.request import Request


def add_subject(parser: ArgumentParser) -> None:
    add_request(parser)
    add_name_or_prefix(parser)


def subject_of(args: Namespace) -> tuple[Request, Environment | None]:
    """A bare name is a SOURCE. An ENV is given by -n, -p or its path, or is the active one."""
    source, named = args.file or args.source, flagged_environment(args)
    if source and named:
        raise InputError("usage", f"both a SOURCE, {source}, and an environment, {named}, were given", "give one.")
    if source and not (is_path(source) and is_environment(typed_path(source))):
        _refuse_environments_name(source)
        return request_of(args), None
    if args.specs or args.pypi:
        message = "an environment is taken as it stands, so it takes no SPEC and no --pypi"
        raise InputError("usage", message, "change it first with `gpuenv install`.")
    environment = find_environment(source or named)
    request = Request(environment.prefix, target=target_of(args), channels=channels_of(args))
    return replace(request, allow_jit=args.allow_jit), environment


def _refuse_environments_name(source: str) -> None:
    """It would be taken for a package to solve for."""
    if source in builtin_names() or is_path(source) or typed_path(source).exists():
        return
    if any(is_environment(folder / source) for folder in environment_folders()):
        fix = f"write `-n {source}` for the environment, or `'{source}=*'` for a package of that name."
        raise InputError("unknown-profile", f"{source!r} is an environment, and not a profile or a file", fix)
