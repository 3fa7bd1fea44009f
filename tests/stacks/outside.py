"""A tiny distribution that adds the stack `abacus`, and a channel with the package that it describes."""

import platform
import subprocess
import sys
import zipfile
from pathlib import Path

from uv import find_uv_bin

from tests.support.forge import needs

SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
FILES = {
    "__init__.py": "",
    "stack.yaml": """\
title: Abacus
package: abacus
kernels:
  - {versions: ..2, sass: 60 70 80}
  - {versions: 2.., sass: 80 90}
additions:
  - variables:
      - {name: ABACUS_HOME, value: "{prefix}"}
    files: {etc/abacus.ini: settings.ini}
    steps: [leave_mark]
""",
    "files/settings.ini": "home = {prefix}\n",
    "steps.py": """\
__all__ = ["leave_mark"]
def leave_mark(environment):
    (environment.prefix / "mark").write_text("stepped")
""",
    "proof.yaml": "title: Abacus\npackages: [abacus]\nmodule: abacus\nchecks: [add]\n",
    "probe_sums.py": "EXPECTED = 5\n",
    "probe.py": """\
import abacus
from gpuenv.stacks.probes.job import Fault, Passed
from .probe_sums import EXPECTED
def load(job):
    return Passed("Abacus")
def add(job):
    total, device = abacus.add(2, 3)
    if total != EXPECTED:
        raise Fault("beads-stuck", "the sum is wrong")
    return Passed("right", device)
""",
    "logs.yaml": "rules:\n  - {cause: out-of-memory, weight: 90, match: abacus has run out of beads}\n",
}
MODULE = """\
import os
def add(left, right):
    return left + right + int(os.environ.get("ABACUS_ERROR", 0)), os.environ.get("ABACUS_DEVICE", "gpu")
"""


def install(folder, entry="abacus = abacus_stack", **changes):
    """Installs its wheel below `folder`, and gives the variables under which gpuenv sees it."""
    info = "gpuenv_abacus-1.0.dist-info"
    files = {f"abacus_stack/{name}": text for name, text in {**FILES, **changes}.items()}
    files[f"{info}/METADATA"] = "Metadata-Version: 2.1\nName: gpuenv-abacus\nVersion: 1.0\n"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/entry_points.txt"] = f"[gpuenv.stacks]\n{entry}\n"
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    wheel = folder / "gpuenv_abacus-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    options = ["-q", "--no-index", "--no-cache", "--python", sys.executable, "--target", folder / "site"]
    subprocess.run([find_uv_bin(), "pip", "install", *options, wheel], check=True)
    return {"PYTHONPATH": str(folder / "site")}


def add_packages(channel):
    python = Path(sys.executable).resolve()
    files = {"bin/python": python.read_bytes(), "pyvenv.cfg": f"home = {python.parent}\n"}
    channel.add("python", platform.python_version(), files=files)
    channel.add("pip", "25.0", depends=["python"])
    for version in ("1.0", "2.0"):
        channel.add("abacus", version, "h0", ["python", *needs("12.0")], files={f"{SITE}/abacus.py": MODULE})
    return channel
