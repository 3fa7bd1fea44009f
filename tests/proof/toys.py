"""Small environments with a real Python and NumPy, and stand-ins for what needs a GPU."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy

from gpuenv.machine.probe import conda_platform
from gpuenv.model.environment import Environment
from gpuenv.model.machine import Gpu, Machine
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Profile
from gpuenv.model.version import Version
from tests.support.cli import gpuenv
from tests.support.driver import driver_folder, stand_in_driver

HERE = Path(__file__).parent
# It knows only sm_80.
NVRTC = """
#include <string.h>
int nvrtcGetCUBIN;
int nvrtcCreateProgram() { return 0; }
int nvrtcCompileProgram(void *p, int count, char **options) { return count && !strstr(options[0], "=sm_80"); }
int nvrtcGetProgramLogSize(void *p, size_t *size) { *size = 32; return 0; }
int nvrtcGetProgramLog(void *p, char *log) { return !strcpy(log, "invalid architecture"); }
"""


@cache
def compiled(source, *options):
    folder = driver_folder() / str(abs(hash((source, options))))
    folder.mkdir()
    command = [
        "gcc",
        "-O1",
        "-shared",
        "-fPIC",
        f"-I{HERE}",
        *options,
        "-xc",
        "-",
        "-o",
        folder / "libcuda.so.1",
        "-lm",
    ]
    subprocess.run(command, input=source.encode(), check=True)
    return folder / "libcuda.so.1"


def gpus(*names, **options):
    """The variables under which these GPUs exist, with host memory for their own."""
    variables = stand_in_driver(*names, **options)
    with_memory = compiled('#include "host_gpu.c"').parent
    return {**variables, "LD_LIBRARY_PATH": f"{with_memory}:{variables['LD_LIBRARY_PATH']}"}


class Toy:
    def __init__(self, prefix):
        self.prefix, self.python = prefix, prefix / "bin" / "python"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
        self.site = next(prefix.glob("lib/python*/site-packages"))
        for folder in Path(numpy.__file__).parents[1].glob("numpy*"):
            (self.site / folder.name).symlink_to(folder)

    def with_torch(self):
        shutil.copy(HERE / "toy_torch.py", self.site / "torch.py")
        self.add_library("libnvrtc.so.12", NVRTC)
        return self

    def with_cusparselt(self, minor=8):
        path = self.add_library(f"libcusparseLt.so.0.{minor}.0.1", '#include "host_cusparselt.c"', f"-DMINOR={minor}")
        path.with_name("libcusparseLt.so.0").symlink_to(path.name)
        return self

    def add_library(self, name, source="", *options):
        return Path(shutil.copy(compiled(source, *options), self.prefix / "lib" / name))

    def record(self, name, *files):
        """As conda notes a package."""
        record = {"name": name, "version": "1.0", "build": "0", "files": files}
        (self.prefix / "conda-meta").mkdir(exist_ok=True)
        (self.prefix / "conda-meta" / f"{name}-1.0-0.json").write_text(json.dumps(record))

    def check(self, *options, code, **variables):
        """`gpuenv check --python`, with no GPU unless the variables bring one."""
        return gpuenv("check", "--python", self.python, *options, code=code, env={**gpus(), **variables})

    def planned(self, *capabilities, platform=None, packages=(), **profile):
        """As if gpuenv had made it for these GPUs."""
        cards = tuple(Gpu(None, Version(capability)) for capability in capabilities)
        machine = Machine(platform or conda_platform(), gpus=cards)
        return Environment(self.prefix, Plan(Profile(**profile), (machine,), None, packages))


def statuses(proof):
    return {check["name"]: check["status"] for check in proof["checks"]}


def causes(proof):
    return [finding["cause"] for finding in proof["findings"]]
