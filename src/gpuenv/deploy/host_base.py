"""The little that an image needs below a conda environment, taken from this machine so that nothing is pulled.

conda's packages bring all their libraries but glibc. Their scripts expect bash and the usual small programs.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from gpuenv.deploy.layout import below
from gpuenv.model.finding import GpuenvError
from gpuenv.support.process import attempt

_PROGRAMS = """
    awk basename bash cat chmod cp cut date dirname env expr false find getent grep gzip head hostname id install
    ldconfig ln ls mkdir mktemp mv nproc printenv readlink realpath rm rmdir sed sh sleep sort tail tar tee test touch
    tr true uname uniq wc xargs
"""
_GLIBC = re.compile(r"lib(anl|c|dl|m|mvec|nsl|nss_(dns|files)|pthread|resolv|rt|util)\.so\.\d")
# NVIDIA's container toolkit tells by the first two where the driver's libraries belong.
_COPIED = ("/etc/debian_version", "/etc/os-release", "/usr/lib/locale/C.utf8")
_WRITTEN = {
    "etc/passwd": "root:x:0:0::/root:/bin/bash\n",
    "etc/group": "root:x:0:\n",
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    **dict.fromkeys(("etc/hosts", "etc/resolv.conf", "etc/ld.so.conf"), ""),
}
_IN_USR = ("bin", "sbin", "lib", "lib64")


def write_base(tree: Path) -> None:
    for name in ("dev", "etc", "home", "proc", "root", "run", "sys", "tmp", "var/tmp", *(f"usr/{n}" for n in _IN_USR)):
        (tree / name).mkdir(parents=True, exist_ok=True)
    for name in _IN_USR:
        (tree / name).symlink_to(f"usr/{name}")
    for name in ("tmp", "var/tmp"):
        (tree / name).chmod(0o1777)
    for name, text in _WRITTEN.items():
        (tree / name).write_text(text)
    programs = [found for name in _PROGRAMS.split() if (found := shutil.which(name, path="/usr/bin:/bin:/sbin"))]
    for path in filter(Path.exists, map(Path, (*programs, *_libraries(programs), *_COPIED))):
        (copy := below(tree, str(path))).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)


def _libraries(programs: list[str]) -> set[str]:
    # ldd exits with 1 where a program is static, as ldconfig is.
    listing = attempt(["ldd", *programs], env={"PATH": "/usr/bin:/bin"})
    needed = set(re.findall(r"(/\S+) \(0x", listing.stdout))
    if not (libc := next((Path(path) for path in needed if path.endswith("/libc.so.6")), None)):
        message = "this machine has no glibc to put into the image"
        raise GpuenvError("image-unusable", message, "use `gpuenv export --format dockerfile`.", listing.tail)
    return needed | {str(path) for path in libc.parent.iterdir() if _GLIBC.fullmatch(path.name)}
