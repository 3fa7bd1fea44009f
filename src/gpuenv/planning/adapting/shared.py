"""Pip pins on projects that conda installs too: each holds only where conda can meet it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from gpuenv.engine.engine import Conflict, Problem
from gpuenv.model.plan import Package, Plan
from gpuenv.planning.adapting.bench import Bench
from gpuenv.planning.adapting.pip_lines import repinned
from gpuenv.planning.pip_needs import PipNeed, is_python_package, project_of
from gpuenv.planning.steering import unmet_pins
from gpuenv.support.specs import parse_spec, spec_name


def yield_to_conda(bench: Bench, plan: Plan) -> None:
    needs = bench.pip()
    packages = _steered(bench, plan, needs.values())
    installed = {project_of(package.name): package.version for package in packages if is_python_package(package)}
    for line, need in needs.items():
        if unmet_pins([need], packages):
            reason = "conda installs this project too, and PyPI packages never replace conda's"
            line.change(repinned(need, installed[need.name]), reason)


def _steered(bench: Bench, plan: Plan, needs: Iterable[PipNeed]) -> tuple[Package, ...]:
    """conda's packages, meeting as many of the pins as they can."""
    chosen = filter(None, (plan.package(wish.stack.package) for wish in bench.request.frameworks))
    problem = bench.problem(plan, *(f"{p.name} =={p.version} {p.build}" for p in chosen))
    packages = plan.packages
    judged: set[str] = set()
    while unmet := [spec for spec in unmet_pins(needs, packages) if spec not in judged]:
        judged.update(unmet)
        offered = [spec for spec in unmet if bench.offers(parse_spec(spec))]
        problem, packages = _with_most(bench, problem, offered) or (problem, packages)
    return packages


def _with_most(bench: Bench, problem: Problem, pins: list[str]) -> tuple[Problem, tuple[Package, ...]] | None:
    """All at once, and then without those that each conflict names."""
    while pins and not bench.is_late:
        trial = replace(problem, constraints=(*problem.constraints, *pins))
        if not isinstance(outcome := bench.solve(trial), Conflict):
            return trial, outcome
        blamed = re.findall(r"the constraint ([\w.-]+) ", outcome.text)
        rest = [pin for pin in pins if spec_name(pin) not in blamed]
        pins = rest if rest != pins else pins[:-1]
    return None
