"""Where CUDA's libraries and tools lie: in the environment, and on this machine."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from gpuenv.formats.inventory import Inventory
from gpuenv.model.version import Version
from gpuenv.support.files import real_path
from gpuenv.support.process import attempt

# By the name that programs ask for, as libcudnn.so.9. The driver's libcuda is among them.
CUDA_LIBRARY = re.compile(
    r"lib(cuda|cudart|cublas|cudnn|cufft|cupti|curand|cusolver|cusparse|cutensor|nccl|nvrtc|nvjitlink)"
    r"(lt|_[a-z_]+)?\.so\.(\d+)(\.\d)?",
    re.IGNORECASE,
)
_HOST_TOOLKITS = ("/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda")
_DATA_FOLDER = re.compile(r"--xla_gpu_cuda_data_dir=[\"']?([^\s\"']+)")


def libraries_in(folders: Iterable[Path]) -> Iterator[Path]:
    return (
        path for folder in folders for path in sorted(folder.glob("lib*.so.*")) if CUDA_LIBRARY.fullmatch(path.name)
    )


def own_libraries(inventory: Inventory) -> list[Path]:
    """Those in the folders where conda and wheels put them, whoever did."""
    return list(libraries_in([inventory.prefix / "lib", *_in_site_packages(inventory, "*/lib", "nvidia/*/lib")]))


def _in_site_packages(inventory: Inventory, *patterns: str) -> list[Path]:
    folder = inventory.site_packages
    return sorted(path for pattern in patterns for path in folder.glob(pattern)) if folder else []


def search_path() -> list[Path]:
    return [Path(folder) for folder in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep) if folder]


def host_libraries() -> list[Path]:
    """Those that the loader finds outside any environment."""
    return [*libraries_in(search_path()), *_loader_cache()]


@cache
def _loader_cache() -> list[Path]:
    words = attempt(["/sbin/ldconfig", "-p"], timeout=10).stdout.split()
    return [Path(word) for word in words if word.startswith("/") and CUDA_LIBRARY.fullmatch(os.path.basename(word))]


def toolkit_roots(inventory: Inventory) -> list[Path]:
    """The folders in the environment that may hold bin/ptxas and nvvm."""
    return [inventory.prefix, *_in_site_packages(inventory, "nvidia/*", "*/cuda")]


def host_toolkits(cuda: Version) -> Iterator[Path]:
    """Those of this machine that are of the same major release."""
    ptxas = shutil.which("ptxas")
    named = [*_DATA_FOLDER.findall(os.environ.get("XLA_FLAGS", "")), os.environ.get("CUDA_HOME"), *_HOST_TOOLKITS]
    for root in (*map(Path, filter(None, named)), *([real_path(ptxas).parents[1]] if ptxas else ())):
        program = root / "bin" / "ptxas"
        if not program.is_file() or f"release {cuda.major}." in attempt([program, "--version"], timeout=10).stdout:
            yield root
