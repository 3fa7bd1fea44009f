"""Pip pins on projects that conda installs too: each holds only where conda can meet it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from gpuenv.adapting.bench import (
    Bench,
    Solution,
    anchor,
    by_closeness,
    is_exact,
    matches,
    runs_on,
    spec_of,
    written,
)
from gpuenv.adapting.pip_lines import repinned
from gpuenv.engine.engine import Conflict, SolverInput
from gpuenv.model.plan import Plan
from gpuenv.model.version import Version
from gpuenv.planning.pip_needs import PipNeed
from gpuenv.planning.projects import by_project
from gpuenv.planning.steering import unmet_pins
from gpuenv.profiles.draft import Line
from gpuenv.stacks.adapting import lore
from gpuenv.support.specs import Spec, parse_spec, spec_name


def yield_to_conda(bench: Bench, plan: Plan) -> None:
    needs = bench.pip()
    packages = _steered(bench, plan, needs.values())
    installed = by_project(packages)
    reason = "conda installs this project too, and PyPI packages never replace conda's"
    for line, need in needs.items():
        if not unmet_pins([need], packages):
            continue
        # A pip pin on conda's version would fail where its package has no Python metadata, and PyPI no such release.
        package = installed[need.name]
        if need.extras or need.marker:
            line.change(repinned(need, package.version), reason)
            continue
        line.change(None, reason)
        if not bench.conda(package.name):
            bench.draft.conda.append(Line(None, package.name))
        for own in bench.conda(package.name):
            if not is_exact(spec := spec_of(own)):
                own.change(written(package.name, package.version, spec.build), f"for the pip pin: {reason}")


def _steered(bench: Bench, plan: Plan, needs: Iterable[PipNeed]) -> Solution:
    """conda's packages, meeting as many of the pins as they can."""
    chosen = filter(None, (plan.package(wish.stack.package) for wish in bench.parsed.frameworks))
    problem = bench.problem(plan, *(f"{p.name} =={p.version} {p.build}" for p in chosen))
    packages = plan.packages
    judged: set[str] = set()
    while unmet := [spec for spec in unmet_pins(needs, packages) if spec not in judged]:
        judged.update(unmet)
        offered = [spec for spec in unmet if bench.offers(parse_spec(spec))]
        problem, packages = _with_most(bench, problem, offered) or (problem, packages)
    nearest = (_nearest(bench, plan, parse_spec(spec)) for spec in unmet_pins(needs, packages))
    problem, packages = _with_most(bench, problem, list(filter(None, nearest))) or (problem, packages)
    for spec in map(parse_spec, unmet_pins(needs, packages)):
        problem, packages = _short_of_breaks(bench, problem, packages, spec)
    return packages


def _nearest(bench: Bench, plan: Plan, pin: Spec) -> str | None:
    """For an exact pin that conda has no build of, as with PyPI's fourth number in opencv-python==4.8.1.78."""
    python = plan.package("python")
    usable = [p for p in bench.records(pin.name) if python and runs_on(p, Version(python.version).major_minor)]
    if not is_exact(pin) or any(matches(pin, package) for package in usable):
        return None
    versions = by_closeness((package.version for package in usable), anchor(pin))
    return f"{pin.name} =={versions[0]}" if versions else None


def _short_of_breaks(bench: Bench, problem: SolverInput, packages: Solution, pin: Spec) -> tuple[SolverInput, Solution]:
    """For a pin that cannot be met. The solver took the newest."""
    taken = next((Version(package.version) for package in packages if package.name == pin.name), None)
    for row in lore().breaks_after(pin.name, pin.ceiling) if pin.ceiling else ():
        trial = replace(problem, constraints=(*problem.constraints, f"{pin.name} <{row.at}"))
        if taken and row.at <= taken and not isinstance(outcome := bench.solve(trial), Conflict):
            return trial, outcome
    return problem, packages


def _with_most(bench: Bench, problem: SolverInput, pins: list[str]) -> tuple[SolverInput, Solution] | None:
    """All at once, and then without those that each conflict names."""
    while pins and not bench.is_late:
        trial = replace(problem, constraints=(*problem.constraints, *pins))
        if not isinstance(outcome := bench.solve(trial), Conflict):
            return trial, outcome
        blamed = re.findall(r"the constraint ([\w.-]+) ", outcome.text)
        rest = [pin for pin in pins if spec_name(pin) not in blamed]
        pins = rest if rest != pins else pins[:-1]
    return None
