"""The Python API; import it from `gpuenv`. Each function raises GpuenvError and prints nothing."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gpuenv.engine.channels import ChannelOptions
from gpuenv.environment.locate import find_environment
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding, GpuenvError, InputError, RefusalError
from gpuenv.model.machine import Gpu, Machine, Target
from gpuenv.model.plan import Package, Pin, Plan
from gpuenv.model.proof import Proof
from gpuenv.workflows import check as checking
from gpuenv.workflows import create as creating
from gpuenv.workflows import plan as planning
from gpuenv.workflows.request import Request

__all__ = [
    "Environment",
    "Finding",
    "Gpu",
    "GpuenvError",
    "InputError",
    "Machine",
    "Package",
    "Pin",
    "Plan",
    "Proof",
    "RefusalError",
    "Target",
    "check",
    "create",
    "plan",
]
_THIS_MACHINE = Target()


def plan(
    source: str | Path,
    specs: Sequence[str] = (),
    *,
    target: Target = _THIS_MACHINE,
    channels: Sequence[str] = (),
    override_channels: bool = False,
    offline: bool = False,
    allow_jit: bool = False,
    pypi: bool = False,
) -> Plan:
    """Choose the builds for a profile, an environment file, a lock or a bundle."""
    options = ChannelOptions(tuple(channels), override_channels, offline)
    return planning.plan(Request(source, specs, target, options, allow_jit, pypi))


def create(
    source: str | Path | Plan,
    *,
    name: str | None = None,
    prefix: str | Path | None = None,
    force: bool = False,
) -> Environment:
    """Install a plan, or a source as planned for this machine, all or nothing. `check` proves it."""
    destination = creating.Destination(name, prefix, force)
    if isinstance(source, Plan):
        return creating.create_planned(source, destination).environment
    return creating.create(Request(source), destination).environment


def check(environment: Environment | str | Path, *, via: str | None = None) -> Proof:
    """Run the proof in an environment, here or through a launcher such as `srun -N4`."""
    found = environment if isinstance(environment, Environment) else find_environment(environment)
    return checking.check(found, via=via)
