"""Creating: plan, stage, audit, swap in and finish. The proof is the check workflow's."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gpuenv.environment.locate import prefix_for_name, require_replaceable
from gpuenv.environment.record import read_record
from gpuenv.environment.workspace import Workspace
from gpuenv.model.environment import Environment
from gpuenv.model.finding import InputError
from gpuenv.model.machine import Target
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Profile
from gpuenv.support.files import real_path
from gpuenv.support.progress import SILENT, Progress
from gpuenv.support.values import to_data
from gpuenv.workflows.plan import Request, locked_kind, plan_profile
from gpuenv.workflows.sources import load_request

if TYPE_CHECKING:
    from gpuenv.engine.engine import Engine
    from gpuenv.environment.installation import Installation

# Packages reserve this many bytes in their binaries for the environment's path.
MAX_PREFIX_BYTES = 240


@dataclass(frozen=True)
class Destination:
    """With neither, the profile's own name."""

    name: str | None = None
    prefix: str | Path | None = None
    force: bool = False


@dataclass(frozen=True)
class Created:
    prefix: Path
    plan: Plan
    # False where the environment already answered the request, or `approve` said no.
    changed: bool

    @property
    def environment(self) -> Environment:
        return Environment(self.prefix, self.plan)


Approve = Callable[[Plan, Path], bool]


def _always(plan: Plan, prefix: Path) -> bool:
    return True


def create(
    request: Request, destination: Destination, progress: Progress = SILENT, approve: Approve = _always
) -> Created:
    if kind := locked_kind(request.source):
        return _create_locked(request, kind, destination, progress, approve)
    profile = load_request(request)
    site = _Site(_prefix(destination, profile), _digest(_deciding_parts(profile, request)), destination.force, progress)
    if existing := site.existing():
        return existing

    from gpuenv.engine.engine import Engine

    with Engine(request.channels, progress) as engine:
        engine.start()
        from gpuenv.profiles.pip_syntax import require_paths
        from gpuenv.workflows.staging import stage_audited

        replan = partial(plan_profile, profile, request, engine)
        plan = replan()
        require_paths(plan.profile)

        def fill(installation: Installation) -> Plan:
            return installation.finish(stage_audited(installation, plan, replan), site.digest, "create")

        return site.install(plan, engine, approve, fill)


def _create_locked(
    request: Request, kind: str, destination: Destination, progress: Progress, approve: Approve
) -> Created:
    from gpuenv.engine.engine import Engine
    from gpuenv.workflows.locked import read_locked

    locked = read_locked(request, kind)
    site = _Site(_prefix(destination, locked.plan.profile), _content(locked.plan), destination.force, progress)
    if existing := site.existing():
        return existing
    with Engine(request.channels, progress) as engine:
        engine.start()
        from gpuenv.workflows.install_locked import install_locked

        return site.install(locked.plan, engine, approve, partial(install_locked, locked, site.digest))


def create_planned(plan: Plan, destination: Destination, progress: Progress = SILENT) -> Created:
    """Install exactly this plan: nothing is solved."""
    from gpuenv.engine.engine import Engine
    from gpuenv.workflows.install_locked import install_planned

    site = _Site(_prefix(destination, plan.profile), _content(plan), destination.force, progress)
    with Engine(progress=progress) as engine:
        return site.existing() or site.install(plan, engine, _always, partial(install_planned, plan, site.digest))


def _content(plan: Plan) -> str:
    packages = sorted((str(package), package.sha256 or package.md5 or package.url) for package in plan.packages)
    return _digest([packages, plan.pypi, plan.setup, plan.profile.checks])


@dataclass(frozen=True)
class _Site:
    """A prefix, and the request that is to be answered there."""

    prefix: Path
    digest: str
    force: bool
    progress: Progress

    def existing(self) -> Created | None:
        workspace = Workspace(self.prefix)
        if workspace.folder.exists() or workspace.is_unsettled:
            with workspace.locked(self.progress):
                return _existing(self.prefix, self.digest, self.force)
        return _existing(self.prefix, self.digest, self.force)

    def install(self, plan: Plan, engine: Engine, approve: Approve, fill: Callable[[Installation], Plan]) -> Created:
        """`fill` stages and finishes the plan, and gives it back as it was installed."""
        from gpuenv.environment.installation import Installation

        if not approve(plan, self.prefix):
            return Created(self.prefix, plan, changed=False)
        # The engine stops before the workspace undoes anything.
        with Workspace(self.prefix).locked(self.progress) as workspace, engine:
            if existing := _existing(self.prefix, self.digest, self.force):
                return existing
            plan = fill(Installation(workspace, engine))
        return Created(self.prefix, plan, changed=True)


def _prefix(destination: Destination, profile: Profile) -> Path:
    if destination.prefix is not None:
        prefix = real_path(destination.prefix)
    elif (name := profile.name if destination.name is None else destination.name) is not None:
        prefix = prefix_for_name(name)
    else:
        raise InputError("usage", "the file gives the environment no name", "give one with -n, or a path with -p.")
    if not prefix.name or os.pathsep in str(prefix) or not str(prefix).isprintable():
        message = f"{str(prefix)!r} cannot hold an environment: its folders go on PATH"
        raise InputError("usage", message, f"choose a path with no `{os.pathsep}` or control character.")
    if blocking := next(filter(os.path.isfile, prefix.parents), None):
        raise InputError("usage", f"{blocking} is a file, not a folder", "choose another path.")
    if len(os.fsencode(prefix)) > MAX_PREFIX_BYTES:
        message = f"the path {prefix} is longer than the {MAX_PREFIX_BYTES} bytes that packages leave room for"
        raise InputError("input-too-large", message, "choose a shorter one.")
    return prefix


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(to_data(value), sort_keys=True).encode()).hexdigest()


def _deciding_parts(profile: Profile, request: Request) -> object:
    """What decides the result: not the file's name, layout or comments."""
    overrides = {name: value for name, value in os.environ.items() if name.startswith("CONDA_OVERRIDE_")}
    machines = None
    if request.target != Target() or overrides:
        from gpuenv.machine.target import resolve_target

        machines = [
            (
                m.platform,
                m.driver,
                m.driver_cuda,
                sorted({gpu.capability for gpu in m.gpus if gpu.capability}),
            )
            for m in resolve_target(request.target)
        ]
    entries = [[(entry.text, entry.selector) for entry in listed] for listed in (profile.dependencies, profile.pip)]
    rest = to_data(replace(profile, name=None, summary="", dependencies=(), pip=(), folder=None, project=None))
    del rest["project"]  # the digests of existing environments were taken without it
    if project := profile.project:
        rest["project"] = [project.packages, [entry.text for entry in (*project.constraints, *project.overrides)]]
    return [
        entries,
        rest,
        machines,
        request.channels.channels,
        request.channels.override,
        request.allow_jit,
        request.pypi,
    ]


def _existing(prefix: Path, digest: str, force: bool) -> Created | None:
    """The environment, where it already answers the request; None where one may be made there."""
    if not prefix.exists() or (prefix.is_dir() and not any(prefix.iterdir())):
        return None
    require_replaceable(prefix)
    if force:
        return None
    record = read_record(prefix)
    if record and record.request == digest:
        return Created(prefix, record.plan, changed=False)
    made = "from another request" if record else "by another tool"
    fix = "choose another name with -n, add to it with `gpuenv install`, or replace it with --force."
    raise InputError("environment-exists", f"{prefix} exists, and was made {made}", fix)
