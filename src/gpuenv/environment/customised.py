"""What the user has added to an environment's activation since it was made, for exporting it."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

from gpuenv.environment.ownership import owned_paths
from gpuenv.environment.undoing import matching
from gpuenv.formats.inventory import read_inventory
from gpuenv.hooks.switch import entering
from gpuenv.model.finding import Finding
from gpuenv.model.plan import Plan
from gpuenv.model.setup import Variable
from gpuenv.support.wording import listed

_FOLDERS = ("etc/conda/activate.d/*", "etc/conda/deactivate.d/*", "etc/conda/env_vars.d/*")


def with_users_activation(plan: Plan, prefix: Path) -> Plan:
    """With the variables of `conda env config vars set`. Scripts may hold anything, so they are only named."""
    variables = _users_variables(prefix)
    own = (Variable(name, value, literal=True) for name, value in variables.items())
    others = (each for each in plan.setup.variables if each.name not in variables or each.mode != "set")
    return replace(
        plan,
        profile=replace(plan.profile, variables={**plan.profile.variables, **variables}),
        setup=replace(plan.setup, variables=(*own, *others)),
        warnings=(*plan.warnings, *unexported(plan, prefix)),
    )


def _users_variables(prefix: Path) -> dict[str, str]:
    if not (state := prefix / "conda-meta" / "state").is_file():
        return {}
    activated = entering(prefix, {})  # which refuses a damaged file
    names = json.loads(state.read_bytes()).get("env_vars", {})
    return {name: value for name in names if (value := activated.get(name)) is not None}


def unexported(plan: Plan | None, prefix: Path) -> list[Finding]:
    """The user's activation scripts, and edits to the files that the plan wrote."""
    written = plan.setup.files if plan else {}
    owned = set(owned_paths(read_inventory(prefix)))
    found = [*matching(prefix, _FOLDERS), *(path for path in written if (prefix / path).exists())]
    if not (paths := sorted(set(found) - owned)):
        return []
    message = f"what you wrote in {listed(paths)} is left out"
    return [Finding("left-out", message, "copy it by hand, or put it under `files:` in the profile.")]
