"""Projects that have no wheel. The setup.py of each stops with an error if it is run."""

from gpuenv.engine.pypi_files import files_in
from tests.adapt.helpers import adapt, adapted, add_sdist, relist
from tests.formats.helpers import add_wheel
from tests.wheels.world import file

OLD = ("python=3.7", "pytorch=1.6")


def test_needs_of_a_source_package_count(index):
    add_sdist(index, "plain", "1.0", ["small>=2", "[gpu]", "unheard-of"])
    _, pip, said = adapted(file("python=3.10", pip=["plain==1.0", "small==1.0"]))
    assert (pip, "pip-unchecked" in said) == (["plain==1.0", "small==2.0"], False)


def test_source_that_is_only_a_dependency_is_taken(index, publish):
    add_sdist(index, "plain", "1.0")
    publish("app", ["1.0", "plain"])
    assert adapt(file("python=3.10", pip=["app"]), "--json").json["changes"] == []


def test_plain_python_source_is_not_traded_for_a_new_major_version(index):
    add_wheel(index, "plain", "2.0")
    add_sdist(index, "plain", "1.0")
    assert adapted(file(*OLD, pip=["plain==1.0"]))[1] == ["plain==1.0"]


def test_compiled_source_gives_way_to_the_first_wheel_for_the_new_python(index):
    add_sdist(index, "fast", "1.0", more=["fast.c"])
    for version in ("2.0", "3.0"):
        wheel = add_wheel(index, "fast", version)
        wheel.rename(wheel.with_name(f"fast-{version}-cp39-cp39-manylinux2014_x86_64.whl"))
    relist(index / "fast")
    assert adapted(file(*OLD, pip=["fast==1.0"]))[1] == ["fast==2.0"]
    _, pip, said = adapted(file("python=3.9", pip=["fast==1.0"]))
    assert (pip, "fast" in said["pip-unchecked"]) == (["fast==1.0"], True)


def test_compiled_source_is_taken_from_conda(index, publish, more):
    for name in ("fast", "deep", "fussy", "unfit"):
        add_sdist(index, name, "1.1", more=[f"{name}.c"])
    publish("app", ["1.0", "deep"])
    for version in ("1.0", "1.2", "1.3"):
        more.add("fast", version, depends=["python"])
    more.add("deep", "1.1", depends=["python"])
    more.add("fussy", "1.1", depends=["python", "tqdm >=4.67"])
    more.add("unfit", "1.1", depends=["python", "pytorch <2"])
    lines = ["fast==1.1", "app", "fussy", "unfit"]
    conda, pip, said = adapted(file(*OLD, "tqdm=4.60.0", pip=lines), "-c", more.url)
    assert {"fast=1.2", "deep=1.1", "fussy", "tqdm=4.67.0"} <= set(conda)
    assert (pip, said["pip-unchecked"].endswith(": unfit")) == (["app", "unfit"], True)


def test_compiled_source_stays_in_a_file_that_fits(index, more):
    add_sdist(index, "fast", "1.1", more=["fast.c"])
    more.add("fast", "1.1", depends=["python"])
    assert adapted(file("python=3.10", pip=["fast"]), "-c", more.url)[1] == ["fast"]


def test_conda_package_that_nobody_built_for_the_new_python_is_not_left_to_compile(index, more):
    add_sdist(index, "fast", "1.1", more=["fast.c"])
    more.add("fast", "1.1", depends=["python 3.7.*"])
    _, pip, said = adapted(file(*OLD, "fast"), "-c", more.url)
    assert (pip, "fast" in said["package-dropped"]) == ([], True)


def test_release_with_no_file_is_no_answer(tmp_path):
    (tmp_path / "pylock.toml").write_text('[[packages]]\nname = "spyder"\nversion = "3.3.6"\n')
    assert files_in(tmp_path / "pylock.toml") == {}


def test_source_for_python_2_gives_way_or_goes(index):
    add_sdist(index, "plain", "1.0", setup="print 'hello'")
    add_sdist(index, "plain", "1.1")
    add_sdist(index, "ancient", "1.0", setup="try:\n    pass\nexcept OSError, error:\n    pass")
    _, pip, said = adapted(file(*OLD, pip=["plain==1.0", "ancient"]))
    assert (pip, "ancient" in said["package-dropped"]) == (["plain==1.1"], True)


def test_damaged_archive_is_left_to_the_installer(index):
    add_sdist(index, "plain", "1.0")
    (index / "plain" / "plain-1.0.tar.gz").write_bytes(b"\x1f\x8b not an archive")
    assert adapted(file("python=3.10", pip=["plain"]))[1] == ["plain"]


def test_source_whose_metadata_no_installer_reads_gives_way(index):
    add_sdist(index, "gym", "0.21.0", ["[other]", "opencv-python>=3."])
    for version in ("0.25.2", "0.26.2"):
        add_sdist(index, "gym", version)
    assert adapted(file("python=3.10", pip=["gym==0.21.0"]))[1] == ["gym==0.25.2"]
