import json
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.deploy.helpers import LINES, ODD
from tests.formats.helpers import SECRET, serving
from tests.support.channels import Channel


@pytest.fixture(scope="module")
def open_folder():
    """Another user can read it, unlike pytest's own."""
    folder = Path(tempfile.mkdtemp(prefix="images-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """The arguments for a source with odd values, whose channel is given with a password."""
    folder = tmp_path_factory.mktemp("private")
    shown = " ".join(f'"${name}"' for name in ("CONDA_PREFIX", "ODD", "LINES_OF", "FIXED", "LIST", "STORE"))
    files = {
        "bin/show": f'#!/bin/sh\nprintf "%s|" {shown} "$(cat "$CONDA_PREFIX"/*.txt)"',
        "etc/conda/activate.d/show.sh": 'export LIST="$CONDA_PREFIX/share${LIST:+:$LIST}"',
        "etc/conda/activate.d/more.sh": 'export FLAGS="${FLAGS:+$FLAGS }-a" MODE="${MODE:-ours}"',
        "etc/conda/env_vars.d/show.json": json.dumps({"FIXED": "one two"}),
    }
    Channel(folder / "channel").add("show", "1.0", files=files)
    variables = {"ODD": ODD, "LINES_OF": LINES, "STORE": f"https://me:{SECRET}@store.invalid/"}
    source = {"dependencies": ["show"], "variables": variables, "files": {"it's $a {{ b }}.txt": ODD}}
    (folder / "source.yml").write_text(json.dumps(source))
    with serving(folder / "channel") as server:
        yield [folder / "source.yml", "-c", f"http://me:{SECRET}@{server.host}", "--override-channels"]
