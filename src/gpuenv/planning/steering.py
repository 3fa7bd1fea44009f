"""PyPI packages never replace conda's, so pip's pins bind the conda packages of the same projects."""

from __future__ import annotations

from collections.abc import Iterable

from gpuenv.model.finding import RefusalError
from gpuenv.model.plan import Package
from gpuenv.planning.pip_needs import PipNeed
from gpuenv.planning.projects import by_project
from gpuenv.support.wording import listed


def unmet_pins(needs: Iterable[PipNeed], packages: Iterable[Package]) -> dict[str, PipNeed]:
    """Conda constraint -> the pip line that asks for it."""
    installed = by_project(packages)
    return {
        f"{package.name} {need.conda_version}": need
        for need in needs
        if (package := installed.get(need.name)) and not need.direct and not need.takes(package.version)
    }


def clash(needs: Iterable[PipNeed]) -> RefusalError:
    named = list(dict.fromkeys(map(str, needs)))
    shown = listed(named if len(named) <= 5 else [*named[:4], f"{len(named) - 4} more"])
    return RefusalError(
        "unsatisfiable",
        f"conda cannot meet the pip pins {shown}\n"
        "The conda list brings in the same projects, and PyPI packages never replace conda's.",
        "loosen or remove those pins, or let `gpuenv adapt FILE` find the closest versions that work.",
    )
