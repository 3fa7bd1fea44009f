"""Packing: settle every file, download it, and write one bundle."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from gpuenv.engine.channels import require_permitted
from gpuenv.engine.engine import Engine
from gpuenv.engine.pypi_building import BuildError
from gpuenv.engine.pypi_files import build_wheel, download, logins
from gpuenv.environment.compiling import build_wheel_in_sight, is_extension_line
from gpuenv.environment.distributions import install_lines
from gpuenv.environment.journal import Journal
from gpuenv.formats.bundle import CONDA, PARTS, PYPI, write_bundle
from gpuenv.formats.lock_writing import lock_text
from gpuenv.formats.output import drafting
from gpuenv.machine.target import host_platform
from gpuenv.model.environment import Environment
from gpuenv.model.finding import InputError
from gpuenv.model.plan import Plan
from gpuenv.model.pypi_file import WHOLE_SET, PypiFile
from gpuenv.support.files import hash_of
from gpuenv.support.progress import SILENT, Progress
from gpuenv.support.wording import listed
from gpuenv.workflows.build_failures import explained
from gpuenv.workflows.export_lock import scratch_folder, settled, trial_environment
from gpuenv.workflows.request import Request


def pack(
    request: Request,
    environment: Environment | None,
    output: Path,
    force: bool = False,
    progress: Progress = SILENT,
    revised: Callable[[Plan], Plan] = lambda plan: plan,
) -> Plan:
    """Of the environment where one is given, else of the order's source."""
    # The engine stops before its folder is removed.
    with drafting(output, force) as draft, scratch_folder() as folder, Engine(request.channels, progress) as engine:
        plan = revised(settled(request, environment, engine))
        require_permitted((package.channel for package in plan.packages), engine.settings)
        for part in (CONDA, PYPI, PARTS):
            (folder / part).mkdir()
        plan = _gather_wheels(plan, engine, folder)
        plan = _gather_packages(plan, engine, folder / CONDA)
        progress.step(f"Writing {output.name}")
        write_bundle(draft, lock_text(plan), {file.relative_to(folder).as_posix(): file for file in folder.glob("*/*")})
    return plan


def _gather_packages(plan: Plan, engine: Engine, folder: Path) -> Plan:
    engine.progress.step(f"Downloading {len(plan.packages)} packages")
    engine.fetch(plan.packages, folder, plan.channels)
    packages = (
        replace(p, sha256=p.sha256 or hash_of(folder / p.file_name), size=(folder / p.file_name).stat().st_size)
        for p in plan.packages
    )
    return replace(plan, packages=tuple(packages))


def _gather_wheels(plan: Plan, engine: Engine, folder: Path) -> Plan:
    wanted = [*((PYPI, line) for line in plan.pypi), *((PARTS, w.requirement) for w in plan.setup.wheel_files)]
    to_build = []
    for part, line in wanted:
        if (file := PypiFile.parse(line)) and file.is_wheel:
            engine.progress.step(f"Downloading {file.file_name}")
            download(engine, [file], folder / part, logins(plan.profile.pip))
        else:
            to_build.append(line)
    built = dict(_build(to_build, plan, engine, folder / PYPI)) if to_build else {}
    return replace(plan, pypi=tuple(built.get(line, line) for line in plan.pypi))


def _build(lines: list[str], plan: Plan, engine: Engine, folder: Path) -> Iterator[tuple[str, str]]:
    """Each editable project's line, and the line for the copy that the bundle holds in its place."""
    names = listed(line.partition(" @ ")[0] for line in lines)
    if plan.platform != host_platform():
        message = f"there is no wheel of {names}, and none can be built here for {plan.platform}"
        raise InputError("not-exportable", message, f"pack on a {plan.platform} machine, or take it from conda.")
    with trial_environment(plan, engine) as trial:
        engine.progress.step(f"Building a wheel of {names}")
        for line in lines:
            before = set(folder.iterdir())
            _build_one(line, plan, engine, trial, folder)
            for wheel in set(folder.iterdir()) - before if line.startswith("-e ") else ():
                yield line, f"{wheel.name.partition('-')[0]} @ {line.removeprefix('-e ')}"


def _build_one(line: str, plan: Plan, engine: Engine, trial: Environment, folder: Path) -> None:
    """An extension is compiled against the bundle's own wheels, for the bundle's GPUs."""
    if not is_extension_line(plan, line):
        build_wheel(engine, trial.python, line, folder)
        return
    journal = Journal(trial.prefix)
    try:
        if ready := [wheel.as_uri() for wheel in sorted(folder.glob("*.whl"))]:
            install_lines(journal, engine, replace(plan, pypi=(WHOLE_SET, *ready)))
        build_wheel_in_sight(journal, engine, plan, line, folder)
    except BuildError as error:
        raise explained(error) from None
