"""Old source packages, with a real Python and real build tools."""

import pytest

from tests.adapt.helpers import add_sdist
from tests.formats.helpers import add_wheel
from tests.support.channels import Channel
from tests.support.cli import gpuenv
from tests.wheels.world import file

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("real_cache")]


def setup(name, first="", more=""):
    return f"{first}\nimport setuptools\nsetuptools.setup(name='{name}', version='1.0', py_modules=['{name}'], {more})"


@pytest.fixture
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "sources"


def create(sources, *names, code=0):
    lines = [*(f"-f {folder}" for folder in sources.iterdir()), *names]
    return gpuenv("create", file("python=3.11", pip=lines), "-p", "./env", "--no-check", "--json", code=code)


def test_sources_that_the_pip_of_their_day_built_are_installed(sources):
    add_sdist(sources, "gpuenv_loose", "1.0", setup=setup("gpuenv_loose", more="use_2to3=True"))
    add_sdist(sources, "gpuenv_nosy", "1.0", setup=setup("gpuenv_nosy", "import gpuenv_broken"))
    add_wheel(sources, "gpuenv_broken", "0.9")
    add_sdist(sources, "gpuenv_broken", "1.0")
    needs_tools = "import subprocess; subprocess.run(['swig', '-version']); import Cython.Build"
    add_sdist(sources, "gpuenv_compiled", "1.0", setup=setup("gpuenv_compiled", needs_tools))
    create(sources, "gpuenv_loose", "gpuenv_nosy", "gpuenv_broken", "gpuenv_compiled")
    gpuenv("run", "./env", "python", "-c", "import gpuenv_loose, gpuenv_nosy, gpuenv_broken, gpuenv_compiled")


def test_source_is_built_with_the_programs_and_variables_of_the_environment(sources, tmp_path):
    channel = Channel(tmp_path / "channel")
    channel.add("gpuenv-tool", "1.0", files={"bin/gpuenv-tool": "", "etc/conda/activate.d/tool.sh": "export TOOL=on"})
    first = "import os, shutil\nassert os.environ['TOOL'] and shutil.which('gpuenv-tool', os.F_OK)"
    add_sdist(sources, "gpuenv_tooled", "1.0", setup=setup("gpuenv_tooled", first))
    source = file("python=3.11", "gpuenv-tool", pip=[f"-f {sources / 'gpuenv_tooled'}", "gpuenv_tooled"])
    gpuenv("create", source, "-c", channel.url, "-p", "./env", "--no-check")
    gpuenv("run", "./env", "python", "-c", "import gpuenv_tooled")


def test_headers_are_sought_in_the_environment_and_then_where_the_user_says(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", "/opt/own")
    channel = Channel(tmp_path / "channel")
    channel.add("gpuenv-headers", "1.0", files={"include/eigen3/Dense": ""})
    first = "import os\nassert os.environ['CPLUS_INCLUDE_PATH'].endswith('/include/eigen3:/opt/own')"
    add_sdist(sources, "gpuenv_seeking", "1.0", setup=setup("gpuenv_seeking", first))
    source = file("python=3.11", "gpuenv-headers", pip=[f"-f {sources / 'gpuenv_seeking'}", "gpuenv_seeking"])
    gpuenv("create", source, "-c", channel.url, "-p", "./env", "--no-check")
    gpuenv("run", "./env", "python", "-c", "import gpuenv_seeking")


def test_dependency_on_the_sklearn_placeholder_brings_scikit_learn(sources):
    add_wheel(sources, "gpuenv_dated", "1.0", ["sklearn"])
    create(sources, "gpuenv_dated")
    gpuenv("run", "./env", "python", "-c", "import sklearn.linear_model")


def test_source_that_never_builds_is_reported_in_its_own_words(sources):
    add_sdist(sources, "gpuenv_broken", "1.0")
    assert "must not run" in " ".join(create(sources, "gpuenv_broken", code=1).json["error"]["evidence"])


def test_source_that_fails_with_its_needs_in_sight_is_reported_by_that_failure(sources):
    add_wheel(sources, "gpuenv_needed", "1.0")
    add_sdist(sources, "gpuenv_nosy", "1.0", setup="import gpuenv_needed\nraise SystemExit('another CUDA')")
    error = create(sources, "gpuenv_needed", "gpuenv_nosy", code=1).json["error"]
    assert "another CUDA" in " ".join(error["evidence"])


def test_slip_in_the_metadata_of_a_conda_package_does_not_stop_pip(sources, tmp_path):
    info = "lib/python3.11/site-packages/gpuenv_slip-1.0.dist-info"
    metadata = "Metadata-Version: 2.1\nName: gpuenv-slip\nVersion: 1.0\nRequires-Dist: pip<1\n"
    channel = Channel(tmp_path / "channel")
    channel.add("gpuenv-slip", "1.0", files={f"{info}/METADATA": metadata, f"{info}/INSTALLER": "conda"})
    add_wheel(sources, "gpuenv_user", "1.0", ["gpuenv-slip"])
    source = file("python=3.11", "gpuenv-slip", pip=[f"-f {sources / 'gpuenv_user'}", "gpuenv_user"])
    gpuenv("create", source, "-c", channel.url, "-p", "./env", "--no-check")
    gpuenv("run", "./env", "python", "-c", "import gpuenv_user")
    add_wheel(sources, "gpuenv_user", "2.0", ["gpuenv-slip", "gpuenv-greedy"])
    add_wheel(sources, "gpuenv_greedy", "1.0", ["gpuenv-slip>=2"])
    lines = [f"-f {sources / 'gpuenv_user'}", f"-f {sources / 'gpuenv_greedy'}", "gpuenv_user==2.0"]
    source = file("python=3.11", "gpuenv-slip", pip=lines)
    refused = gpuenv("create", source, "-c", channel.url, "-p", "./other", "--no-check", code=1)
    assert "gpuenv-slip>=2" in refused.err


def test_c_that_an_old_cython_wrote_is_written_again(sources):
    script = (
        "import setuptools\nfrom Cython.Build import build_ext\nsetuptools.setup(name='gpuenv_stale', version='1.0',"
    )
    script += " ext_modules=[setuptools.Extension('stale', ['stale.pyx'])], cmdclass={'build_ext': build_ext})"
    files = {"stale.pyx": "VALUE = 7", "stale.c": '/* Generated by Cython 0.29.7 */\n#include "longintrepr.h"'}
    files["pyproject.toml"] = "[build-system]\nrequires = ['setuptools', 'wheel', 'cython<3']"
    add_sdist(sources, "gpuenv_stale", "1.0", setup=script, more=files)
    create(sources, "gpuenv_stale")
    assert gpuenv("run", "./env", "python", "-c", "import stale; print(stale.VALUE)").out.strip() == "7"


def test_source_is_compiled_for_the_target_and_anew_for_each_environment(sources):
    add_wheel(sources, "gpuenv_needed", "1.0")
    first = "import gpuenv_needed, os\ntarget = os.environ['TORCH_CUDA_ARCH_LIST']\n"
    first += "open('gpuenv_kernels.py', 'w').write(f'print({target})')"
    add_sdist(sources, "gpuenv_kernels", "1.0", setup=setup("gpuenv_kernels", first))
    lines = [*(f"-f {folder}" for folder in sources.iterdir()), "gpuenv_needed", "gpuenv_kernels"]
    for gpu, capability in [("H100", "9.0"), ("A100", "8.0")]:
        gpuenv(
            "create", file("python=3.11", pip=lines), "-p", f"./{gpu}", "--no-check", "--gpu", gpu, "--driver", "575"
        )
        assert gpuenv("run", f"./{gpu}", "python", "-m", "gpuenv_kernels").out.strip() == capability


def test_file_of_a_project_that_conda_has_is_not_passed_over_in_silence(sources, tmp_path):
    info = "lib/python3.11/site-packages/gpuenv_untagged-0.0.0.dist-info"
    metadata = "Metadata-Version: 2.1\nName: gpuenv-untagged\nVersion: 0.0.0\n"
    channel = Channel(tmp_path / "channel")
    channel.add("gpuenv-untagged", "3.3.0", files={f"{info}/METADATA": metadata, f"{info}/INSTALLER": "conda"})
    source = file("python=3.11", "gpuenv-untagged", pip=[add_wheel(sources, "gpuenv_untagged", "4.0")])
    assert "gpuenv-untagged" in gpuenv("create", source, "-c", channel.url, "-p", "./env", "--no-check", code=1).err


@pytest.mark.parametrize("own", ["0+untagged.49.gdbede45.dirty", "0.0.0", "0.1.dev1+gdbede45", "3.3.0.post303"])
def test_conda_package_that_misstates_its_version_is_taken_at_condas_word(sources, tmp_path, own):
    info = f"lib/python3.11/site-packages/gpuenv_untagged-{own}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: gpuenv-untagged\nVersion: {own}\n"
    channel = Channel(tmp_path / "channel")
    channel.add("gpuenv-untagged", "3.3.0", files={f"{info}/METADATA": metadata, f"{info}/INSTALLER": "conda"})
    add_wheel(sources, "gpuenv_user", "1.0", ["gpuenv-untagged==3.3.0"])
    source = file("python=3.11", "gpuenv-untagged", pip=[f"-f {sources / 'gpuenv_user'}", "gpuenv_user"])
    gpuenv("create", source, "-c", channel.url, "-p", "./env", "--no-check")
    gpuenv("run", "./env", "python", "-c", "import gpuenv_user")
