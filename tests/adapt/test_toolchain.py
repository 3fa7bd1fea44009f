"""What is added so that source packages compile, and the Python that spares compiling."""

import pytest

from tests.adapt.helpers import adapted, add_sdist, relist
from tests.formats.helpers import add_wheel
from tests.wheels.world import file

pytestmark = pytest.mark.usefixtures("world")
OLD = ("python=3.10", "cudatoolkit=10.2")
OLD_TORCH = "torch==1.12.1"


@pytest.fixture
def libraries(more):
    for name in ("gsl", "eigen", "zlib", "ninja"):
        more.add(name, "1.0")
    more.add("portaudio", "1.0", depends=["python <3"])
    more.add("cuda-version", "12.1")
    for name in ("cuda-nvcc", "cuda-libraries-dev"):
        more.add(name, "12.1.1", depends=["cuda-version 12.1.*"])
    more.add("gxx_linux-64", "11.4")
    return "-c", more.url


@pytest.mark.parametrize(
    ("files", "added"),
    [
        ({"a.c": "# include <gsl/gsl_math.h>"}, ["gsl"]),
        ({"a.cpp": "", "a.hpp": '#include "Eigen/Core"'}, ["eigen"]),
        ({"a.pyx": 'cdef extern from "<zlib.h>":'}, ["zlib"]),
        ({"a.c": "#include <zlib.h>", "vendor/zlib.h": ""}, []),
        ({"a.c": "", "tests/b.c": "#include <zlib.h>"}, []),
        ({"a.c": "#include <portaudio.h>"}, []),
    ],
)
def test_library_is_added_for_a_header_that_the_source_lacks(index, libraries, files, added):
    add_sdist(index, "fast", "1.0", more=files)
    conda, pip, _ = adapted(file(*OLD, pip=[OLD_TORCH, "fast"]), *libraries)
    assert ([line for line in conda if line in ("gsl", "eigen", "zlib", "portaudio")], pip[1:]) == (added, ["fast"])


def test_file_that_fits_gets_no_library(index, libraries):
    add_sdist(index, "fast", "1.0", more={"a.c": "#include <zlib.h>"})
    assert adapted(file("python=3.10", pip=["fast"]), *libraries)[0] == ["python=3.10"]


def test_cuda_extension_gets_the_compiler_of_its_frameworks_cuda(index, libraries):
    add_sdist(index, "kernels", "1.0", setup="from torch.utils.cpp_extension import CUDAExtension", more=["kernel.cu"])
    conda = adapted(file(*OLD, pip=[OLD_TORCH, "kernels"]), *libraries)[0]
    assert {"cuda-nvcc=12.1", "cuda-libraries-dev=12.1", "gxx_linux-64<12"} <= set(conda)


@pytest.fixture
def dated(index):
    for version, pythons in [("1.0", "37"), ("1.1", "38 39"), ("2.0", "310 311 312 314")]:
        for python in pythons.split():
            wheel = add_wheel(index, "fast", version)
            abi = "37m" if python == "37" else python
            wheel.rename(wheel.with_name(f"fast-{version}-cp{python}-cp{abi}-manylinux2014_x86_64.whl"))
            relist(index / "fast")


@pytest.mark.parametrize(
    ("conda", "pin", "expected"),
    [
        (["python>=3.6"], "1.0", (["python=3.7"], ["fast==1.0"])),
        (["pip"], "1.1", (["pip", "python=3.9"], ["fast==1.1"])),
        (["python"], "2.0", (["python"], ["fast==2.0"])),
        (["python", "numpy=2.1"], "1.1", (["python=3.10", "numpy=2.1"], ["fast==2.0"])),
    ],
)
def test_open_python_is_the_one_that_the_pins_have_wheels_for(dated, conda, pin, expected):
    found, pip, _ = adapted(file(*conda, pip=[f"fast=={pin}"]))
    assert ([line for line in found if "setuptools" not in line], pip) == expected


def test_python_does_not_go_back_past_what_another_line_needs(dated, index):
    wheel = add_wheel(index, "modern", "5.2")
    wheel.rename(wheel.with_name("modern-5.2-py310-none-any.whl"))
    (index / "modern" / "index.html").write_text(
        '<a href="modern-5.2-py310-none-any.whl" data-requires-python="&gt;=3.10">modern-5.2-py310-none-any.whl</a>'
    )
    assert adapted(file("python>=3.9", pip=["fast==1.1", "modern==5.2"]))[1] == ["fast==2.0", "modern==5.2"]
