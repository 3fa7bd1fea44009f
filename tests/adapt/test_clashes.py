"""Versions that fail together on import, though no package declares it."""

import pytest

from tests.adapt.helpers import adapted
from tests.wheels.world import file

pytestmark = pytest.mark.usefixtures("world")
OLD_TORCH = "torch==1.12.1"


def test_pin_that_the_new_framework_cannot_import_rises(publish):
    publish("typing-extensions", ["3.7.4"], ["4.1.1"], ["4.12.0"])
    pip = adapted(file("python=3.10", pip=["torch==1.12.1", "typing-extensions==3.7.4"]))[1]
    assert pip == ["torch==2.1.*", "typing-extensions==4.1.1"]


def test_conda_pin_that_the_new_framework_cannot_import_rises(more):
    for version in ("3.7.4", "4.1.1", "4.12.0"):
        more.add("typing_extensions", version, depends=["python"])
    source = file("python=3.10", "typing_extensions=3.7.4", pip=["torch==1.12.1"])
    assert adapted(source, "-c", more.url)[0] == ["python=3.10", "typing_extensions=4.1.1"]


@pytest.fixture
def flask(publish):
    publish("flask", ["2.2.1", "werkzeug"], ["2.2.4", "werkzeug"])
    publish("werkzeug", ["2.3.8"], ["3.0.6"])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], ["flask==2.2.1", "werkzeug<3"]),
        (["Werkzeug>=2"], ["flask==2.2.1", "werkzeug<3,>=2"]),
        (["werkzeug==3.0.6"], ["flask==2.2.4", "werkzeug==3.0.6"]),
    ],
)
def test_what_is_left_open_is_held_back_before_a_pin_rises(flask, lines, expected):
    assert adapted(file("python=3.10", pip=[OLD_TORCH, "flask==2.2.1", *lines]))[1][1:] == expected


def test_file_that_fits_keeps_its_clash(flask):
    assert adapted(file("python=3.10", pip=["flask==2.2.1"]))[1] == ["flask==2.2.1"]


@pytest.mark.parametrize(
    ("numpy", "expected"), [("numpy", ("numpy<2", "1.4.1")), ("numpy=2.1", ("numpy=2.1", "2.1.2"))]
)
def test_open_conda_package_is_held_back_for_a_pip_pin(publish, numpy, expected):
    publish("pandas", ["1.4.1", "numpy"], ["2.1.2", "numpy"])
    conda, pip, _ = adapted(file("python=3.10", numpy, "tqdm=4.1", pip=["pandas==1.4.1"]))
    assert (conda[1], pip) == (expected[0], [f"pandas=={expected[1]}"])


def test_framework_does_not_rise_for_a_package_that_was_left_open(publish, more):
    publish("transformers", ["4.55.4"], ["4.56.0"])
    assert adapted(file("python=3.10", pip=[OLD_TORCH, "transformers"]))[1] == ["torch==2.1.*", "transformers<4.56"]
    for version in ("4.55.4", "4.56.0"):
        more.add("transformers", version, depends=["python"])
    conda, *_ = adapted(file("python=3.10", "pytorch=1.12", "transformers"), "-c", more.url)
    assert conda[1:3] == ["pytorch=2.1.2=cuda*", "transformers<4.56"]


def test_need_that_conda_cannot_meet_does_not_hold_back_one_that_it_can(publish):
    publish("greedy", ["1.0", "tqdm"], ["1.1", "tqdm>=5"])
    publish("numpy", ["2.0.0"])
    publish("modern", ["1.0", "numpy>=2"])
    conda, pip, _ = adapted(file("python=3.10", "numpy=1.26.4", "tqdm", pip=["greedy==1.1", "modern==1.0"]))
    assert (conda[1], pip) == ("numpy=2.1.0", ["greedy==1.0", "modern==1.0"])


def test_cap_that_a_pip_package_needs_narrows_a_range_in_the_conda_list(publish):
    publish("dated", ["1.0", "numpy<2"])
    conda, _, said = adapted(file("python=3.10", "numpy>=1.20", pip=["dated"]))
    assert (conda[1], said) == ("numpy >=1.20,<=1.26.4", {})


def test_pins_that_moved_under_pip_keep_pkg_resources(more):
    for version in ("80.0", "82.0"):
        more.add("setuptools", version, depends=["python"])
    assert "setuptools<82" in adapted(file("python=3.12", "small=2.0=py_0"), "-c", more.url)[0]


def test_clash_is_mended_where_the_only_other_change_is_a_pip_pin(flask):
    pip = adapted(file("python=3.10", pip=["flask==2.2.1", "small==1.5"]))[1]
    assert pip == ["flask==2.2.1", "small==2.0", "werkzeug<3"]


@pytest.mark.parametrize(("name", "project"), [("pysoundfile", "soundfile"), ("py-opencv", "opencv-python-headless")])
def test_pip_pin_yields_to_the_conda_package_that_has_another_name(publish, more, name, project):
    publish(project, ["1.0"])
    more.add(name, "2.0", depends=["python"])
    conda, pip, _ = adapted(file("python=3.10", name, pip=[f"{project}==1.0"]), "-c", more.url)
    assert (f"{name}=2.0" in conda, pip) == (True, [])


@pytest.mark.parametrize("numpy", ["numpy", "numpy>=1.20"])
def test_numpy_does_not_rise_past_what_the_frameworks_wheel_bears(publish, numpy):
    publish("viewer", ["1.0", "numpy>=2"], ["1.1", "numpy"])
    conda, pip, _ = adapted(file("python=3.10", numpy, pip=["torch==2.1.2", "viewer==1.0"]))
    assert (numpy in conda, pip) == (True, ["torch==2.1.2", "viewer==1.1"])


def test_clash_that_no_release_mends_is_warned_of(publish):
    publish("timm", ["0.3.2"])
    _, pip, said = adapted(file("python=3.10", pip=[OLD_TORCH, "timm==0.3.2"]))
    assert "timm==0.3.2" in pip
    assert "timm is likely to fail on import" in said["breaking-release"]
