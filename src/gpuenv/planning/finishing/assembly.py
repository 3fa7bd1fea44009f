"""Solved packages -> Plan: what the stacks add, the pins and the warnings."""

from __future__ import annotations

from dataclasses import replace

from gpuenv.engine.engine import SolverInput
from gpuenv.model.plan import Package, Plan
from gpuenv.planning.arm import arm_pins
from gpuenv.planning.finishing.additions import added_limits, added_packages, additions_beside, setup_of
from gpuenv.planning.finishing.pins import gpu_pins
from gpuenv.planning.finishing.warnings import plan_warnings
from gpuenv.planning.sources.marks import installed_toolkit
from gpuenv.planning.wheels.setup import WheelSetup
from gpuenv.planning.wheels.warnings import wheel_warnings
from gpuenv.support.specs import spec_name


def assembled(packages: tuple[Package, ...], solver_input: SolverInput, wheels: WheelSetup, allow_jit: bool) -> Plan:
    parsed, judge, cuda = wheels.parsed, wheels.judge, installed_toolkit(packages)
    chosen = additions_beside([wanted.stack for wanted in parsed.gpu_packages], packages, judge.platform)
    added = added_packages(chosen)
    plan = Plan(
        profile=wheels.profile,
        machines=judge.machines,
        cuda=cuda if parsed.frameworks else wheels.cuda or cuda,
        packages=packages,
        specs=(*(spec.text for spec in wheels.conda_part.specs), *(pin.spec for pin in added)),
        pypi=(*(line.text for line in wheels.profile.pip), *(f"{p.spec}  # {p.reason}" for p in wheels.pip_pins)),
        setup=setup_of([*chosen, *wheels.additions], parsed.profile),
        channels=solver_input.channels,
        allow_jit=allow_jit,
    )
    limits = [pin for pin in added_limits(chosen) if plan.package(spec_name(pin.spec))]
    for_arm = [pin for pin in arm_pins(judge.machines) if pin.spec in solver_input.specs]
    pins = (*gpu_pins(plan, judge, parsed.cuda_pins), *added, *limits, *wheels.conda_pins, *for_arm)
    return replace(plan, pins=pins, warnings=tuple(dict.fromkeys((*plan_warnings(plan), *wheel_warnings(wheels)))))
