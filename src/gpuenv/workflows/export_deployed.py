"""Exporting the files by which a site hands out an environment: an image's recipe, or a module file."""

from __future__ import annotations

from gpuenv.deploy.container_files import apptainer_definition, dockerfile, left_out
from gpuenv.deploy.credentials import lost_credentials, without_credentials
from gpuenv.deploy.modulefile import modulefile, watch_activation
from gpuenv.engine.engine import Engine
from gpuenv.formats.lock_writing import without_users_secrets
from gpuenv.machine.target import host_platform
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding, InputError
from gpuenv.support.progress import Progress
from gpuenv.support.wording import listed
from gpuenv.workflows.export_lock import settled
from gpuenv.workflows.export_source import Exported, lost_logins
from gpuenv.workflows.request import Request

CONTAINER_FILES = {"dockerfile": dockerfile, "apptainer": apptainer_definition}


def export_container_file(
    request: Request, environment: Environment | None, format: str, progress: Progress
) -> Exported:
    with Engine(request.channels, progress) as engine:
        plan = without_credentials(settled(request, environment, engine))
    return Exported((*plan.warnings, *left_out(plan)), CONTAINER_FILES[format](without_users_secrets(plan)))


def export_modulefile(environment: Environment | None) -> Exported:
    if environment is None:
        message = "a module file loads an environment that exists, and a SOURCE was given"
        raise InputError("usage", message, "create the environment, and name it with -n or -p.")
    if host_platform().startswith("win") or environment.python.suffix == ".exe":
        raise InputError("not-exportable", "module files are not for Windows", "use `conda activate` there.")
    if ":" in str(environment.prefix) or not str(environment.prefix).isprintable():
        message = f"{str(environment.prefix)!r} cannot be put on PATH by a module"
        raise InputError("not-exportable", message, "create the environment at a path with no `:` or line break.")
    activation = watch_activation(environment.prefix)
    warnings = (*lost_logins(activation.alone, {}), *lost_credentials(activation.credentials))
    if names := activation.unsettable:
        message = f"a module cannot set a value that holds a line break or a tab, so it leaves out {listed(names)}"
        warnings += (Finding("left-out", message, "put that text into a file, or start programs with `gpuenv run`."),)
    return Exported(warnings, modulefile(environment.prefix, activation))
