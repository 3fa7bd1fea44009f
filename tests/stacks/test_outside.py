import pytest

from gpuenv.model.finding import InputError
from gpuenv.stacks.folders import stack_folders
from tests.proof.toys import causes, gpus
from tests.stacks.outside import FILES, add_packages, install
from tests.support.cli import gpuenv


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "abacus.yml").write_text("dependencies: [abacus]")
    return tmp_path / "abacus.yml"


def test_an_outside_stack_is_planned_set_up_proved_and_explained(tmp_path, own_forge, profile):
    outside, prefix, only = install(tmp_path), tmp_path / "env", add_packages(own_forge).only
    env = {**outside, **gpus("V100")}
    made = gpuenv("create", profile, "-p", prefix, *only, "--require-gpu", "--json", env=env).json
    assert [package["version"] for package in made["packages"] if package["name"] == "abacus"] == ["1.0"]
    assert [(check["stack"], check["name"]) for check in made["checks"] if check["device"] == "gpu"] == [
        ("abacus", "add")
    ]
    assert (prefix / "etc/abacus.ini").read_text() == f"home = {prefix}\n"
    assert (prefix / "mark").read_text() == "stepped"
    assert gpuenv("run", prefix, "printenv", "ABACUS_HOME").out == f"{prefix}\n"
    for fault, cause in [({"ABACUS_DEVICE": "cpu"}, "cpu-fallback"), ({"ABACUS_ERROR": 1}, "probe-error")]:
        assert causes(gpuenv("check", prefix, "--json", code=1, env={**env, **fault}).json) == [cause]
    explained = gpuenv("explain", "--json", stdin=b"abacus has run out of beads", env=outside).json
    assert causes(explained) == ["out-of-memory"]


def test_a_misspelt_key_stops_the_plan_with_its_file_and_line(tmp_path, forge, profile):
    outside = install(tmp_path, **{"stack.yaml": FILES["stack.yaml"].replace("sass: 80", "sas: 80")})
    said = gpuenv("plan", profile, *forge.only, "--gpu", "T4", code=2, env=outside).err
    assert "abacus_stack/stack.yaml:5: unknown key `sas`" in said
    assert "did you mean sass?" in said


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"entry": "cupy = abacus_stack"}, "gpuenv-abacus adds the stack `cupy`, but that name is taken"),
        ({"entry": "a.b = abacus_stack"}, "a name holds only"),
        ({"entry": "abacus = abacus_stak"}, "abacus_stak is not a package that holds a stack.yaml"),
        ({"entry": "abacus = abacus_stack:main"}, "is not a package that holds"),
        ({"entry": "abacus = nowhere.stack"}, "nowhere.stack cannot be imported"),
        ({"proof.yml": ""}, "proof.yml would never be read"),
    ],
)
def test_a_stack_that_cannot_be_used_is_named(tmp_path, monkeypatch, options, said):
    monkeypatch.syspath_prepend(install(tmp_path, **options)["PYTHONPATH"])
    with pytest.raises(InputError, match=said):
        stack_folders.__wrapped__()
