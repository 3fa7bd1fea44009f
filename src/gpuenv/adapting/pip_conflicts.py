"""Reading uv's account of why pip lines cannot be met."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

_NAME = r"(?<![\w.-])([a-z0-9][a-z0-9-]*)"
_RANGE = r"(?:\[[^\]]*\])?(?:\{[^}]*\})?((?:[<>=!~]=?[\w.*+!]+,?\s?)*)"
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def asked_for(text: str) -> list[str]:
    """The projects that it says were asked for."""
    return re.findall(rf"(?:you require|and|,) {_NAME}", " ".join(re.findall(r"you require .*?we can conclude", text)))


def without_wheels(text: str) -> list[tuple[str, str]]:
    """Project and versions."""
    return _ranges(rf"{_NAME}{_RANGE} ?ha(?:s|ve) no (?:usable )?wheels", text)


def unknown_projects(text: str) -> set[str]:
    return {name for name, _ in _ranges(rf"{_NAME}{_RANGE} ?was not found in the package registry", text)}


def never_released(text: str) -> dict[str, str]:
    """Project -> the version that was asked for."""
    return dict(re.findall(rf"there is no version of {_NAME}==(\S+) and you require \1[=\[]", text))


def dependencies(text: str) -> list[tuple[str, str]]:
    """Project and versions, for each that something is said to depend on."""
    return _ranges(rf"depends? on {_NAME}{_RANGE}", text)


def gaps(text: str) -> Iterator[tuple[str, str, str]]:
    """Project, the versions that something rules out amid its range, and those that follow them."""
    for name, listed in re.findall(r"depends? on one of: ([a-z0-9-]+)((?:[<>]\S+ \1)+[<>]\S+)", text):
        ranges = [re.findall(r"([<>]=?)([\w.]*\w)", part) for part in listed.split(f" {name}")]
        for before, after in pairwise(ranges):
            (end, last), (start, first) = before[-1], after[0]
            if end[0] + start[0] == "<>":
                yield name, f"{_OPPOSITE[end]}{last},{_OPPOSITE[start]}{first}", start + first


def _ranges(pattern: str, text: str) -> list[tuple[str, str]]:
    # "one of: a>=1,<2 a>2,<3" is taken as its outer ends.
    text = re.sub(r"one of: ([a-z0-9-]+)(>[^ ,]+)\S*(?: \1[<>=]\S*?(,<[^ ,]+)?,?(?= |$))+", r"\1\2\3", text)
    return [(name, versions.replace(" ", "").strip(",.")) for name, versions in re.findall(pattern, text)]
