import shutil

import pytest
import yaml

from gpuenv.model.finding import InputError
from gpuenv.workflows.changes.request import ChangeRequest
from gpuenv.workflows.update import change
from tests.daily.conftest import SITE
from tests.formats.helpers import SECRET, add_wheel, serving


@pytest.fixture
def lab(project):
    project.write("python=3.11", "scipy", pip=["top"])
    project.create()
    return project


def pip_uninstall(project, name):
    shutil.rmtree(next((project.prefix / SITE).glob(f"{name}-*.dist-info")))
    (project.prefix / SITE / f"{name}.py").unlink()


def test_uninstall_takes_a_package_and_what_only_it_needed(lab):
    lab.change("uninstall", "scipy", "top")
    assert (set(lab.conda), lab.wheels) == ({"python", "pip"}, {})
    lab.change("update")
    assert "scipy" not in lab.conda


def test_condas_remove_with_names_removes_only_those(lab):
    lab.gpuenv("remove", "-p", lab.prefix, "scipy", "--no-check")
    assert (set(lab.conda), set(lab.wheels)) == ({"python", "pip"}, {"top", "below"})


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("numpy", "package-held: numpy stays, since it is needed by scipy"),
        ("below", "package-held: below stays, since it is needed by top"),
        ("scipi", "did you mean scipy?"),
        ("scipy=1.0", "give the name alone"),
    ],
)
def test_what_cannot_be_uninstalled_is_said(lab, name, said):
    assert said in lab.refusal("uninstall", name, code=2)


def test_a_conda_package_that_a_wheel_needs_is_neither_orphaned_nor_moved_past_its_bound(project):
    add_wheel(project.index, "picky", "1.0", ["numpy<2"])
    project.write("python=3.11", "scipy", pip=["picky"])
    project.create()
    project.add_library("numpy", "2.0")
    project.change("uninstall", "scipy")
    project.change("update")
    assert (project.conda["numpy"], "scipy" in project.conda) == ("1.26.4", False)
    project.change("uninstall", "picky")
    assert "numpy" not in project.conda


def test_update_moves_the_named_packages_alone(lab):
    lab.change("install", "tool", "pip:solo")
    lab.channel.add("tool", "2.0", subdir="linux-aarch64")
    lab.add_library("numpy", "2.0")
    lab.add_library("scipy", "2.0", depends=["numpy>=2"])
    for name in ("solo", "below"):
        add_wheel(lab.index, name, "2.0")
    lab.change("update", "scipy", "below")
    assert (lab.conda["scipy"], lab.conda["numpy"], lab.conda["tool"]) == ("2.0", "2.0", "1.0")
    assert lab.wheels == {"top": "1.0", "below": "2.0", "solo": "1.0"}
    lab.change("update")
    assert (lab.conda["tool"], lab.wheels["solo"]) == ("2.0", "1.0")
    lab.change("update", "--pip")
    assert lab.wheels["solo"] == "2.0"


def test_update_says_which_entry_holds_a_package_back(lab):
    lab.change("install", "tool=1.0")
    lab.channel.add("tool", "2.0", subdir="linux-aarch64")
    assert [each["message"] for each in lab.change("update", "tool")["warnings"]] == [
        "tool is the newest that `tool=1.0` allows"
    ]


def test_install_takes_a_requirements_file(lab):
    (lab.folder / "more.txt").write_text("solo==1.0  # one\n")
    lab.change("install", "-r", "../more.txt")
    assert lab.wheels["solo"] == "1.0"


def test_a_name_that_only_pypi_has_gets_the_command(lab):
    assert f"`gpuenv install {lab.prefix} --pip solo`" in lab.refusal("install", "solo", code=2)


def test_a_new_package_comes_from_where_the_framework_came_from(project):
    project.add_torch()
    project.write("python=3.11", "pytorch")
    project.create("--pypi")
    project.change("install", "torchvision", "tool")
    assert project.wheels == {"torch": "2.11.0", "torchvision": "0.26.0"}
    assert set(project.conda) == {"python", "pip", "tool"}
    project.change("uninstall", "pytorch", "torchvision")
    assert project.wheels == {}


def test_no_change_swaps_a_cuda_build_for_a_cpu_one(project):
    project.add_torch()
    project.write("python=3.11", "pytorch")
    project.create()
    assert "pinned to pytorch" in project.refusal("install", "pytorch=*=cpu*", code=3)
    project.write("python=3.11", "pytorch=*=cpu*")
    assert project.refusal("update", "-f", project.file, code=3).startswith("cpu-build")


def test_an_edited_file_is_followed_and_what_was_added_by_hand_is_kept(lab):
    lab.change("install", "tool")
    lab.write("python=3.11", "numpy", pip=["solo"])
    assert "update" in lab.create(code=2)["error"]["fix"]
    lab.change("update", "-f", lab.file)
    assert (set(lab.conda), set(lab.wheels)) == ({"python", "pip", "numpy", "tool"}, {"solo"})
    assert lab.create()["changed"] is False
    assert lab.change("update", "-f", lab.file)["changed"] is False


def test_a_misspelt_source_is_not_taken_for_a_package(lab):
    assert "neither a built-in profile nor a file" in lab.refusal("update", "-f", "tool", code=2)


def test_an_edited_file_may_ask_for_another_python(project):
    project.write("python=3.11", pip=["top"])
    project.create()
    project.change("install", "--pip", "solo")
    project.write("python=3.12", pip=["top"])
    project.change("update", "-f", project.file)
    assert (project.conda["python"], set(project.wheels)) == ("3.12.9", {"top", "below", "solo"})
    assert not list((project.prefix / SITE).glob("*.dist-info"))


def test_save_keeps_the_file_in_step(lab):
    lab.change("install", "tool", "pip:solo>=1", "--save")
    lab.change("uninstall", "scipy", "top", "--save")
    assert (
        lab.file.read_text() == "# mine\ndependencies:\n  - python=3.11\n  - tool\n  - pip\n  - pip:\n      - solo>=1\n"
    )
    assert lab.create()["changed"] is False


def test_save_changes_nothing_in_a_dry_run_or_where_the_install_fails(lab):
    before = lab.file.read_text()
    lab.change("install", "tool", "--save", "--dry-run")
    lab.refusal("install", "--pip", "solo>9", "--save", code=3)
    assert (lab.file.read_text(), "tool" in lab.conda) == (before, False)


def test_a_project_of_pip_lines_takes_new_libraries_from_pypi(project):
    (requirements := project.file.with_name("requirements.txt")).write_text("top  # ours\n")
    project.file.with_name(".python-version").write_text("3.11\n")
    project.create(source=".")
    project.change("install", "solo", "--save")
    project.change("uninstall", "top", "--save")
    assert (requirements.read_text(), project.wheels) == ("solo\n", {"solo": "1.0"})
    assert project.create(source=".")["changed"] is False


def test_create_puts_back_what_went_missing(lab):
    lab.change("install", "tool")
    before = lab.conda, lab.wheels
    pip_uninstall(lab, "top")
    lab.change("uninstall", "scipy")
    assert lab.create("--dry-run")["changed"] is False
    assert (lab.create()["changed"], (lab.conda, lab.wheels)) == (True, before)
    pip_uninstall(lab, "top")
    assert (lab.create()["changed"], lab.wheels, lab.create()["changed"]) == (True, before[1], False)


def test_an_environment_follows_a_new_lock(lab):
    lab.gpuenv("export", "-p", lab.prefix, "--format", "lock")
    before = lab.conda, lab.wheels
    lab.change("uninstall", "scipy", "top")
    lab.change("update", "-f", "conda-lock.yml")
    assert (lab.conda, lab.wheels) == before
    lab.change("install", "tool")
    lab.add_library("numpy", "2.0")
    lab.change("update", "numpy")
    lab.change("update", "-f", "conda-lock.yml")
    assert (lab.conda, lab.wheels) == ({**before[0], "tool": "1.0"}, before[1])


def test_export_from_history_gives_only_what_was_asked_for(project):
    project.add_torch()
    project.write("python=3.11", "pytorch", pip=["top"])
    project.create()
    project.change("install", "scipy>=1")
    text = project.gpuenv("export", "-p", project.prefix, "--from-history")["text"]
    assert yaml.safe_load(text)["dependencies"] == ["python=3.11", "pytorch", "scipy>=1", "pip", {"pip": ["top"]}]


def test_export_of_an_environments_name_leads_to_the_flag(project, home):
    (home / ".conda/envs/lab/conda-meta").mkdir(parents=True)
    assert "-n lab" in project.gpuenv("export", "lab", "--format", "lock", code=2)["error"]["fix"]


def pip_install(project, name, *requires):
    (info := project.prefix / SITE / f"{name}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n" + "".join(f"Requires-Dist: {r}\n" for r in requires))
    (info / "INSTALLER").write_text("pip\n")
    (info / "RECORD").write_text(f"{name}.py,,\n")
    (info.parent / f"{name}.py").touch()


def test_what_pip_installed_follows_to_another_python(project):
    project.write("python=3.11", pip=["top"])
    project.create()
    pip_install(project, "solo")
    project.write("python=3.12", pip=["top"])
    project.change("update", "-f", project.file)
    assert (project.conda["python"], set(project.wheels)) == ("3.12.9", {"top", "below", "solo"})
    assert not (project.prefix / SITE).exists()


def test_create_puts_back_a_wheel_that_a_listed_one_needs(project):
    project.write("python=3.11", pip=["top"])
    project.create("--resolve")
    pip_uninstall(project, "below")
    assert (project.create("--resolve")["changed"], set(project.wheels)) == (True, {"top", "below"})


@pytest.mark.parametrize(("held", "new"), [("onnxruntime_gpu", "onnxruntime"), ("onnxruntime", "onnxruntime-gpu")])
def test_a_wheel_that_would_write_over_its_rival_is_refused(lab, held, new):
    pip_install(lab, held)
    assert lab.refusal("install", "--pip", new, code=3).startswith(f"package-clash: {new} would write over")


def test_a_cpu_wheel_is_refused_beside_a_cuda_build(project):
    project.add_torch()
    project.write("python=3.11", "pytorch")
    project.create()
    for line in ("torch==2.8.0+cpu", f"{project.index.as_uri()}/torch-2.8.0%2Bcpu-py3-none-any.whl"):
        assert project.refusal("install", "--pip", line, code=3).startswith("cpu-build")


def test_a_private_index_of_the_file_is_logged_into_again(project, monkeypatch):
    with serving(project.index, private=True) as server:
        monkeypatch.delenv("UV_INDEX_URL")
        project.write("python=3.11", pip=[f"--index-url http://me:{SECRET}@{server.host}", "top"])
        project.create()
        project.change("install", "--pip", "solo")
        assert set(project.wheels) == {"top", "below", "solo"}
        assert project.change("install", "--pip", "solo")["changed"] is False
    assert SECRET not in (project.prefix / "etc/gpuenv/environment.json").read_text()


def test_save_keeps_an_edit_that_was_made_meanwhile(lab):
    def edit(*_):
        return lab.file.write_text("dependencies: [python]  # rewritten\n")

    with pytest.raises(InputError, match="was edited while"):
        change(lab.prefix, ChangeRequest("install", ("tool",), save=True), approve=edit)
    assert ("rewritten" in lab.file.read_text(), "tool" in lab.conda) == (True, False)


def test_update_changes_the_environment_that_the_file_names_and_not_the_active_one(lab, monkeypatch):
    monkeypatch.setenv("CONDA_PREFIX", str(lab.prefix))
    lab.file.write_text("name: other\ndependencies: [tool]\n")
    assert "other" in lab.gpuenv("update", "-f", lab.file, code=2)["error"]["message"]
    lab.gpuenv("remove", lab.prefix, "--save", code=2)
    assert "scipy" in lab.conda


def test_export_from_history_has_the_users_variables_and_names_their_scripts(lab):
    (lab.prefix / "conda-meta/state").write_text('{"env_vars": {"DATA": "/data"}}')
    (scripts := lab.prefix / "etc/conda/activate.d").mkdir(parents=True, exist_ok=True)
    (scripts / "mine.sh").touch()
    exported = lab.gpuenv("export", "-p", lab.prefix, "--from-history")
    assert yaml.safe_load(exported["text"])["variables"] == {"DATA": "/data"}
    assert "mine.sh" in exported["warnings"][0]["message"]


def test_list_reads_a_venv(project):
    (project.prefix / SITE).mkdir(parents=True)
    (project.prefix / "pyvenv.cfg").write_text("home = /usr/bin\nversion = 3.11.9\n")
    pip_install(project, "solo")
    assert [each["name"] for each in project.gpuenv("list", project.prefix)["wheels"]] == ["solo"]
