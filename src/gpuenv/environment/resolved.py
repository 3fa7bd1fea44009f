"""Installing a plan whose PyPI packages are resolved, in the order that builds need."""

from __future__ import annotations

import tempfile
from dataclasses import replace

from gpuenv.engine.engine import Engine
from gpuenv.environment.compiling import install_extensions
from gpuenv.environment.distributions import install_lines
from gpuenv.environment.journal import Journal
from gpuenv.formats.inventory import read_inventory
from gpuenv.model.finding import Finding
from gpuenv.model.plan import Plan
from gpuenv.model.pypi_file import WHOLE_SET
from gpuenv.support.files import listing


def is_resolved(plan: Plan) -> bool:
    return bool(plan.wheels or plan.unresolved)


def install_resolved(journal: Journal, engine: Engine, plan: Plan, previous: Plan | None) -> list[Finding]:
    """`previous` is the plan that the prefix holds. Returns notes on what could not be built here."""
    before = previous if previous and previous.site_packages == plan.site_packages else None
    installed = {each.name: each.version for each in read_inventory(journal.prefix).wheels}
    options = [line for line in plan.resolved_lines if line.startswith("-")]
    ready = [wheel for wheel in plan.wheels if not wheel.compiles_cuda]
    if wanted := [str(wheel) for wheel in ready if installed.get(wheel.name) != wheel.version]:
        engine.progress.step("Installing the PyPI packages")
        install_lines(journal, engine, replace(plan, pypi=(WHOLE_SET, *options, *wanted)))
    notes = install_extensions(journal, engine, plan, before)
    if plan.unresolved and not (before and before.unresolved == plan.unresolved):
        engine.progress.step("Installing the packages from URLs and paths")
        with tempfile.TemporaryDirectory() as scratch:
            held = listing(scratch, "resolved", map(str, plan.wheels))
            install_lines(journal, engine, replace(plan, pypi=(*options, f"-c {held}", *plan.unresolved)))
    return notes
