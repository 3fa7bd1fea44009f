"""The programs that turn a folder of files into an image. Neither needs a daemon or root."""

from __future__ import annotations

import shutil
from pathlib import Path

from gpuenv.deploy.container_files import image_settings
from gpuenv.model.finding import GpuenvError
from gpuenv.model.plan import Plan

# The program for each format, and the package that has it.
_TOOLS = {"oci": ("buildah", "buildah"), "squashfs": ("mksquashfs", "squashfs-tools")}
IMAGE_FORMATS = tuple(_TOOLS)


def require_tool(format: str) -> None:
    program, package = _TOOLS[format]
    if not shutil.which(program):
        fix = f"install {package}, from the system's packages or from conda-forge."
        raise GpuenvError("image-unusable", f"--format {format} needs {program}, which is not on PATH", fix)


def image_command(format: str, plan: Plan, tree: Path, image: Path) -> list[str]:
    """To be run in the folder that holds `tree` and `image`, where it may write more."""
    if format == "squashfs":
        # Every kernel reads gzip. Its default level takes several times as long, for a few percent.
        options = ["-comp", "gzip", "-Xcompression-level", "3", "-all-root", "-no-xattrs", "-no-progress"]
        return ["mksquashfs", tree.name, image.name, "-noappend", *options]
    tree.with_name("Containerfile").write_text(f"FROM scratch\nCOPY . /\n{image_settings(plan)}")
    # vfs is the one driver that works on any file system.
    storage = [f"--root={tree.with_name('storage')}", f"--runroot={tree.with_name('run')}", "--storage-driver=vfs"]
    options = ["--isolation=chroot", "--pull-never", f"--file={tree.with_name('Containerfile')}"]
    return ["buildah", *storage, "bud", *options, f"--tag=oci-archive:{image.name}", tree.name]
