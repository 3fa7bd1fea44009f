"""What a request leaves open is taken as it was when its pins were new.

Packages seldom declare that they fail beside a later release of another. Those of one season work together.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta

from gpuenv.engine.pypi_resolving import Cutoff, PipProblem, Resolution, Resolver
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Requirement
from gpuenv.model.pypi_file import PypiFile
from gpuenv.model.version import Version
from gpuenv.planning.pip_needs import PipNeed, needs_of
from gpuenv.planning.projects import project_of
from gpuenv.profiles.draft import Draft
from gpuenv.resolving.lines import bounding_lines, parsed
from gpuenv.stacks.wheels import wheels

# Time for a release's companions to come out, and not enough for those of the next.
_SEASON = timedelta(days=90)
# Where the set does not resolve by then, something in it is younger than the pins.
_LATER = (timedelta(0), timedelta(days=183), timedelta(days=365), timedelta(days=730))


def resolve_by_date(
    draft: Draft, plan: Plan, resolver: Resolver, problem: PipProblem, newest: Resolution
) -> Resolution:
    """Under a pinned framework, all is held back. Otherwise only what the pinned packages depend on."""
    lines = bounding_lines(draft).items()
    pins = {
        n.name: n
        for line, n in lines
        if n.is_capped and n.name in newest.versions and (line.before or n.pinned or _is_series(n))
    }
    in_conda = {project_of(w.stack.package): w.stack.package for w in parsed(draft).frameworks if w.ceiling}
    wanted = {name: f"=={newest.versions[name]}" for name in pins}
    wanted |= {name: f"=={package.version}" for name, own in in_conda.items() if (package := plan.package(own))}
    files = resolver.files(wanted, problem.python)
    if not any(file.released for file in files.values()):
        return newest
    floors = resolver.files(_floors(plan, problem.python, wanted), problem.python, "--resolution=lowest-direct")
    day = season_of([*files.values(), *floors.values()]) or date.max
    exempt = frozenset({*wanted, *problem.preferred})
    is_whole = any(known.project in wanted and not known.stack.only_when_asked for known in wheels().values())
    only = frozenset() if is_whole else frozenset(_needed_by(pins, newest) - exempt)
    for delay in _LATER if is_whole or only else ():
        dated = resolver.resolve(replace(problem, cutoff=Cutoff(day + delay, only, exempt)))
        if isinstance(dated, Resolution):
            return dated
    return newest


def season_of(files: Iterable[PypiFile]) -> date | None:
    """The end of that in which the youngest was released; None where the index gives no dates."""
    days = [file.released for file in files if file.released]
    return max(days) + _SEASON if days else None


def _is_series(need: PipNeed) -> bool:
    return str(need.specifier).startswith("==")


def _floors(plan: Plan, python: Version, pinned: Mapping[str, str]) -> dict[str, str]:
    """A request is no older than the lowest release that a line allows, or that the GPU does."""
    needs = needs_of(tuple(map(Requirement, plan.pypi)), plan.platform, python)
    return {need.name: str(need.public) for need in needs if ">" in str(need.specifier) and need.name not in pinned}


def _needed_by(projects: Iterable[str], resolution: Resolution) -> set[str]:
    found: set[str] = set()
    left = list(projects)
    while left:
        new = set(resolution.needs.get(left.pop(), ())) - found
        found |= new
        left += new
    return found
