"""Whether a framework comes from conda or from its wheels."""

import pytest

from tests.adapt.helpers import adapt, adapted, add_sdist
from tests.wheels.world import file, plan, warning

pytestmark = pytest.mark.usefixtures("world")


@pytest.fixture
def extensions(more):
    for build in ("cpu_py310_0", "cuda120_py310_0"):
        more.add("pytorch_scatter", "2.1.2", build, ["python 3.10.*", "pytorch 2.1.*"])
    more.add("dgl", "2.0.0", "cuda129_py312_0", ["python 3.12.*", "pytorch 2.8.*"])
    return "-c", more.url


def test_wheel_moves_to_conda_for_an_extension_compiled_against_it(extensions):
    conda, pip, _ = adapted(file("python=3.10", pip=["torch==1.6.0", "torch-scatter==2.0.5", "small"]), *extensions)
    assert (conda, pip) == (["python=3.10", "pytorch=2.1.2=cuda*", "pytorch_scatter=2.1.2=*cuda*"], ["small"])


def test_framework_takes_the_version_that_its_extension_was_built_for(extensions):
    conda, *_ = adapted(file("python=3.7", "pytorch=1.6", "dgl-cuda10.2"), *extensions)
    assert conda[:3] == ["python=3.12", "pytorch=2.8.0=cuda*", "dgl=*=*cuda*"]


def test_extension_with_no_cuda_build_is_compiled_in_a_release_for_the_new_framework(index):
    for version in ("0.6.8", "0.6.18"):
        add_sdist(index, "torch-sparse", version, more=["a.cu"])
    _, pip, said = adapted(file("python=3.10", pip=["torch==1.6.0", "torch-sparse==0.6.8"]))
    assert (pip, "torch-sparse" in said["pip-unchecked"]) == (["torch==2.1.*", "torch-sparse>=0.6.8"], True)


@pytest.mark.parametrize("version", ["2.8.0", "1.4"])
def test_tensorflow_moves_to_conda_where_that_spares_it_keras_3(version):
    conda, pip, _ = adapted(file("python=3.10", pip=[f"tensorflow=={version}", "small"]))
    assert (conda, pip) == (["python=3.10", "tensorflow=2.14.0=cuda*"], ["small"])


def test_pypi_keeps_tensorflow_a_wheel():
    assert adapted(file("python=3.10", pip=["tensorflow==2.8.0"]), "--pypi")[1] == ["tensorflow[and-cuda]==2.16.*"]


def test_only_framework_gets_the_gpu_unless_the_file_says_cpu():
    assert adapted(file("python=3.10", pip=["jax==0.4.30"]))[1] == ["jax[cuda12]==0.4.30"]
    _, pip, said = adapted(file("python=3.10", pip=["jax[cpu]==0.4.30"]))
    assert (pip, "cpu-build" in said) == (["jax[cpu]==0.4.30"], True)


def test_known_package_of_another_channel_comes_from_its_makers_wheel(publish):
    publish("pysam", ["0.22.0"])
    assert adapted(file("python=3.10", "pysam"))[1] == ["pysam"]


def test_theano_under_pip_is_not_passed_as_fit():
    source = file("python=3.7", pip=["theano"])
    assert "Theano has nothing to reach a GPU with" in warning(plan(source), "cpu-build")
    assert adapt(source, "--json", code=3).json["error"]["cause"] == "gpu-arch-unsupported"


def test_jax_that_an_export_lists_for_another_framework_is_left_alone(publish):
    publish("idna", ["3.4"])
    lines = ["idna==3.4", "jax==0.4.30"]
    assert adapted(file("python=3.10", "tensorflow=2.14.0=cuda*", pip=lines))[1] == lines


def test_wheel_that_cannot_share_condas_cuda_moves_to_one_that_brings_its_own():
    lines = ["-f https://example.org/jax_cuda_releases.html", "jax[cuda12_pip]==0.4.20"]
    conda, pip, _ = adapted(file("python=3.11", "tensorflow", pip=lines))
    assert (conda, [line.partition("==")[0] for line in pip]) == (
        ["python=3.11", "tensorflow=*=cuda*"],
        ["jax[cuda12]"],
    )


@pytest.mark.parametrize(
    ("conda", "pip", "expected"),
    [
        (["keras"], [], "tensorflow=*=cuda*"),
        (["keras=2.2.4"], [], "tensorflow <2.16 cuda*"),
        (["keras-gpu=2.2.4"], [], "tensorflow <2.16 cuda*"),
        ([], ["keras==2.2.4"], "tensorflow <2.16 cuda*"),
    ],
)
def test_keras_alone_gets_a_framework_of_its_own_age(publish, conda, pip, expected):
    publish("keras", ["2.2.4"], ["2.14.0"])
    assert expected in adapted(file("python=3.10", *conda, pip=pip))[0]


def test_keras_beside_another_framework_gets_no_tensorflow():
    assert adapt(file("pytorch", "keras"), "--json").json["changes"] == []


def test_jax_that_only_a_pip_package_brings_gets_its_cuda(publish):
    publish("flax", ["0.8.0", "jax"])
    assert adapted(file("python=3.10", pip=["flax"]))[1] == ["flax", "jax[cuda12]"]


def test_jax_that_an_export_lists_only_for_the_old_tensorflow_goes(publish):
    publish("idna", ["3.4"])
    _, pip, said = adapted(file("python=3.10", pip=["tensorflow==2.12.0", "jax==0.4.12", "idna==3.4"]))
    assert (pip, "cpu-build" in said) == (["idna==3.4"], False)


def test_jax_wheel_for_a_major_cuda_takes_a_later_minor():
    lines = ["-f https://example.org/jax_cuda_releases.html", "jax==0.4.25", "jaxlib==0.4.25+cuda12.cudnn89"]
    assert plan(file("python=3.10", "cuda-nvcc=12.9", pip=lines)).package("cuda-nvcc").version == "12.9.0"


def test_cupy_wheel_takes_the_next_cuda_before_it_takes_a_new_release(publish, more):
    more.add("cuda-cudart-dev", "12.0")
    publish("cupy-cuda12x", ["11.5.0"], ["14.0.0"])
    pip = adapted(file("python=3.10", "pytorch=1.12", pip=["cupy-cuda113"]), "-c", more.url)[1]
    assert pip == ["cupy-cuda12x==11.5.*"]


@pytest.mark.parametrize("line", ["tool=2.0.2", "tool=1.0.0", "tool=2.0.1=h1_0", "tool=2.0", "tool", "tool=1.1.1w"])
def test_package_that_the_channel_lacks_is_not_guessed_at(publish, line):
    publish("tool", ["1.0.0"], ["2.0.1"], ["3.0.0"])
    _, pip, said = adapted(file("python=3.10", line))
    assert (pip, "tool" in said["package-dropped"]) == ([], True)


def test_package_that_the_channel_lacks_comes_from_pypi_at_its_very_version_or_not_at_all(publish):
    publish("tool", ["2.0.1", "small>=2"], ["3.0.0"])
    _, pip, said = adapted(file("python=3.10", "tool=2.0.1"))
    assert (pip, "tool" in said["pip-unchecked"]) == (["tool==2.0.1"], True)
    assert not any("tool" in line for line in adapted(file("python=3.10", "tool=2.0.1", pip=["small<2"]))[1])


def test_keras_gets_no_tensorflow_where_pip_brings_a_framework_or_none_fits(publish):
    publish("keras", ["3.3.0"])
    publish("app", ["1.0", "torch"])
    assert adapt(file("python=3.10", pip=["keras", "app"]), "--json").json["changes"] == []
    conda, _, said = adapted(file("python=3.10", pip=["keras"]), "--platform", "win-64")
    assert (conda, "none was added" in said["gpu-stack-unknown"]) == (["python=3.10"], True)


def test_jax_beside_pytorch_is_the_files_own(publish):
    publish("idna", ["3.4"])
    _, pip, said = adapted(file("python=3.10", "pytorch=1.12", pip=["jax==0.4.30", "idna==3.4"]))
    assert ("jax[cuda12]==0.4.30" in pip, "cpu-build" in said) == (True, False)


def test_one_framework_that_moves_does_not_take_the_tagged_wheel_of_another_with_it():
    lines = ["-f https://example.org/torch_stable.html", "tensorflow==2.3.0", "torch==1.7.0+cu110"]
    _, pip, said = adapted(file("python=3.7", pip=lines))
    assert (pip, "package-dropped" in said) == (["torch==2.1.*"], False)


def test_framework_leaves_conda_where_its_build_holds_what_another_wheel_needs(publish, more):
    more.add("protobuf", "4.25", depends=["python"])
    more.add("jaxlib", "0.4.30", "cuda120py310_0", ["python 3.10.*", "cuda-version >=12,<13", "protobuf 4.*"])
    publish("protobuf", ["5.28"])
    publish("tensorflow", ["2.20.0", "protobuf>=5"])
    source = file("python=3.10", "jaxlib=0.4.30", pip=["tensorflow[and-cuda]==2.20.0"])
    conda, pip, said = adapted(source, "-c", more.url)
    assert ("jaxlib" in str(conda), "jax[cuda12]" in str(pip), "pip-unchecked" in said) == (False, True, False)


def test_conda_jax_is_not_left_to_load_the_cuda_of_another_frameworks_wheels(publish):
    publish("jax", ["0.4.26"])
    conda, pip, _ = adapted(file("python=3.11", "jaxlib=0.4.23=cuda*", pip=["torch==1.13.1"]))
    assert ("jax" in str(conda), "jax[cuda12]" in str(pip)) == (False, True)


def test_frameworks_that_cannot_share_condas_cuda_take_wheels(publish, more):
    publish("cupy-cuda12x", ["13.6.0"])
    more.add("cuda-cudart-dev", "12.0")
    source = file("python=3.11", "tensorflow=2.3=eigen_py38_0", pip=["cupy-cuda12x==13.6.0"])
    conda, pip, _ = adapted(source, "-c", more.url)
    assert ("tensorflow" in str(conda), "tensorflow[and-cuda]" in str(pip)) == (False, True)


def test_tensorflow_gpu_of_before_1_15_is_no_cpu_build_as_a_wheel(publish):
    publish("tensorflow", ["1.14.0"], ["2.15.1"])
    _, pip, said = adapted(file("python=3.7", "tensorflow-gpu=1.14"), "--pypi")
    assert (pip[0].startswith("tensorflow[and-cuda]==2."), "cpu-build" in said) == (True, False)


@pytest.mark.parametrize("lines", [["jax[cuda12]", "torch==2.1.2"], ["torch==2.1.2", "jax[cuda12]"]])
def test_open_framework_takes_a_python_that_the_pinned_one_has(lines):
    assert plan(file("python", pip=lines)).package("python").version == "3.11.9"


def test_guess_that_is_dropped_leaves_no_entry_for_pip():
    assert "pip" not in adapted(file("python=3.7", "pytorch=1.6", "unheard-of=1.2.3"))[0]


def test_conda_name_that_is_a_project_on_pypi_too_stays(publish):
    publish("python-igraph", ["0.9.6"])
    assert adapted(file("python=3.10", pip=["python-igraph==0.9.6"]))[1] == ["python-igraph==0.9.6"]


def test_pip_pin_that_conda_has_no_build_of_takes_condas_closest(more):
    for version in ("4.7.0", "4.8.1", "5.0.0"):
        more.add("opencv", version, depends=["python"])
    conda, pip, _ = adapted(file("python=3.10", "opencv", pip=["opencv-python==4.8.1.78"]), "-c", more.url)
    assert ("opencv=4.8.1" in conda, pip) == (True, [])


def test_cupy_that_was_built_before_cuda_11_8_is_no_build_for_hopper(more):
    for each in ("11.6.0", "12.3.0"):
        more.add("cupy", each, depends=["python", "cudatoolkit >=11.2,<12"])
    assert "cupy=12.3.0" in adapted(file("python=3.10", "cupy=11.6"), "-c", more.url)[0]
