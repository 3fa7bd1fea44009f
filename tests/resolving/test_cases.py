"""Small projects written after public ones, planned from conda-forge and PyPI. The right results are model-labelled."""

import csv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from gpuenv.planning.projects import project_of
from tests.support.channels import Channel
from tests.support.cli import gpuenv

CASES = Path(__file__).with_name("cases")
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))

CUDA_11 = ["python 3.10.*", "numpy <2", "cudatoolkit >=11.2,<12"]
# These cases need old conda builds, which a partial mirror lacks. Empty packages stand in for them.
OLD_BUILDS = {
    "12": [
        ("jaxlib", "0.4.12", "cuda112py310_0", [*CUDA_11, "scipy"]),
        ("jax", "0.4.13", "py_0", ["python", "jaxlib >=0.4.11,<=0.4.13"]),
    ],
    "17": [("pytorch", "1.11.0", "cuda112py310_0", CUDA_11)],
    "19": [
        ("pytorch", "1.12.1", "cuda112py310_0", CUDA_11),
        ("torchaudio", "0.12.1", "cuda112py310_0", [*CUDA_11, "pytorch 1.12.1"]),
    ],
}


@pytest.mark.real
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["folder"])
def test_project_gives_its_result(row, real_cache, tmp_path):
    more = Channel(tmp_path / "old")
    for build in (builds := OLD_BUILDS.get(row["folder"][:2], ())):
        more.add(*build)
    target = ("--gpu", row["gpu"], "--driver", row["driver"], *(("-c", more.url) if builds else ()))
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
