"""The profile that a request stands for."""

from __future__ import annotations

import os

from gpuenv.machine.target import is_this_machine
from gpuenv.model.asked import Asked
from gpuenv.model.finding import InputError
from gpuenv.model.profile import Profile
from gpuenv.profiles.loading import builtin_names, load_profile, with_specs
from gpuenv.profiles.pip_syntax import local_path
from gpuenv.workflows.request import Request
from gpuenv.workflows.spec_lists import is_spec


def names_project(source: str | os.PathLike[str]) -> bool:
    """Whether it is a project's folder, or a file of another tool."""
    if source in builtin_names() or (str(source).endswith((".yml", ".yaml")) and not os.path.isdir(source)):
        return False  # before the readers are imported, which takes time
    from gpuenv.projects.loading import is_project

    return is_project(os.fspath(source))


def load_request(request: Request) -> Profile:
    if not is_spec(request.source) and names_project(request.source):
        from gpuenv.projects.loading import load_project

        return with_specs(load_project(request.source, request.extras, request.groups, request.target), request.specs)
    if request.extras or request.groups:
        message = f"--extra and --group choose among a project's lists, and {request.source} is not a project"
        raise InputError("usage", message, "leave them out, or name the project's folder.")
    if is_spec(request.source):
        return with_specs(Profile(), [str(request.source), *request.specs])
    profile = load_profile(request.source, request.specs)
    if any(map(local_path, (entry.text for entry in profile.pip))):
        from gpuenv.projects.loading import with_own_extensions

        return with_own_extensions(profile, request.source, request.target)
    return profile


def lasting_name(source: str | os.PathLike[str]) -> str:
    """One that finds the same source from any folder."""
    return str(source) if source in builtin_names() else os.path.abspath(os.path.expanduser(source))


def asked_of(request: Request, profile: Profile) -> Asked:
    """Specs with no source count as added by hand, so that a source which comes later does not remove them."""
    flags = request.pypi, request.adapt, request.resolve, request.override_indexes
    on_host = is_this_machine(request.target)
    if is_spec(request.source):
        return Asked(Profile(), None, (), *flags, added_conda=profile.dependencies, on_host=on_host)
    return Asked(profile, lasting_name(request.source), tuple(request.specs), *flags, on_host=on_host)
