import subprocess
from pathlib import Path

import pytest

from tests.adapt.helpers import adapt, adapted
from tests.wheels.world import case, file, plan

pytestmark = pytest.mark.usefixtures("world")


def test_old_pytorch_file_gets_the_closest_versions_and_keeps_its_comments():
    before = case(2).read_bytes()
    result = adapt(case(2), "-o", "new.yml")
    assert Path("new.yml").read_text().splitlines()[1:10] == [
        "channels:",
        "  # - https://mirror.example.org/anaconda/cloud/pytorch",
        "  - conda-forge",
        "dependencies:",
        "  - python=3.9",
        "  - cuda-version=12.0  # matches the lab machine",
        "  - pytorch=2.1.2=cuda*",
        "  - pip",
        "  - numpy<1.24",
    ]
    assert case(2).read_bytes() == before
    assert "PyTorch 2 removed" in result.err
    assert plan("new.yml").package("pytorch").build == "cuda120_py39_0"
    assert all(line.split("@@")[2].strip() for line in result.out.splitlines() if line.startswith("@@"))


@pytest.mark.real
def test_diff_is_one_that_patch_applies():
    diff = adapt(case(14), "-o", "new.yml").out
    subprocess.run(["patch", "-s", "-o", "patched.yml", case(14)], input=diff, text=True, check=True)
    assert Path("patched.yml").read_bytes() == Path("new.yml").read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_file_that_fits_comes_back_byte_for_byte(encoding):
    Path("a.yml").write_bytes("# é\r\ndependencies: [ pytorch , pip: [small==1.0] ]".encode(encoding))
    assert "already fits" in adapt("a.yml", "-o", "b.yml").out
    assert Path("b.yml").read_bytes() == Path("a.yml").read_bytes()


def test_adapting_twice_changes_nothing_more():
    Path("once.yml").write_text(adapt(case(8)).out)
    assert adapt("once.yml", "--json").json["changes"] == []


def test_other_channels_names_are_translated():
    conda, _, said = adapted(case(8))
    assert conda == ["python=3.10", "tensorflow=2.14.0=cuda*", "cudatoolkit=11.8", "keras=2.14.0", "numpy<2"]
    assert "TensorFlow 2 has sessions" in said["breaking-release"]


def test_windows_export_keeps_its_cuda_where_the_gpu_takes_it():
    conda, pip, said = adapted(case(13), gpu="V100")
    assert (conda[:3], pip) == (["cudatoolkit=10.1", "python=3.6", "pytorch=1.3.1=cuda*"], [])
    assert "theano" in said["package-dropped"]


def test_cuda_in_a_foreign_build_string_is_kept():
    conda, *_ = adapted(file("pytorch=1.12.1=py3.9_cuda11.3_cudnn8_0"), gpu="A100")
    assert conda == ["pytorch=1.12.1=cuda*", "cudatoolkit=11.3"]


def test_pip_extra_on_a_conda_spec_becomes_a_build():
    assert "jaxlib=0.4.23=cuda118*" in adapted(file("jaxlib=0.4.23[cuda118]"))[0]


def test_cpu_file_stays_on_the_cpu_with_a_warning():
    conda, _, said = adapted(file("pytorch=1.6.0", "cpuonly"))
    assert (conda, "CPU build" in said["cpu-build"]) == (["pytorch=1.6.0=cpu*"], True)


def test_pins_move_only_as_far_as_they_must_and_what_is_dropped_is_said():
    conda, _, said = adapted(file("python=3.7", "pytorch=1.6", "numpy=1.18.5", "tqdm=4.60.0=py_0", "rare=1.0"))
    assert conda == ["python=3.9", "pytorch=2.1.2=cuda*", "numpy=1.19.5", "tqdm=4.60.0"]
    assert "rare=1.0" in said["package-dropped"]


def test_framework_goes_to_its_wheels_where_conda_lacks_a_companion():
    conda, pip, _ = adapted(file("python=3.10", "pytorch=1.6", "torchvision=0.7", "lightning=1.0", "cudatoolkit=10.2"))
    assert (conda, sorted(pip)) == (["python=3.10", "pip"], ["lightning==1.0.*", "torch==2.1.*", "torchvision==0.16.*"])


def test_pip_pins_follow_the_framework():
    lines = ["--extra-index-url https://example.org/whl/cu113", "torch==1.12.1+cu113", "plugin==1.0", "small==1.0"]
    _, pip, said = adapted(file("python=3.10", pip=[*lines, "nvidia-cublas-cu11==11.0", "unheard-of==1"]))
    assert pip == ["torch==2.1.*", "plugin==1.1", "small==1.0"]
    assert "unheard-of" in said["package-dropped"]


def test_companion_is_paired_with_its_framework():
    assert adapted(file("python=3.10", pip=["torch==2.1.2", "torchaudio==0.7.0"]))[1][1] == "torchaudio==2.1.2"


def test_two_frameworks_whose_wheels_conflict_move_up():
    _, pip, said = adapted(file("python=3.10", pip=["torch==2.2.2", "jax[cuda12]==0.4.30"]))
    assert pip in (["torch==2.2.2", "jax[cuda12]==0.4.33"], ["torch==2.4.1", "jax[cuda12]==0.4.30"])
    assert "pip-unchecked" not in said


def test_release_that_the_index_never_had_is_not_swapped_for_a_namesake():
    _, pip, said = adapted(file("python=3.10", pip=["small==0.0.1", "tqdm"]))
    assert (pip, "small==0.0.1" in said["package-dropped"]) == (["tqdm"], True)


def test_release_that_the_index_never_had_does_not_fall_back_on_a_placeholder(publish):
    publish("elsewhere", ["0.0.1"])
    _, pip, said = adapted(file("python=3.10", pip=["elsewhere==0.30.0", "small==1.5"]))
    assert (pip, "elsewhere==0.30.0" in said["package-dropped"]) == (["small==2.0"], True)


def test_conda_lines_that_were_put_under_pip_are_not_swapped_for_namesakes(publish, more):
    publish("libuuid", ["1.0.0"])
    publish("libauc", ["1.3.0"])
    more.add("libuuid", "2.38")
    lines = ["libuuid==1.0.3", "_openmp_mutex=4.5", "small=2.0=py37_0", "examples==04d5972989bcb52f-"]
    _, pip, said = adapted(file("python=3.10", pip=[*lines, "libauc==V1.2.1"]), "-c", more.url)
    assert (pip, "libuuid" in said["package-dropped"]) == (["small==2.0", "libauc==1.3.0"], True)


def test_pin_goes_back_a_major_version_for_the_package_that_needs_it(publish):
    publish("addons", ["1.0", "small<2"])
    assert adapted(file("python=3.10", pip=["addons==1.0", "small==2.0"]))[1] == ["addons==1.0", "small==1.0"]


def test_conda_pin_leaves_a_release_that_a_pip_package_rules_out(publish, more):
    publish("vision", ["1.0", "pillow>=5.3,!=8.3.*"])
    for version in ("8.2.0", "8.3.2", "8.4.0"):
        more.add("pillow", version, depends=["python"])
    publish("pillow", ["8.2.0"], ["8.3.2"], ["8.4.0"])
    conda, _, said = adapted(file("python=3.10", "pillow=8.3.2", pip=["vision"]), "-c", more.url)
    assert (conda[1], list(said)) == ("pillow=8.4.0", [])


def test_port_for_macos_becomes_the_framework():
    _, pip, _ = adapted(file("python=3.10", pip=["tensorflow-macos==2.16.2", "tensorflow-metal==1.1.0"]))
    assert pip == ["tensorflow==2.16.2"]


def test_theano_under_pip_goes_where_it_cannot_follow_the_other_framework():
    _, pip, said = adapted(file("python=3.7", "pytorch=1.6", pip=["theano==0.9.0", "small"]))
    assert (pip, "theano" in said["package-dropped"]) == (["small"], True)


def test_open_range_under_pip_does_not_keep_numpy_from_its_day():
    assert "numpy<1.24" in adapted(file("python=3.7", "pytorch=1.6", pip=["numpy>=1.16,<2"]))[0]


def test_old_tensorflow_beside_another_framework_goes_to_the_gpu():
    conda, pip, said = adapted(file("python=3.7", "pytorch=1.6", pip=["tensorflow==1.14.0"]))
    assert "tensorflow" in str([conda, pip])
    assert "cpu-build" not in said


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("tensorflow=2.11.0=mkl_py310hb40ee82_0", "cuda"),
        ("tensorflow=2.3.0=eigen_py38h71ff20e_0", "cuda"),
        ("tensorflow=2.11.0=mkl*", "cpu"),
        ("tensorflow=2.11.0=cpu_py310h1_0", "cpu"),
        ("tensorflow-mkl=2.11.0", "cpu"),
    ],
)
def test_cpu_build_is_kept_only_where_it_was_asked_for(more, line, kind):
    more.add(
        "tensorflow", "2.14.0", f"{kind}118py310_0", ["python 3.10.*", *(["cudatoolkit 11.8.*"] * (kind != "cpu"))]
    )
    conda, _, said = adapted(file("python=3.10", line), "-c", more.url)
    assert (conda[1], "cpu-build" in said) == (f"tensorflow=2.14.0={kind}*", kind == "cpu")


def test_package_that_the_framework_rules_out_from_afar_is_dropped(more):
    """The solver's account then marks the package with a letter."""
    more.add("grpc-cpp", "1.46")
    more.add("libgrpc", "1.54", constrains=["grpc-cpp 1.54.*"])
    more.add("tensorflow", "2.13.0", "cuda118py310_1", ["python 3.10.*", "cudatoolkit 11.8.*", "libgrpc"])
    conda, _, said = adapted(file("grpc-cpp", "tensorflow-gpu=2.8"), "-c", more.url)
    assert (conda, "grpc-cpp" in said["package-dropped"]) == (["tensorflow=2.13.0=cuda*"], True)


@pytest.mark.parametrize("line", ["hungry", "picky"])
def test_conda_pin_moves_for_a_pip_package(line):
    assert adapted(file("python=3.9", "numpy=1.19.5", pip=[line]))[0] == ["python=3.9", "numpy=1.26.4"]


def test_pip_pin_yields_to_conda():
    assert adapted(file("python=3.10", "numpy=1.26.4", pip=["numpy==1.20.0", "small"]))[:2] == (
        ["python=3.10", "numpy=1.26.4"],
        ["small"],
    )


@pytest.mark.parametrize("line", ["needs-numpy", "numpy", "numpy>=1"])
def test_pip_pin_that_conda_cannot_meet_stops_short_of_a_breaking_release(line):
    conda, *_ = adapted(file("python=3.10", line, pip=["numpy==1.20.0"]))
    assert "numpy=1.26.4" in conda


def test_requirements_file_is_written_out_and_left_alone():
    Path("r.txt").write_text("small==1.0\ntorch==1.6.0\n")
    assert adapted(file("python=3.10", pip=["-r r.txt"]))[1] == ["small==1.0", "torch==2.1.*"]
    assert Path("r.txt").read_text() == "small==1.0\ntorch==1.6.0\n"


@pytest.mark.parametrize(
    "text",
    [
        "channels: [pytorch, defaults]  # old\ndependencies: [python=3.7, pytorch=1.6, pip: [small]]",
        '{"dependencies": ["python=3.7", "pytorch=1.6", {"pip": ["small"]}]}',
        "dependencies:\r\n- python: 3.7\r\n- 'pytorch=1.6'\r\n- pip: [small]\r\nchannels:\r\n",
        "python: 3.7\ndependencies:\n    -   pytorch=1.6\n    -   pip:\n        - small\n# end\n",
    ],
)
def test_any_yaml_layout_is_rewritten(text):
    Path("a.yml").write_bytes(text.encode())
    adapt("a.yml", "-o", "b.yml")
    planned = plan("b.yml")
    assert (planned.package("python").version, planned.pypi, planned.channels) == (
        "3.9.20",
        ("small",),
        ("conda-forge",),
    )


def test_nothing_is_overwritten_unasked():
    source, other = file("pytorch=1.6"), file("tqdm", name="other.yml")
    before = source.read_bytes(), other.read_bytes()
    adapt(source, "-o", source, "--force", code=2)
    adapt(source, "-o", other, code=2)
    assert (source.read_bytes(), other.read_bytes()) == before
    adapt(source, "-o", other, "--force")
    assert "pytorch=2.1.2" in other.read_text()


def test_nothing_is_written_where_no_version_can_serve():
    adapt(file("tensorflow=1.14"), "-o", "new.yml", gpu="RTX 5090", code=3)
    assert not Path("new.yml").exists()


def test_framework_that_is_only_a_dependency_gets_a_build_for_the_gpu():
    conda, _, said = adapted(file("python=3.7", "lightning=1.0", "numpy=1.18.5"))
    assert conda == ["python=3.9", "lightning=1.0", "numpy=1.19.5", "pytorch=*=cuda*"]
    assert "cpu-build" not in said


def test_framework_that_a_pip_package_brings_is_named_where_it_would_miss_the_gpu(publish):
    publish("trainer", ["1.0", "tensorflow"])
    assert adapted(file("python=3.10", pip=["trainer"]))[1] == ["trainer", "tensorflow[and-cuda]"]
    assert adapt(file("python=3.10", pip=["plugin"]), "--json").json["changes"] == []


@pytest.mark.parametrize("line", ["small[fast]=1.0", "small=1.0[fast]"])
def test_extras_in_the_conda_list_go_under_pip(line):
    assert adapted(file("python=3.10", line))[:2] == (["python=3.10", "pip"], ["small[fast]==1.0.*"])


def test_gpu_metapackage_outweighs_the_cpu_build_that_was_exported_with_it():
    conda, _, said = adapted(file("tensorflow=2.3.0=mkl_py38h8557ec7_0", "tensorflow-gpu=2.3.0=he13fc11_0"))
    assert (conda, "cpu-build" in said) == (["tensorflow=2.14.0=cuda*"], False)


def test_wheel_files_for_the_old_python_are_replaced_or_dropped():
    wheels = ["cuda101/jaxlib-0.1.51-cp37-none-manylinux2010_x86_64.whl", "small-1.0-cp37-cp37m-linux_x86_64.whl"]
    _, pip, said = adapted(file("python=3.7", "pytorch=1.6", pip=[f"https://example.org/{name}" for name in wheels]))
    assert (pip, "small-1.0" in said["package-dropped"]) == (["jax[cuda12]"], True)


def test_placeholder_that_cannot_be_installed_gives_way_to_its_project(publish):
    publish("scikit-learn", ["1.0"])
    assert adapted(file("python=3.10", pip=["sklearn"]))[1] == ["scikit-learn"]


def test_framework_that_would_build_from_source_takes_its_wheel(publish):
    publish("cupy-cuda12x", ["14.0.0"])
    assert adapted(file("python=3.11", pip=["cupy==14.0.0"]))[1] == ["cupy-cuda12x[ctk]==14.0.0"]


def test_pip_pin_stays_in_its_major_version_where_it_can(publish):
    publish("trainer", ["1.0", "torch<2"], ["1.9", "torch"], ["2.0", "torch"])
    assert adapted(file("python=3.10", pip=["torch==1.12.1", "trainer==1.0"]))[1] == ["torch==2.1.*", "trainer==1.9"]


def test_companion_is_kept_and_what_conflicts_with_it_goes(publish):
    publish("ancient", ["1.0", "torchvision<0.9"])
    _, pip, said = adapted(file("python=3.10", pip=["torch==2.1.2", "ancient==1.0", "torchvision==0.16.2"]))
    assert (pip, "ancient" in said["package-dropped"]) == (["torch==2.1.2", "torchvision==0.16.2"], True)


@pytest.mark.parametrize("framework", ["torch==2.1.2", "torch<2.2"])
def test_open_companion_gets_the_release_of_its_framework(framework):
    wheels = adapt(file("python=3.10", pip=[framework, "torchaudio"]), "--resolve", "--json").json["wheels"]
    assert [wheel["version"] for wheel in wheels if "torch" in wheel["name"]] == ["2.1.2", "2.1.2"]


def test_name_is_found_in_the_channels_spelling():
    assert adapted(file("python=3.10", "needs_numpy=1.0"))[0] == ["python=3.10", "needs-numpy=1.0"]


def test_line_added_under_pip_leaves_the_conda_lines_after_it_alone():
    lines = ["python=3.10", "small[fast]", "pip:\n    - torch==1.6.0", "cudatoolkit=10.1"]
    assert adapted(file(*lines))[:2] == (["python=3.10", "pip"], ["torch==2.1.*", "small[fast]"])


def test_pin_that_rules_out_an_open_package_gives_way(more):
    more.add("plots", "1.0", depends=["python", "numpy >=1.26"])
    conda, pip, _ = adapted(file("python=3.9", "numpy=1.19.5", "plots"), "-c", more.url)
    assert (conda, pip) == (["python=3.9", "numpy=1.26.4", "plots"], [])


def test_pip_line_moves_where_conda_lacks_the_version_that_it_needs(publish):
    publish("fussy", ["1.0", "pip>=21,<22"], ["1.1", "pip"])
    assert adapted(file("python=3.10", "pip=20.3", pip=["fussy==1.0"]))[1] == ["fussy==1.1"]


def test_open_conda_package_is_capped_rather_than_a_pip_line_lost(publish):
    publish("cautious", ["1.0", "numpy<2"])
    conda, pip, _ = adapted(file("python=3.10", "numpy", pip=["cautious"]))
    assert (conda, pip) == (["python=3.10", "numpy<=1.26.4"], ["cautious"])


def test_pip_pin_stops_short_of_a_breaking_release(publish):
    publish("protobuf", ["3.11.0"], ["3.20.3"], ["3.21.0"])
    publish("logger", ["1.0", "protobuf>=3.19"])
    assert adapted(file("python=3.10", pip=["protobuf==3.11.0", "logger"]))[1] == ["protobuf==3.20.3", "logger"]


def test_backport_of_what_python_now_has_goes(publish):
    publish("dataclasses", ["0.6"])
    assert adapted(file("python=3.6", "pytorch=1.3", pip=["dataclasses==0.6", "small"]))[1] == ["small"]


def test_project_under_two_names_gets_one_version(more):
    for name, version in [("prompt_toolkit", "1.0"), ("prompt_toolkit", "3.0"), ("prompt-toolkit", "3.0")]:
        more.add(name, version, depends=["python"])
    source = file("python=3.7", "pytorch=1.6", "prompt_toolkit=1.0", "prompt-toolkit")
    assert "prompt_toolkit=3.0" in adapted(source, "-c", more.url)[0]


def test_conda_pin_stops_short_of_a_breaking_release(more):
    for version in ("9.5.0", "11.0.0"):
        more.add("pillow", version, depends=["python"])
    more.add("pillow", "6.0.0", depends=["python", "gone"])
    assert "pillow=9.5.0" in adapted(file("python=3.10", "pillow=6.0.0"), "-c", more.url)[0]


def test_old_pins_keep_pkg_resources(more):
    for version in ("80.0", "84.0"):
        more.add("setuptools", version, depends=["python"])
    more.add("pip", "26.0", depends=["python", "setuptools"])
    assert "setuptools<82" in adapted(file("python=3.10", pip=["torch==1.12.1"]), "-c", more.url)[0]


def test_two_old_toolkit_pins_become_one():
    conda, *_ = adapted(file("tensorflow=1.14", "cudatoolkit=10.0", "cuda100"))
    assert conda == ["tensorflow=2.14.0=cuda*", "cudatoolkit=11.8"]


def test_pip_pin_that_conda_can_meet_holds_beside_one_that_it_cannot():
    pip = adapted(file("python=3.10", "numpy>=2", "tqdm", pip=["numpy==1.26.4", "tqdm==4.60.0"]))[1]
    assert pip == ["tqdm==4.60.0"]


def test_pin_goes_back_a_major_version_with_a_warning_rather_than_being_lost(publish):
    publish("toolkit", ["0.5", "torch"], ["2.9", "torch<2"])
    _, pip, said = adapted(file("python=3.10", pip=["torch==1.12.1", "toolkit==2.9"]))
    assert (pip, "toolkit==2.9 to 0.5" in said["breaking-release"]) == (["torch==2.1.*", "toolkit==0.5"], True)


@pytest.mark.parametrize(
    ("head", "mended"),
    [
        ("me: demo\nchannels:\n  - conda-forge\n", "name: demo\nchannels:\n  - conda-forge\n"),
        ("name: demo\nchanne:\n  - defaults\n", "name: demo\nchannels:\n  - conda-forge\n"),
        ("Channels: [defaults]  # ours\n", "channels: [conda-forge]  # ours\n"),
    ],
)
def test_misspelt_key_is_put_right(tmp_path, head, mended):
    rest = "dependencies:\n  - python=3.10\n"
    (source := tmp_path / "slip.yml").write_text(head + rest)
    result = adapt(source)
    assert result.out == mended + rest
    assert any(f"-{line}" in result.err for line in head.splitlines() if line.startswith(("me", "channe:", "Chan")))


@pytest.mark.parametrize(
    "head", ["name: a\nnames: b\n", "nam: a\nme: b\n", "zzz: a\n", "username: a\n", "tables: {A: b}\n"]
)
def test_unknown_key_that_may_mean_anything_stays_an_error(tmp_path, head):
    (source := tmp_path / "slip.yml").write_text(f"{head}dependencies:\n  - python=3.10\n")
    assert "unknown key" in adapt(source, code=2).err
