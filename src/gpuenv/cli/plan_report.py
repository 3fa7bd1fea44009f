"""A plan, for people."""

from __future__ import annotations

from collections.abc import Sequence

from gpuenv.cli.output import say, say_table, warn
from gpuenv.cli.project_report import project_rows
from gpuenv.cli.wheel_report import print_changes, print_wheels
from gpuenv.engine.package_cache import not_cached
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.pypi_file import WHOLE_SET, PypiFile, by_version
from gpuenv.support.specs import spec_name
from gpuenv.support.wording import listed, size


def downloads(plan: Plan, bundled: bool = False) -> list[Package]:
    return [] if bundled else not_cached(plan.packages)


def _total(packages: Sequence[Package]) -> int | None:
    """None for a lock that gives no sizes."""
    return None if any(package.size is None for package in packages) else sum(p.size or 0 for p in packages)


def _amount(packages: Sequence[Package]) -> str:
    return f"{len(packages)} ({size(total)})" if (total := _total(packages)) else str(len(packages))


def nvidia_licences(plan: Plan) -> dict[str, list[str]]:
    """Licence -> the packages under it."""
    found: dict[str, list[str]] = {}
    for package in plan.packages:
        if any(word in (package.license or "").lower() for word in ("nvidia", "cudnn", "cusparselt", "cutensor")):
            found.setdefault(package.license or "", []).append(package.name)
    return found


def plan_json(plan: Plan, bundled: bool = False) -> dict[str, object]:
    return {**plan.to_json(), "download_size": _total(downloads(plan, bundled)), "licences": nvidia_licences(plan)}


def describe_machine(machine: Machine) -> str:
    gpus = listed(dict.fromkeys(map(str, machine.gpus))) or "no GPU"
    driver = machine.driver_text if machine.driver_cuda else ""
    return ", ".join(filter(None, [machine.platform, gpus, driver]))


def print_plan(plan: Plan, verbose: bool = False, bundled: bool = False) -> None:
    rows = [*project_rows(plan.profile), *(("Target", describe_machine(machine)) for machine in plan.machines)]
    rows += [("Channels", ", ".join(plan.channels)), ("CUDA", str(plan.cuda or "none"))]
    say_table(rows)
    named = {"python", *map(spec_name, plan.specs), *(spec_name(pin.spec) for pin in plan.pins)}
    shown = sorted((p for p in plan.packages if verbose or p.name in named), key=lambda package: package.name)
    say(f"\nPackages: {_amount(plan.packages)}, of which {_amount(downloads(plan, bundled))} to download")
    say_table([(package.name, package.version, package.build) for package in shown], "  ")
    if len(shown) < len(plan.packages):
        say(f"  and {len(plan.packages) - len(shown)} more (-v lists them)")
    _section("Pins", [(pin.spec, pin.reason) for pin in plan.pins])
    wheels = [(by_version(wheel.requirement), wheel.reason) for wheel in plan.setup.wheel_files]
    lines = [line for line in plan.pypi if line != WHOLE_SET]
    reasons = ["" if PypiFile.parse(line) else line.partition("  # ")[2] for line in lines]
    if plan.wheels:
        print_wheels(plan, verbose)
    else:
        wheels += zip(map(by_version, lines), reasons, strict=True)
    _section("From PyPI (not in the sizes above, and under licences of their own)", wheels)
    print_changes(plan.changes)
    licences = [(licence, _some(sorted(names))) for licence, names in nvidia_licences(plan).items()]
    _section("NVIDIA's licences that apply", licences)
    warn(plan.warnings)


def _section(title: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        say(f"\n{title}")
        say_table(rows, "  ")


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= 4 else [*names[-3:], f"{len(names) - 3} more"])
