"""Making an image's environment appear at its own path, for this process and its children alone.

An environment works only at the path that it was installed for. Linux lets any user mount things in a namespace of
their own, so this needs no root. The rest of the machine, its driver included, stays as it is.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from gpuenv.deploy.layout import FORMAT, MANIFEST, PREFIX, ROOT, below
from gpuenv.model.finding import GpuenvError, InputError
from gpuenv.support.process import run

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND, _RECURSIVE, _SLAVE = 0x1000, 0x4000, 0x80000
_PARENT_DEATH_SIGNAL = 1
_IMAGE = Path(ROOT, "image")
_USE_APPTAINER = "start the image with `apptainer exec --nv IMAGE COMMAND`."


def enter_image(image: Path, note: Callable[[str], None]) -> Path:
    """Returns the environment's prefix. The process must have one thread, and stays inside until it ends."""
    with image.open("rb") as file:
        if file.read(4) != b"hsqs":
            fix = "give an environment, or an image from `gpuenv pack --format squashfs`."
            raise InputError("not-an-environment", f"{image} is a file, and no squashfs image", fix)
    with _own_mounts():
        _mount("tmpfs", ROOT, "tmpfs")
        if not _mounted(image):
            note(f"squashfuse cannot mount {image.name} here, so it is unpacked into memory")
            fix = f"check that the file is whole and squashfs-tools is installed, or {_USE_APPTAINER}"
            unpack = ["unsquashfs", "-no-progress", "-force", "-dest", str(_IMAGE), str(image), ROOT.lstrip("/")]
            run(unpack, doing=f"unpacking {image}", cause="image-unusable", fix=fix)
        _require_ours(image)
        _bind(below(_IMAGE, PREFIX), Path(PREFIX))
    return Path(PREFIX)


def run_with_root(folder: str, *command: str) -> None:
    """Become `command`, with `folder` at the place of an image's own files."""
    with _own_mounts():
        _mount(folder, ROOT, flags=_BIND)
    os.umask(0o022)
    os.execv(command[0], command)


def _require_ours(image: Path) -> None:
    from gpuenv.support.values import require_format

    try:
        require_format(json.loads(below(_IMAGE, MANIFEST).read_bytes())["format"], FORMAT, image)
    except (OSError, ValueError, LookupError, TypeError):
        fix = "make it with `gpuenv pack --format squashfs`."
        raise InputError("not-an-environment", f"{image} holds no environment of gpuenv's", fix) from None


@contextlib.contextmanager
def _own_mounts() -> Iterator[None]:
    """Inside the block the process may mount, and ROOT exists. After it, the process is its user again."""
    if sys.platform != "linux":
        raise GpuenvError("image-unusable", "images work only on Linux", "use a Linux machine.")
    user, group = os.geteuid(), os.getegid()
    try:
        is_root = _libc().unshare(_NEW_MOUNTS) == 0
        if not is_root:
            _become(0, 0, _NEW_MOUNTS)
        # What the machine mounts later, such as a home folder, still arrives. Nothing goes the other way.
        _mount("none", "/", flags=_RECURSIVE | _SLAVE)
        if not os.path.isdir(ROOT):
            _add_folder(Path(ROOT))
    except OSError as error:
        message = f"this machine does not let you mount in a namespace of your own: {error.strerror}"
        raise GpuenvError("image-unusable", message, f"ask for user namespaces, or {_USE_APPTAINER}") from None
    yield
    if not is_root:
        _become(user, group)


def _become(user: int, group: int, more_namespaces: int = 0) -> None:
    maps = {"setgroups": "deny", "uid_map": f"{user} {os.geteuid()} 1", "gid_map": f"{group} {os.getegid()} 1"}
    _check(_libc().unshare(_NEW_USER | more_namespaces))
    for name, text in maps.items():
        Path("/proc/self", name).write_text(text)


def _add_folder(folder: Path) -> None:
    """Its parent is not ours to write to, so an empty one takes the parent's place and gets all that it held."""
    handle = os.open(folder.parent, os.O_RDONLY)
    _mount("tmpfs", str(folder.parent), "tmpfs")
    for entry in Path(f"/proc/self/fd/{handle}").iterdir():
        if entry.is_symlink():
            folder.with_name(entry.name).symlink_to(os.readlink(entry))
        else:
            _bind(entry, folder.with_name(entry.name))
    os.close(handle)
    folder.mkdir()


def _bind(source: Path, target: Path) -> None:
    (target.mkdir if source.is_dir() else target.touch)()
    _mount(str(source), str(target), flags=_BIND | _RECURSIVE)


def _mounted(image: Path) -> bool:
    if not (program := shutil.which("squashfuse_ll") or shutil.which("squashfuse")):
        return False
    _IMAGE.mkdir()
    quiet = subprocess.DEVNULL
    server = subprocess.Popen(
        [program, "-f", image, _IMAGE], stdin=quiet, stdout=quiet, stderr=quiet, preexec_fn=_live_as_long_as_parent
    )
    while server.poll() is None and not os.path.ismount(_IMAGE):
        time.sleep(0.005)
    return server.returncode is None


def _live_as_long_as_parent() -> None:
    """A job that is told to stop must still be able to read its own code while it saves its work."""
    os.setsid()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)
    _libc().prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _mount(source: str, target: str, kind: str = "", flags: int = 0) -> None:
    options = b"mode=755" if kind == "tmpfs" else None
    _check(_libc().mount(os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), options))


def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
