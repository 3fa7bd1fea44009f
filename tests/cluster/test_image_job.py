"""From a login node to a Slurm job, with a real Python in a real image. The GPUs are stand-ins."""

import json
import shlex
import subprocess

import pytest

from tests.support.channels import Channel
from tests.support.cli import COMMAND, gpuenv
from tests.support.driver import add_cupti

pytestmark = pytest.mark.real

TRAIN = """
import ctypes, sys
cuda = ctypes.CDLL("libcuda.so.1")
assert cuda.cuInit(0) == 0 and cuda.cuCtxCreate_v2(ctypes.byref(ctypes.c_void_p()), 0, 0) == 0
for _ in range(int(sys.argv[1])):
    cuda.cuLaunchKernel()
print(sys.prefix)
"""


def test_a_job_runs_from_the_image_and_must_use_the_gpu(slurm, real_cache, tmp_path):
    add_cupti(tmp_path)
    files = {"lib/libcupti.so.12": (tmp_path / "lib/libcupti.so.12").read_bytes()}
    (channel := Channel(tmp_path / "channel")).add("stand-in-cupti", "1", files=files)
    (tmp_path / "own.py").write_text("import ssl, sys; assert sys.prefix.startswith('/opt/')")
    source, image = tmp_path / "job.yml", tmp_path / "it's my $job.sqsh"
    source.write_text(json.dumps({"dependencies": ["python=3.12", "stand-in-cupti"], "checks": ["own.py"]}))
    gpuenv("pack", source, "-c", channel.url, "--format", "squashfs", "-o", image)

    def job(launches):
        words = [*COMMAND, "run", "--require-gpu", image, "python", "-c", TRAIN, launches]
        return subprocess.run(shlex.split(slurm.srun("-w", "new", *words)), capture_output=True, text=True)

    used, unused = job(3), job(0)
    assert (used.returncode, used.stdout, "launched 3 GPU kernels" in used.stderr) == (
        0,
        "/opt/gpuenv-image/env\n",
        True,
    )
    assert (unused.returncode, "gpu-unused" in unused.stderr) == (4, True)
    checks = gpuenv("check", image, "--via", slurm.srun("-w", "old,new"), "--json", code=None).json["checks"]
    passed = {check["node"] for check in checks if (check["name"], check["status"]) == ("own.py", "passed")}
    assert passed == {"old", "new"}
