"""Taking from conda what pip would have to compile, which needs a compiler and the system's headers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import islice

from gpuenv.adapting.bench import Bench, by_closeness, runs_on, written
from gpuenv.model.plan import Package, Plan
from gpuenv.model.version import Version
from gpuenv.planning.projects import conda_names_of, is_python_package
from gpuenv.profiles.draft import Line
from gpuenv.support.specs import spec_name

_VERSIONS_TRIED = 3


def take_ready_built(
    bench: Bench, plan: Plan, python: Version, compiled: Mapping[str, str], suits_pip: Callable[[str, str], bool]
) -> bool:
    """`compiled` is project -> version, as `suits_pip` takes them. Whether any moved. A file that fits is left."""
    before = len(bench.draft.conda)
    reason = f"{bench.where} has it built, and PyPI has only source for Python {python.major_minor}"
    for project, version in compiled.items() if bench.draft.changed else ():
        lines = {line: need for line, need in bench.pip().items() if need.name == project}
        tried = any(line.spares == project for line in bench.draft.conda)
        if tried or any(need.extras or need.marker for need in lines.values()):
            continue
        builds = islice(_builds(bench, project, Version(version), python), _VERSIONS_TRIED)
        texts = (written(build.name, build.version) for build in builds if suits_pip(project, build.version))
        if text := _least_disturbing(bench, plan, texts):
            bench.draft.conda.append(Line(None, text, reason, spares=project))
            for line in lines:
                line.change(None, f"moved to the conda list: {reason}")
    return len(bench.draft.conda) > before


def _least_disturbing(bench: Bench, plan: Plan, texts: Iterable[str]) -> str | None:
    """Other pins give way only where they must. Python and the frameworks never do."""
    closest = None
    for text in texts:
        if bench.takes(plan, text):
            return text
        closest = closest or text
    return closest if closest and bench.core_allows(plan, [*map(spec_name, plan.specs), closest]) else None


def is_left_behind(bench: Bench, project: str, python: Version) -> bool:
    """Whether conda's builds of it ended before this Python. Its source is then unlikely to compile."""
    records = _records(bench, project)
    return bool(records) and not any(runs_on(package, python.major_minor) for package in records)


def _records(bench: Bench, project: str) -> list[Package]:
    return [
        package for name in conda_names_of(project) for package in bench.records(name) if is_python_package(package)
    ]


def _builds(bench: Bench, project: str, version: Version, python: Version) -> list[Package]:
    """Those of its major version, the closest first."""
    usable = {p.version: p for p in _records(bench, project) if runs_on(p, python.major_minor)}
    later = (each for each in by_closeness(usable, version) if Version(each) >= version.major_minor)
    return [usable[each] for each in later if Version(each).major == version.major]
