"""Images made by the real tools, and started by gpuenv, Apptainer and buildah."""

import json
import os
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

import pytest

from gpuenv.deploy.layout import PREFIX, ROOT
from tests.deploy.helpers import NOBODY, SHOWN, output
from tests.formats.helpers import SECRET
from tests.support.cli import COMMAND, gpuenv

real = pytest.mark.real
# No rights of root's, though its files stay readable, and this Python with them.
UNPRIVILEGED = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.fixture(scope="module")
def packed(private, open_folder):
    def pack(format):
        if not (image := open_folder / f"it's $my image.{format}").exists():
            command = [*COMMAND, "pack", *private, "--format", format, "-o", image]
            output(*(UNPRIVILEGED if format == "squashfs" else ()), *command, umask=0o077)
            image.chmod(0o644)
        return image

    return pack


@real
@pytest.mark.parametrize("user", [[], UNPRIVILEGED], ids=["root", "unprivileged"])
def test_run_sees_the_image_and_the_machine_and_leaves_nothing(packed, user):
    image, script = (
        packed("squashfs"),
        'show; echo; id -u; ls -A /opt; touch "$CONDA_PREFIX/new" 2>&- || echo read-only',
    )
    shown = output(*user, *COMMAND, "run", image, "sh", "-c", script, env={**os.environ, "LC_ALL": "C"})
    seen = sorted([*os.listdir("/opt"), Path(ROOT).name])
    assert shown == "\n".join([SHOWN, "1000" if user else "0", *seen, "read-only\n"])
    assert not os.path.exists(ROOT)
    deadline = time.monotonic() + 20
    while str(image) in output("ps", "-eww", "-o", "args"):
        assert time.monotonic() < deadline, "squashfuse outlived the program"


@real
def test_without_squashfuse_the_image_is_unpacked_and_the_user_is_told(packed, tmp_path):
    for name in ("unsquashfs", "cat"):
        (tmp_path / name).symlink_to(shutil.which(name))
    result = gpuenv("run", packed("squashfs"), "show", env={"PATH": tmp_path})
    assert (result.out, "unpacked into memory" in result.err) == (SHOWN, True)


@real
@pytest.mark.parametrize(("damage", "said"), [("cut", "file is whole"), ("foreign", "no environment of gpuenv's")])
def test_a_damaged_or_foreign_image_is_refused(packed, tmp_path, damage, said):
    (tmp_path / "empty").mkdir()
    if damage == "cut":
        (tmp_path / "bad.sqsh").write_bytes(packed("squashfs").read_bytes()[:100_000])
    else:
        output("mksquashfs", tmp_path / "empty", tmp_path / "bad.sqsh")
    result = gpuenv("run", tmp_path / "bad.sqsh", "true", code=None)
    assert result.code in (1, 2) and said in result.err


@real
@pytest.mark.parametrize("format", ["squashfs", "oci"])
def test_apptainer_runs_any_command_activated_as_an_ordinary_user(packed, open_folder, tool, format):
    # Copied out of the tests' own folder, which another user may not enter.
    if not (program := open_folder / "apptainer/bin/apptainer").exists():
        shutil.copytree(tool("apptainer").parent, program.parents[1], symlinks=True)
    (own := open_folder / format).mkdir()
    os.chown(own, 65534, 65534)
    (own / "image").symlink_to(packed(format))
    options = {"cwd": own, "env": {"PATH": f"{program.parent}:/usr/bin:/bin", "HOME": str(own), "TMPDIR": str(own)}}
    options["env"]["APPTAINER_CACHEDIR"] = str(own)
    if format == "oci":
        output(*NOBODY, program, "build", "--ignore-fakeroot-command", "image.sif", "oci-archive:image", **options)
    image = "image.sif" if format == "oci" else "image"
    assert output(*NOBODY, program, "exec", "--no-home", "--unsquash", image, "show", **options) == SHOWN


@real
def test_the_oci_image_tells_the_runtime_how_to_start_it_and_holds_no_credential(packed):
    with tarfile.open(packed("oci")) as archive:
        blobs = [archive.extractfile(member).read() for member in archive if member.isfile()]
    config = next(json.loads(blob)["config"] for blob in blobs if blob.startswith(b'{"created"'))
    assert config["Entrypoint"] == [f"{ROOT}/run"]
    assert {"NVIDIA_VISIBLE_DEVICES=all", f"CONDA_PREFIX={PREFIX}"} <= set(config["Env"])
    assert [any(text.encode() in blob for blob in blobs) for text in ("one two", SECRET)] == [True, False]


@real
def test_the_squashfs_image_holds_no_credential(packed, tmp_path):
    output("unsquashfs", "-dest", tmp_path / "files", packed("squashfs"))
    found = [subprocess.run(["grep", "-rq", text, tmp_path / "files"]).returncode for text in ("one two", SECRET)]
    assert found == [0, 1]


def test_a_file_that_is_no_image_is_refused(site):
    for command in (["run", site.profile, "true"], ["check", site.profile]):
        assert "no squashfs image" in gpuenv(*command, code=2).err


def test_a_missing_program_is_named_before_any_work(site, tmp_path):
    result = gpuenv("pack", site.profile, "--format", "oci", "-o", tmp_path / "x", env={"PATH": tmp_path}, code=1)
    assert "needs buildah" in result.err and not (tmp_path / "x").exists()
