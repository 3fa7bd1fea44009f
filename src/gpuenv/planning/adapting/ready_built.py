"""Taking from conda what pip would have to compile, which needs a compiler and the system's headers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from gpuenv.engine.engine import Conflict
from gpuenv.model.plan import Package, Plan
from gpuenv.model.version import Version
from gpuenv.planning.adapting.bench import Bench, by_closeness, runs_on, written
from gpuenv.planning.pip_needs import conda_names_of, is_python_package
from gpuenv.profiles.draft import Line
from gpuenv.support.specs import spec_name


def take_ready_built(bench: Bench, plan: Plan, python: Version, compiled: Mapping[str, str]) -> bool:
    """`compiled` is project -> version. Whether any moved. A file that fits is left alone."""
    before = len(bench.draft.conda)
    reason = f"{bench.where} has it built, and PyPI has only source for Python {python.major_minor}"
    for project, version in compiled.items() if bench.draft.changed else ():
        builds = _builds(bench, project, Version(version), python)
        if not builds or not (text := _conda_line(bench, plan, builds[0])):
            continue
        bench.draft.conda.append(Line(None, text, reason))
        for line, need in bench.pip().items():
            if need.name == project and not need.extras:
                line.change(None, f"moved to the conda list: {reason}")
    return len(bench.draft.conda) > before


def _conda_line(bench: Bench, plan: Plan, closest: Package) -> str | None:
    """Open where other pins must give way for it. Python and the frameworks never do."""
    name, problem = closest.name, replace(bench.problem(plan), preferred=(closest,))
    wanted = f"{name} >={Version(closest.version).major_minor}"
    if not isinstance(outcome := bench.solve(replace(problem, specs=(*plan.specs, wanted))), Conflict):
        return written(name, next(package.version for package in outcome if package.name == name))
    return name if bench.core_allows(plan, [*map(spec_name, plan.specs), wanted]) else None


def is_left_behind(bench: Bench, project: str, python: Version) -> bool:
    """Whether conda's builds of it ended before this Python. Its source is then unlikely to compile."""
    records = [package for name in conda_names_of(project) for package in bench.records(name)]
    return bool(records) and not any(runs_on(package, python.major_minor) for package in records)


def _builds(bench: Bench, project: str, version: Version, python: Version) -> list[Package]:
    """The closest first."""
    records = (package for name in conda_names_of(project) for package in bench.records(name))
    usable = {p.version: p for p in records if is_python_package(p) and runs_on(p, python.major_minor)}
    return [usable[each] for each in by_closeness(usable, version) if Version(each) >= version.major_minor]
