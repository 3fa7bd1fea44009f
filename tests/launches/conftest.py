import json
import subprocess
import sys
import textwrap

import pytest

from tests.support.cli import COMMAND, gpuenv
from tests.support.driver import add_cupti, stand_in_driver

PRELUDE = """\
import ctypes, os, signal, sys, time
cuda = ctypes.CDLL("libcuda.so.1")
def open_gpu():
    assert cuda.cuInit(0) == 0 and cuda.cuCtxCreate_v2(ctypes.byref(ctypes.c_void_p()), 0, 0) == 0
def launch(times=1):
    open_gpu()
    for _ in range(times):
        cuda.cuLaunchKernel()
"""


class Job:
    """A venv with no packages on a machine with one GPU, and Python programs to run in it."""

    def __init__(self, folder):
        self.folder, self.prefix, self.report_file = folder, folder / "an env [1]", folder / "report.json"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.prefix], check=True)
        self.site_packages = next(self.prefix.glob("lib/python*/site-packages"))
        (folder / "tmp").mkdir()
        self.env = {**stand_in_driver("Tesla T4"), "TMPDIR": str(folder / "tmp"), "CUDA_HOME": str(folder)}

    def script(self, source):
        (self.folder / "train.py").write_text(PRELUDE + textwrap.dedent(source))
        return ["python", str(self.folder / "train.py")]

    def words(self, command, *flags):
        return ["run", *(flags or ["--require-gpu"]), "--report", str(self.report_file), str(self.prefix), *command]

    def run(self, program, *flags, env=None, **options):
        command = self.script(program) if isinstance(program, str) else program
        return gpuenv(*self.words(command, *flags), env={**self.env, **(env or {})}, **options)

    def command(self, source, *flags):
        return [*COMMAND, *self.words(self.script(source), *flags)]

    @property
    def report(self):
        return json.loads(self.report_file.read_text())

    @property
    def causes(self):
        return [finding["cause"] for finding in self.report["findings"]]


@pytest.fixture
def bare_job(tmp_path):
    return Job(tmp_path)


@pytest.fixture
def job(bare_job):
    add_cupti(bare_job.prefix)
    return bare_job
