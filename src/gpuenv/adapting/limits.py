"""Conflicts that show in the records themselves. Looking is much cheaper than solving, which finds one at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from gpuenv.model.finding import InputError
from gpuenv.model.plan import Package
from gpuenv.model.version import Version
from gpuenv.resolving.conda_versions import runs_on
from gpuenv.resolving.planner import Planner
from gpuenv.support.specs import Spec, parse_spec, spec_matches, version_matches


class Limits:
    """The versions that some pins leave to other packages. It allows all that can be installed, and more."""

    def __init__(self, planner: Planner, python: Version | None) -> None:
        self.planner, self.python = planner, python
        self._bounds: defaultdict[str, set[str]] = defaultdict(set)
        self._versions_left = cache(self._versions)

    def holding(self, pins: Iterable[Spec]) -> Limits:
        for pin in pins:
            self._bounds[pin.name].add(pin.version or "*")
        return self

    def following(self, pins: Iterable[Spec]) -> Limits:
        """Adds what every build of a pinned package asks of others."""
        for pin in pins:
            self.holding([pin])._follow(
                [package for package in self._builds(pin.name) if spec_matches(pin.text, package)]
            )
        return self

    def allow(self, package: Package) -> bool:
        needs = _bounds_in(package.depends).items()
        held = ((name, bound) for name, bound in needs if name in self._bounds or _is_part(package, bound))
        return self._takes(package.name, package.version) and all(self._can_meet(*need) for need in held)

    def _follow(self, builds: Sequence[Package], with_parts: bool = True) -> None:
        asked = [_bounds_in(build.constrains) | _bounds_in(build.depends) for build in builds]
        for name in (name for name in (asked[0] if asked else ()) if all(name in each for each in asked)):
            self._bounds[name].add(bound := "|".join(sorted({each[name] for each in asked})))
            if with_parts and all(_is_part(build, _bounds_in(build.depends).get(name, "")) for build in builds):
                self._follow([part for part in self._builds(name) if version_matches(bound, part.version)], False)

    def _builds(self, name: str) -> list[Package]:
        return [package for package in self.planner.records(name) if not self.python or runs_on(package, self.python)]

    def _versions(self, name: str) -> set[str]:
        return {package.version for package in self._builds(name) if self._takes(name, package.version)}

    def _takes(self, name: str, version: str) -> bool:
        return all(version_matches(bound, version) for bound in self._bounds.get(name, ()))

    def _can_meet(self, name: str, bound: str) -> bool:
        return any(version_matches(bound, version) for version in self._versions_left(name))


@cache
def _bounds_in(specs: tuple[str, ...]) -> dict[str, str]:
    """Name -> versions. Virtual packages have no records, and brackets may hold a condition."""
    bounds = {}
    for text in (text for text in specs if "[" not in text and not text.startswith("__")):
        with suppress(InputError):
            if (spec := parse_spec(text)).version:
                bounds[spec.name] = spec.version
    return bounds


def _is_part(package: Package, bound: str) -> bool:
    """Of a dependency that is released with it, as tensorflow-base is with tensorflow."""
    return bound.lstrip("=>").split(",")[0].rstrip(".*") == package.version
