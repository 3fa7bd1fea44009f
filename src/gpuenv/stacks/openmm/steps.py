"""What OpenMM's wheels need once they are installed."""

from __future__ import annotations

import os

from gpuenv.model.environment import Environment

__all__ = ["link_nvrtc_builtins"]
# Every path that the steps make, so that they can be undone and removed.
WRITES = ("lib/libnvrtc-builtins.so.*",)


def link_nvrtc_builtins(environment: Environment) -> None:
    """Some of NVRTC's wheels do not look beside themselves for this library. conda's Python looks in lib/."""
    prefix = environment.prefix
    for library in prefix.glob("lib/python*/site-packages/nvidia/*/lib/libnvrtc-builtins.so.*"):
        if not os.path.lexists(link := prefix / "lib" / library.name):
            link.symlink_to(os.path.relpath(library.resolve(), link.parent.resolve()))
