"""Which packages are alternatives that write the same files, as against neighbours that share a few."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from packaging.utils import canonicalize_name

from gpuenv.audit.scan import LIBRARY
from gpuenv.formats.inventory import CondaInstall, Distribution, Installed
from gpuenv.repair.damage import SPARE
from gpuenv.repair.subject import Subject, shows_cuda, stack_of

_FLAVOUR = re.compile(r"-(gpu|cpu|cu(da)?\d+x?)\b")
_METADATA = re.compile(r"site-packages/([^/-]+)-[^/]+-info(/METADATA|/PKG-INFO)?$")
_NAMESPACE_CODE = re.compile(rb"extend_path|declare_namespace")
_CODE = re.compile(rb"^\s*[^#\s]", re.MULTILINE)

Pair = tuple[Installed, Installed]


def rivals(subject: Subject) -> dict[Pair, list[str]]:
    """With the paths that the two record differently. The second of a pair is a wheel: conda keeps its own apart."""
    shared: dict[Pair, list[str]] = defaultdict(list)
    for path, owners in subject.owners.items():
        if len(owners) > 1 and _is_content(path):
            for pair in combinations(owners, 2):
                shared[pair].append(path)
    found: dict[Pair, list[str]] = {pair: [] for pair in _same_project(subject)}
    for pair, paths in shared.items():
        differing = _differing(subject, pair, paths) if isinstance(pair[1], Distribution) else []
        if differing and (pair in found or _are_alternatives(pair, paths, differing)):
            found[pair] = differing
    return found


def _is_content(path: str) -> bool:
    return "site-packages/" in path and not SPARE.search(path) and "-info/" not in path


def _same_project(subject: Subject) -> Iterator[Pair]:
    """pip deletes conda's copy of a project before it writes its own, and conda's record stays."""
    wheels = {wheel.name: wheel for wheel in subject.inventory.wheels}
    for package in subject.inventory.conda if wheels else ():
        named = filter(None, (_METADATA.search(path) for path in package.paths if "-info" in path))
        yield from ((package, wheels[name]) for found in named if (name := canonicalize_name(found[1])) in wheels)


def _differing(subject: Subject, pair: Pair, paths: list[str]) -> list[str]:
    first, second = ({file.path: file.sha256 for file in package.files} for package in pair)
    unlike = (path for path in paths if first[path] is None or first[path] != second[path])
    return [path for path in unlike if not _opens_namespace(subject, path)]


def _opens_namespace(subject: Subject, path: str) -> bool:
    if not path.endswith("/__init__.py") or not (file := subject.prefix / path).is_file():
        return False
    text = file.read_bytes()
    return not _CODE.search(text) or bool(_NAMESPACE_CODE.search(text))


def _are_alternatives(pair: Pair, shared: list[str], differing: list[str]) -> bool:
    first, second = pair
    if _FLAVOUR.sub("", first.name) == _FLAVOUR.sub("", second.name):
        return True
    if stack_of(first) and stack_of(first) is stack_of(second):
        return True
    if any(map(shows_cuda, pair)) and any(map(LIBRARY.search, differing)):
        return True
    return all(2 * len(shared) >= sum(map(_is_content, package.paths)) for package in pair)


def overwritten(pairs: dict[Pair, list[str]]) -> dict[Installed, list[CondaInstall]]:
    """Each wheel that lies over conda packages, with those."""
    found: dict[Installed, list[CondaInstall]] = {}
    for first, wheel in pairs:
        if isinstance(first, CondaInstall):
            found.setdefault(wheel, []).append(first)
    return found
