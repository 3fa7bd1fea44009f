"""What the first release stored, and what it left when it was killed while it swapped whole folders."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from gpuenv.engine.channels import ChannelOptions
from gpuenv.environment.record import Record
from gpuenv.model.machine import Target
from gpuenv.profiles.loading import load_profile
from gpuenv.support.values import from_data
from gpuenv.workflows.digests import content_digests, request_digests
from gpuenv.workflows.request import Request
from tests.support.cli import gpuenv
from tests.support.trees import files_in, plant

PROFILE = "name: x\nchannels: [a]\ndependencies: [python=3.12, {pip: [idna]}]\nvariables: {A: b}\nfiles: {etc/x: y}\n"
FLAGS = (("six",), Target(("T4",), "550", "linux-64"), ChannelOptions(("c",), True), True, True)
UNFINISHED = {"conda-meta/gpuenv-incomplete": "This environment is unfinished.\n"}


@pytest.mark.parametrize(
    ("flags", "digest"),
    [
        ((), "74f13c87a1c713f2e740eb3fa2bc2012b108f9266156f31bbb7d93fe895700fc"),
        (FLAGS, "82f29f3b20edf759d56703bbc98bc89ab14c3e30781a7f1ea171480eb38a6a00"),
    ],
)
def test_a_request_has_the_digest_that_the_first_release_gave_it(tmp_path, flags, digest):
    (path := tmp_path / "p.yml").write_text(PROFILE)
    request = Request(path, *flags)
    assert request_digests(load_profile(path, request.specs), request).whole == digest


def test_a_plan_keeps_its_digest_until_a_later_field_is_used():
    plan = from_data(json.loads(Path(__file__).with_name("record-format-1.json").read_bytes()), Record, "").plan

    @dataclass(frozen=True)
    class Setup(type(plan.setup)):
        later: int = 0

    same, other = (content_digests(replace(plan, setup=Setup(**vars(plan.setup), later=n))).whole for n in (0, 1))
    assert same == "5ff05eae0afe67a5efb68ec394c3ecddf8e3f9c6dad5ecf3c7d2b6d7cef7cfbf" != other


@pytest.fixture
def swap(site):
    """An environment with tool 1.0 and a file of the user's is put aside, as `old`."""
    site.create()
    plant(site.prefix, {"share/notes.txt": "before", "data/set.bin": "data"})
    (folder := site.parent / ".work.gpuenv").mkdir()
    site.prefix.rename(folder / "old")
    return folder


def test_killed_between_the_two_renames(site, swap):
    before = files_in(swap / "old")
    shutil.copytree(swap / "old", swap / "new")
    gpuenv("run", site.prefix, "true")
    assert (files_in(site.prefix), site.beside()) == (before, ["work"])


def test_killed_after_the_swap_and_then_worked_in(site, swap, tmp_path):
    before, hidden = files_in(swap / "old"), swap.rename(tmp_path / "hidden")
    site.channel.add("tool", "2.0", files={"share/two.txt": "2"})
    site.create()
    hidden.rename(swap)
    work = {"share/notes.txt": "after", "week/model.pt": "weights"}
    plant(site.prefix, {**work, **UNFINISHED, "data/set.bin": "data"})
    assert "work.kept" in gpuenv("run", site.prefix, "true").err
    assert files_in(site.prefix) == before | work
    assert files_in(site.parent / "work.kept") == {"restoring/share/notes.txt": "before"}


@pytest.mark.parametrize("work", [{}, {"week/model.pt": "weights"}])
def test_a_first_create_that_was_killed(site, work):
    site.create()
    plant(site.prefix, {**work, **UNFINISHED})
    assert "cut short" in gpuenv("run", site.prefix, "true", code=2).err
    assert (files_in(site.prefix), site.beside()) == (work, ["work"] if work else [])
    assert site.create("--json").json["changed"]
