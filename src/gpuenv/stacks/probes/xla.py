"""Looking for ptxas and libdevice where XLA would.

That XLA computed shows neither to be there: on the CPU it needs none, and on a GPU it takes the host's.
"""

import glob
import os
import re
import shutil
import subprocess
import sys

from gpuenv.stacks.probes import compilers
from gpuenv.stacks.probes.job import Fault, Job, Passed

_DATA_DIR = re.compile(r"""--xla_gpu_cuda_data_dir=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_HOST_TOOLKITS = ("/usr/local/cuda", "/opt/cuda")
_FIRST_TO_SEARCH_THE_PREFIX = 12


def with_gpu_tools(job: Job, computed: Passed, package: str, cuda_major: int) -> Passed:
    """`package` is the folder of the module that holds XLA."""
    if job.cpu_build or (job.gpu and not job.planned):
        return computed
    roots = _roots(job, package, cuda_major)
    libdevices = [path for root in roots for path in glob.glob(glob.escape(root) + "/nvvm/libdevice/libdevice*.bc")]
    if not libdevices:
        evidence = ["searched " + root for root in roots if os.path.isdir(root)]
        raise Fault("libdevice-missing", "XLA would find no libdevice that belongs to this environment", evidence)
    with open(libdevices[0], "rb") as bitcode:
        if bitcode.read(4) not in (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"):
            raise Fault("libdevice-missing", libdevices[0] + " is damaged")
    ptxas = _ptxas(job, roots, cuda_major)
    compiled = compilers.ptxas(job, ptxas)
    return Passed(computed.detail + "; " + compiled.detail, computed.device, [ptxas, libdevices[0]])


def _roots(job: Job, package: str, cuda_major: int) -> "list[str]":
    roots = ["".join(groups) for groups in _DATA_DIR.findall(os.environ.get("XLA_FLAGS", ""))][-1:]
    wheels = ["cuda_nvcc", "cu{}".format(cuda_major)]
    roots += [os.path.join(folder, "nvidia", wheel) for folder in sys.path for wheel in wheels]
    roots.append(os.path.join(package, "cuda"))
    if cuda_major >= _FIRST_TO_SEARCH_THE_PREFIX:
        roots.append(job.prefix)
    if job.planned:
        return [root for root in roots if job.holds(os.path.join(root, "nvvm"))]
    hosts = [root for root in _HOST_TOOLKITS if _host_may_serve(job, root + "/bin/ptxas", cuda_major)]
    return roots + hosts


def _ptxas(job: Job, roots: "list[str]", cuda_major: int) -> str:
    on_path = shutil.which("ptxas")
    if on_path and (job.holds(on_path) or _host_may_serve(job, on_path, cuda_major)):
        return on_path
    found = shutil.which("ptxas", path=os.pathsep.join(os.path.join(root, "bin") for root in roots))
    if not found:
        raise Fault("libdevice-missing", "XLA would find no ptxas that belongs to this environment")
    return found


def _host_may_serve(job: Job, ptxas: str, cuda_major: int) -> bool:
    """Others' environments may lean on a toolkit of the host, if it is of their own CUDA."""
    if job.planned:
        return False
    try:
        return "release {}.".format(cuda_major).encode() in subprocess.check_output([ptxas, "--version"])
    except (OSError, subprocess.CalledProcessError):
        return False
