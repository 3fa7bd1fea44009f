"""The one way in which a plan gets into a prefix. Commands differ only in how they come by their plan."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gpuenv.engine.engine import Engine
from gpuenv.engine.pypi_building import BuildError
from gpuenv.environment.installation import Change, Installation, Wheelhouse
from gpuenv.environment.journal import Journal
from gpuenv.formats.lock_writing import CHECKS_FOLDER
from gpuenv.model.plan import Plan
from gpuenv.planning.toolchain import compiled_here
from gpuenv.workflows.staging import Replan, stage_audited

if TYPE_CHECKING:
    from gpuenv.workflows.locked import Locked


def install(
    journal: Journal,
    engine: Engine,
    plan: Plan,
    change: Change,
    replan: Replan | None = None,
    wheelhouse: Wheelhouse | None = None,
) -> Plan:
    """Fetch, audit, move in and finish. Returns the plan as it was installed."""
    journal.command = change.command
    try:
        installation = Installation(journal, engine, change)
        plan = installation.finish(stage_audited(installation, plan, replan), wheelhouse)
    except BaseException as error:
        engine.stop()  # nothing may go on writing while the journal is undone
        if isinstance(error, BuildError):
            from gpuenv.workflows.build_failures import explained

            raise explained(error) from None
        raise
    if not compiled_here(plan):
        return plan
    from gpuenv.workflows.compiled_code import missed_targets

    return replace(plan, warnings=(*plan.warnings, *missed_targets(journal.prefix, plan)))


def install_fixed(journal: Journal, engine: Engine, plan: Plan, change: Change, locked: Locked | None) -> Plan:
    """For a lock's plan, or one that the caller holds. Its records may be partial until its packages are here."""
    from gpuenv.formats.lock import require_safe
    from gpuenv.planning.locked import fitted
    from gpuenv.workflows.fetching import cached, wheelhouse_of

    downloads, bundle = journal.scratch(), locked.bundle if locked else None
    plan = cached(engine, plan, bundle, downloads)
    if locked:
        fitted(plan, locked.machines)
        require_safe(plan, "the lock")
    wheelhouse = wheelhouse_of(bundle, downloads) if bundle else None
    return install(journal, engine, _with_scripts_in(journal.prefix, plan), change, None, wheelhouse)


def _with_scripts_in(prefix: Path, plan: Plan) -> Plan:
    checks = plan.profile.checks and tuple(
        str(prefix / check) if check.startswith(CHECKS_FOLDER) else check for check in plan.profile.checks
    )
    return replace(plan, profile=replace(plan.profile, checks=checks))
