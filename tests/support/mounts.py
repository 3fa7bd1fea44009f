import contextlib
import os
import subprocess

import pytest

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="mounting and changing user need root")


@contextlib.contextmanager
def mounted(folder, *source):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", *source, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "-l", folder], check=True)


def small_disk(folder, size):
    return mounted(folder, "-t", "tmpfs", "-o", f"size={size}", "tmpfs")
