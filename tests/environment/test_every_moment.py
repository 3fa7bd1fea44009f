"""A kill before each single change of a name, in turn, in a change, its recovery, its undoing and a removal."""

import itertools
import json
import os
import shutil
import sys

import pytest

from gpuenv.environment.transaction import changing, remove_environment, settle, undo_last
from tests.support.crashing import EVENTS
from tests.support.trees import files_in, plant

USERS = {"share/a/notes.txt": "mine", "data/set.bin": "data"}


def package(version, *names):
    record = {"name": "app", "version": version, "build": "0", "files": names}
    return {**dict.fromkeys(names, version), f"conda-meta/app-{version}-0.json": json.dumps(record)}


OLD = package("1", "share/a/same", "share/a/gone", "share/b/deep/gone", "becomes-folder", "becomes-file/x")
NEW = package("2", "share/a/same", "share/c/deep/new", "becomes-folder/x", "becomes-file")
BEFORE = {**OLD, **USERS, "conda-meta/history": "1", "cache": "1"}
AFTER = {**NEW, **USERS, "conda-meta/history": "2", "cache": "2"}


def update(prefix):
    with changing(prefix) as journal:
        plant(staging := journal.scratch(), NEW)
        journal.exchange(OLD, staging, lambda path: False)
        with journal.watching(["cache"], rewrites=True):
            (prefix / "cache").write_text("2")
        journal.write("conda-meta/history", "2")


def is_killed(action, prefix, at):
    if not (child := os.fork()):
        events = itertools.count(1)
        sys.addaudithook(lambda event, _: event in EVENTS and next(events) == at and os._exit(9))
        try:
            action(prefix)
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("prepare", "action", "states"),
    [
        (None, update, [BEFORE, AFTER]),
        (update, undo_last, [AFTER, BEFORE]),
        (update, remove_environment, [AFTER, {**USERS, "cache": "2"}]),
        (shutil.rmtree, update, [{}, {name: text for name, text in AFTER.items() if name not in USERS}]),
    ],
)
def test_the_prefix_is_in_one_state_or_the_other(tmp_path, prepare, action, states):
    import filelock  # noqa: F401  # once, not in each child

    seen = []
    for at in itertools.count(1):
        plant(prefix := tmp_path / str(at), BEFORE)
        if prepare:
            prepare(prefix)
        killed = is_killed(action, prefix, at)
        is_killed(settle, prefix, at % 23 + 1)
        settle(prefix)
        seen.append(states.index(files_in(prefix)))
        assert [path for path in prefix.glob("[!.]*/**") if not any(path.iterdir())] == [], at
        if not killed:
            break
    assert (seen[0], seen[-1], seen) == (0, 1, sorted(seen))
