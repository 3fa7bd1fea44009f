"""The files that an export or a bundle is made from, which it must never take the place of."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from gpuenv.environment.ownership import owned_paths
from gpuenv.formats.inventory import read_inventory
from gpuenv.model.environment import Environment
from gpuenv.model.finding import InputError
from gpuenv.support.files import typed_path
from gpuenv.workflows.plan import locked_kind
from gpuenv.workflows.request import Request
from gpuenv.workflows.sources import load_request


def require_no_input(output: Path, request: Request, environment: Environment | None) -> None:
    inputs = filter(os.path.isfile, _inputs(request, environment))
    if output.is_file() and any(map(output.samefile, inputs)):
        message = f"{output} is one of the files that this command reads, so it is not replaced"
        raise InputError("file-exists", message, "choose another path with -o.")


def _inputs(request: Request, environment: Environment | None) -> Iterator[Path]:
    yield from map(typed_path, (request.source, *request.target.machine_files))
    if environment:
        yield from (environment.prefix / path for path in owned_paths(read_inventory(environment.prefix)))
    elif not locked_kind(request.source):
        profile = load_request(request)
        origins = (entry.origin for entry in (*profile.dependencies, *profile.pip) if entry.origin)
        yield from (Path(origin.rpartition(":")[0]) for origin in origins)
        yield from map(Path, profile.checks or ())
        yield from profile.project.files if profile.project else ()
