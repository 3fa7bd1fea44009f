"""Writing conda specs, and ordering the versions that could take a pin's place."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from gpuenv.model.plan import Package
from gpuenv.model.version import Version
from gpuenv.support.specs import Spec, spec_name, version_matches


def is_exact(spec: Spec) -> bool:
    return bool(spec.version) and not re.search("[<>|,!~]", spec.version or "")


def runs_on(package: Package, python: Version) -> bool:
    """Whether its own dependencies allow some patch of that minor version."""
    named = tuple(text for text in package.depends if spec_name(text) in ("python", "python_abi"))
    return _allow(named, python.major_minor)


@cache
def _allow(named: tuple[str, ...], python: Version) -> bool:
    versions = ([*text.split(), "*"][1] for text in named)
    takes = all(any(version_matches(version, f"{python}.{patch}") for patch in (0, 999)) for version in versions)
    return takes and not any("pypy" in text for text in named)


def spec_text(name: str, version: str | None, build: str | None = None) -> str:
    """As people write specs in environment files."""
    if plain := re.fullmatch(r"(?:==)?(\d[\w.+!]*?)(?:\.\*)?|", version or ""):
        return "=".join(filter(None, (name, plain[1] or ("*" if build else None), build)))
    return " ".join(filter(None, (name, version, build)))


def by_closeness(versions: Iterable[str], wanted: Version | None) -> list[str]:
    """Its own minor release first; then later ones, the nearest minor's last patch first; then earlier ones."""
    ordered = sorted({v for v in versions if v[0].isdigit()}, key=Version, reverse=True)
    if wanted is None:
        return ordered
    later = [version for version in ordered if Version(version).major_minor >= wanted.major_minor]
    earlier = [version for version in ordered if version not in later]
    return [*sorted(later, key=lambda version: (Version(version).major_minor, Version(version) != wanted)), *earlier]


def one_of_each_minor(versions: list[str]) -> list[str]:
    return sorted({Version(v).major_minor: v for v in reversed(versions)}.values(), key=versions.index)


def named_version(spec: Spec) -> Version | None:
    """The version that a spec is most about."""
    return spec.floor if spec.floor and (not spec.ceiling or "," not in (spec.version or "")) else spec.ceiling
