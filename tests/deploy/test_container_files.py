"""Dockerfiles and Apptainer definitions. No image is pulled: both stages start from a base that is made here."""

import json
import os
import shutil
from dataclasses import replace

import pytest

import gpuenv as api
from gpuenv.deploy.container_files import BASE, BUILDER, apptainer_definition, dockerfile, left_out
from gpuenv.deploy.host_base import write_base
from gpuenv.model.setup import Setup
from tests.deploy.helpers import SHOWN, output
from tests.formats.helpers import SECRET
from tests.support.cli import gpuenv


@pytest.fixture
def plan(own_forge, tmp_path):
    def make(gpu="H100", driver="560"):
        (source := tmp_path / "source.yml").write_text("dependencies: [cupy]")
        return api.plan(source, target=api.Target((gpu,), driver), channels=[own_forge.url], override_channels=True)

    return make


@pytest.mark.parametrize(
    ("gpu", "driver", "cuda", "oldest"), [("H100", "560", "12.6", "12.0"), ("K80", "440", "10.2", "10.2")]
)
def test_the_runtime_is_told_which_driver_the_image_needs(plan, gpu, driver, cuda, oldest):
    docker, apptainer = dockerfile(planned := plan(gpu, driver)), apptainer_definition(planned)
    assert f'ENV NVIDIA_REQUIRE_CUDA="cuda>={oldest}"\n' in docker
    assert f'LABEL com.nvidia.cuda.version="{cuda}"\n' in docker
    assert 'ENV NVIDIA_DRIVER_CAPABILITIES="compute,utility"\n' in docker
    assert f"export NVIDIA_REQUIRE_CUDA='cuda>={oldest}'\n" in apptainer


def test_what_a_build_elsewhere_cannot_do_is_said(plan):
    planned = replace(plan(), pypi=("-e /my/project", f"old @ https://files.invalid/old-1.tar.gz#sha256={'0' * 64}"))
    local, source, files = (finding.message for finding in left_out(planned))
    assert "/my/project" in local and source.startswith("old must be built") and "files of this machine" in files
    with pytest.raises(api.InputError, match="only gpuenv can run"):
        list(left_out(replace(planned, setup=Setup(steps=("stack:step",)))))


@pytest.mark.parametrize("format", ["dockerfile", "apptainer"])
def test_no_credential_is_written(private, format):
    result = gpuenv("export", *private, "--format", format)
    assert SECRET not in result.out + result.err and "export ODD=" in result.out and "STORE" in result.err


@pytest.fixture
def bases(tmp_path, tool):
    """The folders of a plain base, and of one with micromamba."""
    write_base(tmp_path / "base")
    shutil.copytree(tmp_path / "base", tmp_path / "builder", symlinks=True)
    shutil.copy(tool("micromamba") / "micromamba", tmp_path / "builder/usr/bin")
    (tmp_path / "builder/etc/ssl").mkdir()
    (tmp_path / "builder/etc/ssl/cert.pem").touch()  # micromamba wants one, even for plain HTTP
    return tmp_path / "base", tmp_path / "builder"


@pytest.mark.real
def test_buildah_builds_the_dockerfile_and_any_command_is_activated(private, bases, tmp_path):
    buildah = ["buildah", "--root", tmp_path / "store", "--runroot", tmp_path / "run", "--storage-driver", "vfs"]
    build = [*buildah, "bud", "--isolation", "chroot", "--pull-never"]
    (tmp_path / "whole").write_text("FROM scratch\nCOPY . /\nENV PATH=/usr/bin\n")
    for base in bases:
        output(*build, "-f", tmp_path / "whole", "-t", base.name, base)
    (context := tmp_path / "context").mkdir()
    gpuenv("export", *private, "--format", "dockerfile", "-o", context / "Dockerfile")
    output(
        *build, "--build-arg", "BASE=localhost/base", "--build-arg", "BUILDER=localhost/builder", "-t", "made", context
    )
    config = json.loads(output(*buildah, "inspect", "--type", "image", "made"))["OCIv1"]["config"]
    inside = [*buildah, "run", "--isolation", "chroot", output(*buildah, "from", "--pull-never", "made").strip()]
    assert output(*inside, *config["Entrypoint"], "show") == SHOWN
    assert "micromamba" not in output(*inside, "ls", "/usr/bin", "/tmp")


@pytest.mark.real
def test_apptainer_builds_the_definition_and_any_command_is_activated(private, bases, tmp_path, tool):
    text = gpuenv("export", *private, "--format", "apptainer").out
    for name, folder in zip((BASE, BUILDER), bases, strict=True):
        text = text.replace(f"Bootstrap: docker\nFrom: {name}\n", f"Bootstrap: localimage\nFrom: {folder}\n")
    assert "Bootstrap: docker" not in text
    (tmp_path / "image.def").write_text(text)
    env = {**os.environ, "PATH": f"{tool('apptainer')}:{os.environ['PATH']}"}
    output("unshare", "--map-root-user", "apptainer", "build", "image.sif", "image.def", cwd=tmp_path, env=env)
    for verb in ("exec", "run"):
        assert output("apptainer", verb, "--no-privs", "image.sif", "show", cwd=tmp_path, env=env) == SHOWN
