import pytest

from tests.support.cli import gpuenv
from tests.support.forge import fill


def search(forge, spec, gpu, driver, *flags, **options):
    return gpuenv("search", spec, "--gpu", gpu, "--driver", driver, *forge.only, *flags, **options)


def test_search_gives_each_build_its_obstacle(forge):
    builds = search(forge, "torch", "V100", "580", "--json").json["builds"]
    causes = {b["build"] + b["version"]: [o["cause"] for o in b["obstacles"]] for b in builds if b["origin"] == "conda"}
    assert causes["cpu_py311_02.20.0"] == ["cpu-build"]
    assert causes["cuda130py311_02.10.0"][0] == "gpu-arch-unsupported"
    assert causes["cuda129py311_02.10.0"] == []
    wheel = next(b for b in builds if b["origin"] == "wheel" and not b["obstacles"])
    assert (wheel["name"], wheel["cuda"][:2]) == ("torch", "12")


@pytest.mark.parametrize(("gpu", "driver"), [("V100", "580"), ("H100", "535"), ("T4", "470")])
def test_what_plan_chooses_is_a_build_that_search_says_fits(forge, gpu, driver):
    planned = gpuenv("plan", "pytorch", "--gpu", gpu, "--driver", driver, *forge.only, "--json", code=None).json
    chosen = next(p for p in planned["packages"] if p["name"] == "pytorch")
    rows = search(forge, "pytorch", gpu, driver).out.splitlines()
    assert next(row for row in rows if row.endswith("fits")).split()[1] == chosen["version"]


def test_search_suggests_a_near_name(forge):
    assert "did you mean pytorch?" in search(forge, "pytorc", "H100", "580", code=2).err


def test_list_shows_where_each_package_came_from_and_which_are_cuda_builds(site):
    fill(site.channel)
    site.ask("pytorch", "tool")
    site.create("--gpu", "V100", "--driver", "580")
    listed = gpuenv("list", site.prefix, "--json").json
    packages = {each["name"]: each for each in listed["packages"]}
    assert (packages.keys(), listed["wheels"]) == (site.installed().keys(), [])
    assert (packages["pytorch"]["cuda"], packages["tool"]["cuda"]) == ("12.9", None)
    row = next(line for line in gpuenv("list", "-p", site.prefix).out.splitlines() if line.startswith("pytorch"))
    assert row.split()[1:] == ["2.10.0", "cuda129py311_0", "CUDA", "12.9", site.channel.url]
