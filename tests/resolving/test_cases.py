"""Small projects written after public ones, planned from conda-forge and PyPI. The right results are model-labelled."""

import csv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from gpuenv.planning.projects import project_of
from tests.support.cli import gpuenv

CASES = Path(__file__).with_name("cases")
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.real
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["folder"])
def test_project_gives_its_result(row, real_cache):
    target = ("--gpu", row["gpu"], "--driver", row["driver"])
    plan = gpuenv("plan", CASES / row["folder"], *target, "--adapt", "--override-indexes", "--json").json
    versions = {name: each["version"] for each in plan["packages"] for name in (each["name"], project_of(each["name"]))}
    versions |= {wheel["name"]: wheel["version"] for wheel in plan["wheels"]}
    unmet = [
        f"{need} is {versions.get(need.name)}"
        for need in map(Requirement, row["must hold"].split())
        if need.name not in versions or not need.specifier.contains(versions[need.name], prereleases=True)
    ]
    assert (unmet, versions.keys() & row["must not hold"].split()) == ([], set())
    assert plan["cuda"] and all(warning["cause"] != "cpu-build" for warning in plan["warnings"])
