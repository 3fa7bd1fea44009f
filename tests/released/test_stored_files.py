"""samples.tar.gz holds what gpuenv 0.1.0 wrote for profile.yml and machine.json, in the folder MADE_IN."""

import dataclasses
import json
import tarfile
from pathlib import Path

import pytest

import gpuenv as api
from tests.released.channel import sample_channel
from tests.support.cli import gpuenv

MADE_IN = b"/tmp/gpuenv-sample"
TARGET = ["--machine", "machine.json"]
FIELDS = {
    "Environment": "prefix plan",
    "Finding": "cause message fix evidence",
    "Gpu": "name capability uuid visible",
    "Machine": "platform glibc driver driver_cuda gpus label faults",
    "Package": "name version build subdir url build_number depends constrains track_features noarch"
    " python_site_packages_path sha256 md5 size license",
    "Pin": "spec reason",
    "Plan": "profile machines cuda packages specs pins pypi setup channels warnings allow_jit",
    "Target": "gpus driver platform machine_files",
}


@pytest.fixture(autouse=True)
def samples(tmp_path, home, monkeypatch):
    with tarfile.open(Path(__file__).with_name("samples.tar.gz")) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (path := tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            data = archive.extractfile(member).read()
            path.write_bytes(data if path.suffix == ".tar" else data.replace(MADE_IN, bytes(tmp_path)))
    channel = sample_channel(tmp_path / "channel")
    (home / ".condarc").write_text(f"channels: [{channel.url}]")
    monkeypatch.chdir(tmp_path)
    return channel


def assert_whole(prefix):
    shown = gpuenv("run", prefix, "sh", "-c", 'echo "$GREETING $XLA_FLAGS"; cat "$CONDA_PREFIX/etc/app.ini"').out
    assert shown == f'hello --xla_gpu_cuda_data_dir="{Path(prefix).absolute()}"\nx = 1'
    assert "tensorflow=*=cuda126*" in Path(prefix, "conda-meta/pinned").read_text()
    assert Path(prefix, "share/tensorflow.txt").read_text() == "2.18.0 cuda126py312_0"


def test_profile_and_machine_file_plan_as_they_did():
    then, now = json.loads(Path("plan.json").read_text()), gpuenv("plan", "profile.yml", *TARGET, "--json").json
    for plan in (then, now):
        plan["pins"] = [pin["spec"] for pin in plan["pins"]]
    del then["download_size"]  # its cache was warm
    assert {key: now[key] for key in then} == then


@pytest.mark.parametrize("source", ["conda-lock.yml", "bundle.tar"])
def test_lock_and_bundle_install_whole(source):
    gpuenv("create", source, "-p", "again", *TARGET, "--no-check")
    assert_whole("./again")


def test_environment_still_answers_its_request_and_can_be_changed(samples):
    assert "Nothing changed" in gpuenv("create", "profile.yml", "-p", "env", *TARGET, "--no-check").out
    samples.add("tool", "1.0")
    gpuenv("install", "./env", "tool", "--no-check")
    assert Path("env/share/tool.txt").exists()
    assert Path("env/conda-meta/pinned").read_text() == "cuda-version=12.9\ncudnn>=9,<10\ntensorflow=*=cuda126*\n"
    assert_whole("./env")


@pytest.mark.parametrize("name", FIELDS)
def test_public_classes_keep_their_fields_and_add_only_optional_ones(name):
    known, fields = FIELDS[name].split(), dataclasses.fields(getattr(api, name))
    assert [field.name for field in fields[: len(known)]] == known
    assert all(field.default is not field.default_factory for field in fields[len(known) :])
