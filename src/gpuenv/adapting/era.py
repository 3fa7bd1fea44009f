"""Keeping a file's packages of one age: what it leaves open stays near its day, and what is too old rises."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gpuenv.adapting.bench import Bench, spec_of
from gpuenv.model.plan import Package, Plan
from gpuenv.model.version import Version
from gpuenv.planning.parsed_profile import PYTHONS
from gpuenv.planning.projects import is_python_package, project_of
from gpuenv.stacks.adapting import Floor, lore
from gpuenv.stacks.definitions import Stack
from gpuenv.stacks.wheels import Release, wheels
from gpuenv.support.specs import parse_spec

# A NumPy that breaks code, and the last Python whose day was before it.
_NUMPY_BREAKS = ((Version("1.24"), Version("3.7")), (Version("2"), Version("3.11")))
_NO_PKG_RESOURCES = Version("82")


def keep_python(bench: Bench) -> None:
    """The newest Python would leave old pip pins without wheels. conda's own pins choose theirs."""
    has_pins = any(need.pinned for need in bench.parsed.pip)
    if not has_pins or any(spec_of(line).version for line in bench.conda("python")):
        return
    for title, row in _pinned_releases(bench):
        last = max(python for python in PYTHONS if python in row.python)
        bench.bind("python", f"={last}", f"the last Python that the file's {title} was made for")
        return


def _pinned_releases(bench: Bench) -> Iterator[tuple[str, Release]]:
    parsed = bench.parsed
    ceilings = {wish.stack.name: wish.ceiling for wish in parsed.wishes}
    ceilings |= {wish.wheels.name: limit.ceiling for wish in parsed.wheels for limit in wish.limits}
    for name, known in wheels().items():
        if ceiling := ceilings.get(name):
            yield from ((known.stack.title, row) for row in known.releases if ceiling in row.versions)


def version_for_front_ends(bench: Bench, stack: Stack) -> str | None:
    """For a framework that the file does not name: short of its last break, where a front end is pinned before one."""
    pins = [*bench.parsed.specs, *(need.as_spec for need in bench.parsed.pip)]
    fronts = (spec for spec in pins if spec.name in lore().front_ends.get(stack.name, ()))
    is_old = any(spec.ceiling and lore().breaks_after(spec.name, spec.ceiling) for spec in fronts)
    breaks = lore().breaks_after(stack.package, Version("0"))
    return f"<{breaks[-1].at}" if is_old and breaks else None


def keep_numpy(bench: Bench, core: Plan) -> None:
    """A file whose Python was left behind is older than these releases, and so are the wheels that it pins."""
    old = _python_left_behind(bench, core)
    for release, python in _NUMPY_BREAKS:
        is_older = old and old.major_minor <= python
        if is_older and bench.parsed.leaves_open("numpy", release) and bench.takes(core, f"numpy <{release}"):
            bench.bind("numpy", f"<{release}", f"the file is older than NumPy {release}, which breaks code")
            return


def keep_pkg_resources(bench: Bench, core: Plan, solution: Sequence[Package]) -> None:
    """Many old packages import it, and none declares it."""
    has_pins = bench.draft.changed and any("==" in str(need.specifier) for need in bench.parsed.pip)
    is_old = has_pins or _python_left_behind(bench, core)
    has_it = any(p.name == "setuptools" and Version(p.version) < _NO_PKG_RESOURCES for p in solution)
    is_open = bench.parsed.leaves_open("setuptools", _NO_PKG_RESOURCES)
    if is_old and not has_it and is_open and bench.records("setuptools"):
        bench.bind("setuptools", f"<{_NO_PKG_RESOURCES}", "later ones lack pkg_resources, which old packages import")


def _python_left_behind(bench: Bench, core: Plan) -> Version | None:
    ceilings = (parse_spec(line.before).ceiling for line in bench.conda("python") if line.before)
    old, package = min(filter(None, ceilings), default=None), core.package("python")
    return old if old and package and old < Version(package.version).major_minor else None


def conda_floors(bench: Bench, plan: Plan) -> Iterator[tuple[str, str]]:
    """The versions that conda's packages must rise to for each other's sake."""
    packages = [package for package in plan.packages if is_python_package(package) or package.name == "python"]
    packages = [package for package in packages if package.version[0].isdigit()]
    newest = {project_of(p.name): p for p in sorted(packages, key=lambda package: Version(package.version))}
    for row in outdated(bench, {project: package.version for project, package in newest.items()}):
        if is_framework(row.project):
            yield newest[row.beside].name, f"<{row.since}"
        else:
            yield newest[row.project].name, f">={row.floor}"
    # A project that was renamed can be installed under both names, and one then overwrites the other.
    for package in packages if bench.draft.changed else ():
        if Version(package.version) < Version((twin := newest[project_of(package.name)]).version):
            yield package.name, f">={twin.version}"


def is_framework(project: str) -> bool:
    """Its version is the GPU's to decide."""
    return any(known.project == project for known in wheels().values())


def outdated(bench: Bench, versions: Mapping[str, str]) -> list[Floor]:
    """The floors that these versions, by project, fall short of; the lowest first. A file that fits is left alone."""
    rows = (row for row in lore().floors if {row.project, row.beside} <= versions.keys() and bench.draft.changed)
    short = (r for r in rows if Version(versions[r.project]) < r.floor and Version(versions[r.beside]) >= r.since)
    return sorted(short, key=lambda row: row.floor)
