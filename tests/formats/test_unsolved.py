"""Environment files and recipes from locks, from environments, and with options that they cannot carry."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.formats.helpers import create, editing, lock_of
from tests.support.cli import gpuenv


def exported(*words):
    return yaml.safe_load(gpuenv("export", *words, "--format", "environment").out)


def test_lock_with_a_check_script_is_exported(profile, channel):
    Path("mine.py").write_text("print(1)\n")
    profile.write_text("dependencies: [app]\nchecks: [mine.py]\n")
    lock = lock_of(profile, *channel.only)
    Path("mine.py").unlink()
    assert exported(lock)["dependencies"] == ["app"]
    gpuenv("export", lock, "--format", "recipe", "-o", "recipe")
    assert Path("recipe/checks/1.py").read_text() == "print(1)\n"


def test_private_channel_stays_unmixed(profile, channel):
    assert exported(profile, *channel.only)["channels"] == [channel.url]
    assert exported(lock_of(profile, *channel.only))["channels"] == [channel.url]


def test_file_for_another_platform_is_exported_for_it(profile, channel):
    Path("spec.txt").write_text(f"@EXPLICIT\n{channel.add('lib', '1', subdir='win-64')}\n")
    assert exported("spec.txt", "--platform", "win-64")["dependencies"] == ["lib"]


def test_environment_of_another_tool_keeps_the_versions_that_were_asked_for(profile, channel):
    create(profile, "env", "lib=1.10", *channel.only)
    shutil.rmtree("env/etc/gpuenv")
    assert exported("./env")["dependencies"] == ["app", "lib=1.10"]


def test_only_a_file_on_pypi_is_named_by_its_version(profile, channel):
    places = {"public": f"https://index.example/packages/ab/cd/{'e' * 60}", "ours": "https://team.example"}
    urls = {name: f"{place}/{name}-1.0-py3-none-any.whl" for name, place in places.items()}
    with editing(lock := lock_of(profile, *channel.only)) as document:
        entry = {"version": "1.0", "manager": "pip", "platform": "linux-64", "hash": {"sha256": "0" * 64}}
        document["package"] += [{**entry, "name": name, "url": url} for name, url in urls.items()]
    assert exported(lock)["dependencies"][-1] == {"pip": ["public==1.0", f"ours @ {urls['ours']}#sha256={'0' * 64}"]}


def test_what_the_file_cannot_carry_is_named(profile):
    profile.write_text("dependencies: [python, pip: [-e ./mine, tqdm]]")
    Path("away").mkdir()
    command = ["export", profile, "--format", "environment", "-o"]
    assert gpuenv(*command, "beside.yml").err == ""
    assert "look for ./mine from the folder of away/moved.yml" in gpuenv(*command, "away/moved.yml").err
    assert "--pypi is left out" in gpuenv(*command, "-", "--pypi").err


@pytest.mark.parametrize("kind", ["environment", "lock"])
def test_variable_that_loses_its_password_is_named(profile, channel, kind):
    profile.write_text("dependencies: [app]\nvariables: {DB: 'postgres://me:secret@db/x', PLAIN: a}")
    assert "the variable DB is left out" in gpuenv("export", profile, *channel.only, "--format", kind).err
