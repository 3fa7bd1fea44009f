"""Plan -> a prefix: staged beside it, swapped in, finished, and only then kept."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gpuenv.engine.engine import Engine
from gpuenv.engine.package_cache import using_cache
from gpuenv.engine.pypi import install_requirements, place_wheel_files
from gpuenv.environment.conda_meta import append_history, write_condarc, write_pins
from gpuenv.environment.finishing import run_post_link_scripts, run_steps
from gpuenv.environment.record import Record, write_record
from gpuenv.environment.registry import register
from gpuenv.environment.source_builds import build_launcher
from gpuenv.environment.workspace import Workspace
from gpuenv.formats.lock_writing import keep_lock
from gpuenv.hooks.files import hook_files
from gpuenv.machine.target import host_platform
from gpuenv.model.environment import Environment
from gpuenv.model.finding import InputError
from gpuenv.model.plan import Package, Plan
from gpuenv.model.pypi_file import by_version
from gpuenv.support.files import cache_folder, real_path, stays_inside, write_whole


@dataclass(frozen=True)
class Installation:
    """`workspace` is locked. `before` are the packages of the environment that was cloned into it, if any."""

    workspace: Workspace
    engine: Engine
    before: Sequence[Package] = ()
    wheelhouse: Path | None = None

    def stage(self, plan: Plan) -> Path:
        """May be called again with another plan."""
        staging = self.workspace.staging
        (staging / "conda-meta").mkdir(parents=True, exist_ok=True)
        self.engine.progress.step("Installing")
        with using_cache(cache_folder()):
            self.engine.link(plan.packages, plan.platform, staging, self.workspace.prefix, plan.channels)
        return staging

    def finish(self, plan: Plan, request: str, command: str, previous: Plan | None = None) -> Plan:
        """`previous` is the plan that the cloned environment had: what it already did is not done again."""
        self._write_files(plan, command, previous)
        self._swap_in()
        prefix, native = self.workspace.prefix, plan.platform == host_platform()
        kept = set(map(str, self.before))
        linked = [package for package in plan.packages if str(package) not in kept]
        plan = replace(plan, warnings=(*plan.warnings, *run_post_link_scripts(self.engine, prefix, linked, native)))
        environment = Environment(prefix, plan)
        if plan.pypi and (previous is None or plan.pypi != previous.pypi):
            self.engine.progress.step("Installing the PyPI packages")
            install_requirements(self.engine, environment, plan, build_launcher(prefix, plan), self.wheelhouse)
        run_steps(environment, plan.setup.steps)
        write_record(prefix, Record(request, plan))
        keep_lock(environment)
        self.workspace.commit()
        register(prefix)
        return plan

    def _swap_in(self) -> None:
        here = Path(os.environ.get("PWD", os.sep))
        self.workspace.swap_in()
        if real_path(here).is_relative_to(self.workspace.prefix):
            os.chdir(here if here.is_dir() else self.workspace.prefix)
            self.engine.progress.step('Your shell is in the folder that was replaced: run `cd "$PWD"` to follow.')

    def _write_files(self, plan: Plan, command: str, previous: Plan | None) -> None:
        staging, setup = self.workspace.staging, plan.setup
        for wheel in setup.wheel_files:
            if not all(_inside(staging, path).exists() for path in wheel.files.values()):
                self.engine.progress.step(f"Fetching {by_version(wheel.requirement)}")
                place_wheel_files(self.engine, wheel, plan.platform, staging, self.wheelhouse)
        old = _files(previous) if previous else {}
        for path, text in _files(plan).items():
            if old.get(path) != text:  # an unchanged one may since have been edited by the user
                write_whole(_inside(staging, path), text)
        append_history(staging, plan, self.before, command)
        write_pins(staging, plan)
        write_condarc(staging, plan)


def _files(plan: Plan) -> dict[str, str]:
    return {**hook_files(plan.setup.variables, plan.platform, plan.site_packages), **plan.setup.files}


def _inside(root: Path, path: str) -> Path:
    if not stays_inside(path) or not (root / path).parent.resolve().is_relative_to(root.resolve()):
        raise InputError("bad-file", f"{path!r} is outside the environment", "give a path inside it.")
    return root / path
