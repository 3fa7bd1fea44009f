"""What TensorFlow's wheels need once they are installed."""

from __future__ import annotations

import os
from pathlib import Path

from gpuenv.model.environment import Environment

__all__ = ["link_cuda_libraries"]
# Every link that the steps make, so that they can be undone and removed.
LINKS = ("lib/python*/site-packages/tensorflow*/lib*.so*", "bin/ptxas")


def link_cuda_libraries(environment: Environment) -> None:
    """TensorFlow looks beside its own library, so links there spare users LD_LIBRARY_PATH."""
    prefix = environment.prefix
    for own in prefix.glob("lib/python*/site-packages/tensorflow*/libtensorflow_framework.so*"):
        folder = own.parent.resolve()
        from_wheels = folder.parent.glob("nvidia/*/lib/lib*.so*")
        from_conda = (path for start in ("libcu", "libnv") for path in (prefix.resolve() / "lib").glob(f"{start}*.so*"))
        for library in (*from_wheels, *from_conda):
            if not library.name.startswith(("libcurl", "libcups")):
                _link(folder / library.name, library)
        for ptxas in folder.parent.glob("nvidia/cuda_nvcc/bin/ptxas"):
            _link(prefix.resolve() / "bin/ptxas", ptxas)


def _link(link: Path, target: Path) -> None:
    if not os.path.lexists(link):
        link.symlink_to(os.path.relpath(target, link.parent))
