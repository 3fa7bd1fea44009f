"""What a lock holds, whichever tool wrote it, and the checks that make it safe to install."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from gpuenv.formats.lock_writing import CHECKS_FOLDER
from gpuenv.model.finding import Finding, InputError
from gpuenv.model.plan import Package, Plan
from gpuenv.model.pypi_file import PypiFile
from gpuenv.support.files import stays_inside
from gpuenv.support.secrets import without_secrets

MAX_MEGABYTES = 32
_WORD = r"[A-Za-z0-9_][A-Za-z0-9_.+!]*"
_ARCHIVE = re.compile(rf"([A-Za-z0-9_][A-Za-z0-9_.+-]*)-({_WORD})-({_WORD})\.(?:conda|tar\.bz2)")
_URL = re.compile(r"(?:https?|file|s3|gcs|oci)://[^\s\\]*/([^/\s\\]+)/([^/\s\\]+)")
# A package may lie in any folder, and `my-pkgs` is no platform.
_SUBDIR = re.compile(r"(linux|osx|win|freebsd|zos|emscripten|wasi)-(32|64|z|aarch64|(arm|ppc|s390|riscv|wasm)\w*)")
_PYPI_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Contents:
    """What a lock installs on one platform. `channels` keep any login that the file had; `packages` do not."""

    packages: tuple[Package, ...]
    pypi: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Lock:
    # By platform; under "noarch" where the file does not tell.
    contents: dict[str, Contents]
    # Only in a lock that gpuenv wrote.
    plan: Plan | None = None
    notes: tuple[Finding, ...] = field(default_factory=tuple)


def bad_lock(where: object, problem: str) -> InputError:
    return InputError("bad-lock", without_secrets(f"{where}: {problem}"), "export the lock again.")


def package_at(url: str, sha256: str | None, md5: str | None, where: object) -> Package:
    """The name, version and build become folder names, so they are taken only from a well-formed file name."""
    place = _URL.fullmatch(without_secrets(url)) if url.isprintable() else None
    if not place or not (parts := _ARCHIVE.fullmatch(unquote(place[2]))):
        raise bad_lock(where, f"{url!r} is not the URL of a conda package")
    name, version, build = parts.groups()
    subdir = place[1] if _SUBDIR.fullmatch(place[1]) else "noarch"
    hashes = checked_hash(sha256, 64, where), checked_hash(md5, 32, where)
    return Package(name.lower(), version, build, subdir, without_secrets(url), sha256=hashes[0], md5=hashes[1])


def checked_hash(digest: str | None, length: int, where: object) -> str | None:
    if digest and not re.fullmatch(f"[0-9a-fA-F]{{{length}}}", digest):
        raise bad_lock(where, f"{digest!r} is not a hash of {length} hexadecimal digits")
    return digest.lower() if digest else None


def require_distinct(packages: Sequence[Package], where: object) -> None:
    seen: set[str] = set()
    for package in packages:
        if package.name in seen:
            raise bad_lock(where, f"{package.name} is locked twice")
        seen.add(package.name)


def channels_with_logins(urls: Sequence[str]) -> list[str]:
    private = (url.partition("#")[0].partition("?") for url in urls if without_secrets(url) != url)
    return [place.rsplit("/", 2)[0] + mark + query for place, mark, query in private]


def checked_file(file: PypiFile, where: object) -> PypiFile:
    plain_name = stays_inside(file.file_name) and not re.search(r"[/\\]", file.file_name)
    if not (_PYPI_NAME.fullmatch(file.name) and re.fullmatch(r"\S+", file.url + file.version) and plain_name):
        raise bad_lock(where, f"{file.name!r} at {file.url!r} is not a PyPI package")
    if file.commit:
        return replace(file, sha256=None, md5=None)
    return replace(file, sha256=checked_hash(file.sha256, 64, where), md5=checked_hash(file.md5, 32, where))


def require_safe(plan: Plan, where: object) -> None:
    """Nothing in a lock may name a place outside the environment, or add a line to a file that gpuenv writes."""
    for path in _written_paths(plan):
        posix = f"{PurePosixPath(path.replace(chr(92), '/'))}/".lower()
        reserved = posix.startswith(("conda-meta/", "etc/gpuenv/")) and not posix.startswith(CHECKS_FOLDER)
        if not stays_inside(path) or reserved:
            raise bad_lock(where, f"a lock cannot write to {path!r}")
    requirements = [wheel.requirement for wheel in plan.setup.wheel_files]
    for line in (*plan.specs, *(pin.spec for pin in plan.pins), *plan.pypi, *requirements):
        if not line.isprintable():
            raise bad_lock(where, f"{line!r} is not one line of text")
        if file := PypiFile.parse(line):
            checked_file(file, where)
    for check in plan.profile.checks or ():
        if Path(check).name != check and not (check.startswith(CHECKS_FOLDER) and check in plan.setup.files):
            raise bad_lock(where, f"the check script {check!r} is not in the lock")


def _written_paths(plan: Plan) -> Iterator[str]:
    yield from (*plan.setup.files, *plan.profile.files)
    for wheel in plan.setup.wheel_files:
        yield from (*wheel.files, *wheel.files.values())
    yield from filter(None, (package.python_site_packages_path for package in plan.packages))
