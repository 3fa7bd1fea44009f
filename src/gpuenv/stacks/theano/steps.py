"""What Theano on Windows needs that no package holds. Each step can be repeated, and replaces whole files."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from gpuenv.model.environment import Environment
from gpuenv.model.finding import GpuenvError
from gpuenv.model.version import Version
from gpuenv.support.process import run

__all__ = ["dll_aliases", "import_library"]
# Every path that the steps make, so that they can be undone and removed.
WRITES = ("libs/libpython*.a", "Library/bin/nvrtc64_*.dll", "Library/bin/cublas64_*.dll")

_CROSS_TOOLS = ("gendef", "x86_64-w64-mingw32-dlltool")
# libgpuarray asks for the DLLs of the driver's own CUDA version, and then for those of this one and older.
_FALLBACK = Version("9.1")


def import_library(environment: Environment) -> None:
    """MinGW cannot link Python's data symbols through Microsoft's pythonXY.lib."""
    prefix, python = environment.prefix, environment.plan and environment.plan.package("python")
    if not python:
        return
    name = f"python{Version(python.version).digits}"
    library, dll = prefix / "libs" / f"lib{name}.a", prefix / f"{name}.dll"
    if library.exists() or library.with_suffix(".dll.a").exists() or not dll.exists():
        return
    with TemporaryDirectory(dir=prefix, ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        gendef, dlltool, env = _tools(prefix, scratch)
        # Short names only: dlltool passes paths on to the assembler unquoted.
        shutil.copyfile(dll, scratch / dll.name)
        for command in ([*gendef, dll.name], [*dlltool, "-D", dll.name, "-d", f"{name}.def", "-l", library.name]):
            run(command, doing=f"making {library.name}", cause="libpython-missing", cwd=scratch, env=env)
        library.parent.mkdir(exist_ok=True)
        (scratch / library.name).replace(library)


def _tools(prefix: Path, scratch: Path) -> tuple[list[str], list[str], dict[str, str]]:
    """The commands for gendef and dlltool, and their variables."""
    own = prefix / "Library" / "mingw-w64" / "bin"
    gendef, dlltool = str(own / "gendef.exe"), str(own / "dlltool.exe")
    if os.name == "nt":
        return [gendef], [dlltool], {**os.environ, "PATH": f"{own};{os.environ.get('PATH', '')}"}
    if all(map(shutil.which, _CROSS_TOOLS)):
        return [_CROSS_TOOLS[0]], [_CROSS_TOOLS[1]], dict(os.environ)
    if shutil.which("wine"):
        wine = {"WINEPREFIX": str(scratch / "wine"), "WINEPATH": str(own), "WINEDLLOVERRIDES": "mscoree,mshtml="}
        return ["wine", gendef], ["wine", dlltool], {**os.environ, **wine}
    raise GpuenvError(
        "libpython-missing",
        "no package holds MinGW's import library for this Python, and this machine has no tools to make it",
        f"install {' and '.join(_CROSS_TOOLS)} (Debian: mingw-w64-tools, binutils-mingw-w64-x86-64), or Wine.",
    )


def dll_aliases(environment: Environment) -> None:
    """CUDA 10 has nvrtc64_102_0.dll and cublas64_10.dll, where libgpuarray asks for NAME64_102.dll or NAME64_91.dll."""
    cuda = environment.plan.cuda if environment.plan else None
    if cuda is None or cuda <= _FALLBACK:
        return
    folder = environment.prefix / "Library" / "bin"
    for library in ("nvrtc", "cublas"):
        shipped = [folder / f"{library}64_{end}.dll" for end in (f"{cuda.digits}_0", cuda.major, cuda.digits)]
        if source := next(filter(Path.exists, shipped), None):
            for alias in {folder / f"{library}64_{version.digits}.dll" for version in (cuda, _FALLBACK)} - {source}:
                _link(source, alias)


def _link(source: Path, alias: Path) -> None:
    alias.unlink(missing_ok=True)
    try:
        os.link(source, alias)
    except OSError:  # a file system without hard links
        shutil.copyfile(source, alias)
