"""Finding, downloading and building the files of PyPI packages whose versions are settled."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import msgspec
from packaging.utils import canonicalize_name, parse_wheel_filename

from gpuenv.engine.engine import Engine
from gpuenv.engine.pypi import uv
from gpuenv.model.finding import GpuenvError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Package, Plan
from gpuenv.model.profile import Requirement
from gpuenv.model.pypi_file import PypiFile
from gpuenv.model.version import Version
from gpuenv.support.files import hash_of

_BY_VERSION = re.compile(r"([\w.-]+)==\S+")
_BY_URL = re.compile(r"([\w.-]+) @ (\S+)(?:  # (\S+))?")
_INDEX_VARIABLES = ("INDEX_URL", "EXTRA_INDEX_URL", "INDEX", "DEFAULT_INDEX")
_PROCESSORS = {"64": "x86_64", "arm64": "aarch64"}
_SYSTEMS = {"win": "pc-windows-msvc", "osx": "apple-darwin"}
# The manylinux levels that uv can resolve for, by glibc's minor version.
_MANYLINUX = (17, 28, *range(31, 41))


class _Place(msgspec.Struct, frozen=True, rename={"uploaded": "upload-time"}):
    url: str | None = None
    path: str | None = None
    hashes: dict[str, str] = msgspec.field(default_factory=dict)
    size: int | None = None
    uploaded: datetime | None = None


@dataclass(frozen=True)
class _Release:
    name: str
    version: str
    wheels: tuple[_Place, ...] = ()
    sdist: _Place | None = None


@dataclass(frozen=True)
class _Pylock:
    packages: tuple[_Release, ...] = ()


def pinned(engine: Engine, lines: Sequence[str], options: Sequence[str], plan: Plan) -> list[str]:
    """Each line as one file with its hash. A local project has none, and stays as it is."""
    by_version = [line for line in lines if _BY_VERSION.fullmatch(line)]
    found = _look_up(engine, [*options, *by_version], plan) if by_version else {}
    result = []
    for line in lines:
        file = found.get(canonicalize_name(line.partition("==")[0])) if line in by_version else _archive_in(line)
        result.append(_with_hash(engine, file, plan).line if file else line)
    return result


def _archive_in(line: str) -> PypiFile | None:
    """That of a line with a URL and no hash."""
    found = _BY_URL.fullmatch(line)
    if PypiFile.parse(line) or not found or "#" in found[2]:
        return None
    return PypiFile.parse(line.replace(found[2], f"{found[2]}#md5=0", 1))


def _look_up(engine: Engine, lines: Sequence[str], plan: Plan) -> dict[str, PypiFile]:
    folder = plan.profile.folder if plan.profile.folder and plan.profile.folder.is_dir() else Path.cwd()
    python = ["--python-version", str(Version(p.version).major_minor)] if (p := plan.package("python")) else []
    with tempfile.TemporaryDirectory() as scratch:
        (wanted := Path(scratch, "requirements.in")).write_text("\n".join(lines), encoding="utf-8")
        target = ["--python", sys.executable, *python, "--python-platform", uv_platform(plan.machines)]
        flags = ["--no-deps", "--format", "pylock.toml", "--index-strategy", "unsafe-best-match"]
        output = Path(scratch, "pylock.toml")
        uv(engine, ["pip", "compile", wanted, *target, *flags, "-o", output], "locking the PyPI packages", folder)
        return files_in(output)


def files_in(pylock: Path) -> dict[str, PypiFile]:
    """Each project's best file, from what uv wrote."""
    releases = msgspec.toml.decode(pylock.read_bytes(), type=_Pylock).packages
    # For a Python that uv does not support, it may name a release and none of its files.
    return {canonicalize_name(r.name): _best_file(r, pylock.parent) for r in releases if r.wheels or r.sdist}


def uv_platform(machines: Sequence[Machine]) -> str:
    """That whose wheels load on all of them."""
    system, _, processor = machines[0].platform.partition("-")
    glibc = min(filter(None, (machine.glibc for machine in machines)), default=Version("2.28"))
    level = max((level for level in _MANYLINUX if level <= glibc.minor), default=_MANYLINUX[0])
    return f"{_PROCESSORS.get(processor, processor)}-{_SYSTEMS.get(system, f'manylinux_2_{level}')}"


def _best_file(release: _Release, folder: Path) -> PypiFile:
    """uv lists only files that fit. As in pip, the most specific wheel is preferred."""

    places = filter(None, (*release.wheels, release.sdist))
    released = min((place.uploaded.date() for place in places if place.uploaded), default=None)

    def file_at(place: _Place) -> PypiFile:
        url = place.url or Path(os.path.normpath(folder / (place.path or ""))).as_uri()
        digest = place.hashes.get("sha256")
        return PypiFile(release.name, release.version, url.partition("#")[0], digest, None, place.size, released)

    def specificity(file: PypiFile) -> tuple[bool, bool, bool]:
        tags = parse_wheel_filename(file.file_name)[3]
        return max((tag.platform != "any", tag.abi != "none", tag.abi != "abi3") for tag in tags)

    if release.wheels or not release.sdist:
        return max(map(file_at, release.wheels), key=specificity)
    return file_at(release.sdist)


def _with_hash(engine: Engine, file: PypiFile, plan: Plan) -> PypiFile:
    if file.sha256:
        return file
    with tempfile.TemporaryDirectory() as scratch:
        [path] = download(engine, [replace(file, md5=None)], Path(scratch), logins(plan.profile.pip))
        return replace(file, sha256=hash_of(path), md5=None)


def download(engine: Engine, files: Sequence[PypiFile], folder: Path, servers: Sequence[str]) -> list[Path]:
    """Each is checked against its hash, where it has one. `servers` are those from `logins`."""
    packages = [_as_package(file) for file in files]
    if packages:
        engine.fetch(packages, folder, servers)
    return [(folder / p.file_name).rename(folder / file.file_name) for p, file in zip(packages, files, strict=True)]


def _as_package(file: PypiFile) -> Package:
    base, _, name = file.url.rpartition("/")
    return Package(file.name, file.version, "", url=f"{base}/{quote(name, '%+')}", sha256=file.sha256, md5=file.md5)


def logins(pip: Sequence[Requirement]) -> list[str]:
    """The servers, with their passwords, that these lines or the user's variables name as indexes."""
    variables = [os.environ.get(f"{tool}_{name}", "") for tool in ("PIP", "UV") for name in _INDEX_VARIABLES]
    return re.findall(r"https?://[^/\s]+@[^/\s]+", " ".join([*(line.text for line in pip), *variables]))


def build_wheel(engine: Engine, python: Path, line: str, folder: Path) -> None:
    """With the environment's own Python, since a machine with no network cannot fetch build tools."""
    source = line.partition("  # ")[0].removeprefix("-e ")
    outcome = engine.attempt([python, "-s", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, "--", source])
    if outcome.code != 0:
        fix = "take that package from conda, or name a version that has a wheel."
        raise GpuenvError("pypi-failed", f"building a wheel of {source} failed", fix, outcome.tail)
