"""The environment on this machine that wrote a log: what it holds, and what is wrong with it."""

from __future__ import annotations

import os
from pathlib import Path

from gpuenv.diagnosis.logs import Installed
from gpuenv.environment.layout import is_environment
from gpuenv.formats.inventory import Inventory, read_inventory
from gpuenv.hooks.switch import is_venv
from gpuenv.model.environment import Environment
from gpuenv.model.machine import Machine
from gpuenv.workflows.examine import environment_findings


def installed_here(machine: Machine, named: str | None) -> Installed | None:
    """The one that the log's traceback names, or else the active one."""
    place = named or os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX") or ""
    if not os.access(place, os.R_OK | os.X_OK) or not (is_environment(prefix := Path(place)) or is_venv(prefix)):
        return None
    faults = environment_findings(Environment(prefix), [machine], are_here=True, thorough=False)
    return Installed(str(prefix), _listing(read_inventory(prefix)), tuple(faults))


def _listing(inventory: Inventory) -> str:
    conda = (f"{package.name} {package.version} {package.build}" for package in inventory.packages)
    return "".join(f";{line}\n" for line in (*conda, *(f"{each.name}=={each.version}" for each in inventory.wheels)))
