"""CUDA libraries that load in place of the ones that a framework came with, through something in the environment."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Iterator
from pathlib import Path

from gpuenv.audit.findings import some
from gpuenv.formats.inventory import Installed
from gpuenv.repair.cuda_files import libraries_in
from gpuenv.repair.fault import Certainty, Fault, Remedy
from gpuenv.repair.subject import Subject, few
from gpuenv.support.files import real_path
from gpuenv.support.wording import listed

_DRIVER = "libcuda.so.1"
_DRIVER_FAULTS = ("no-driver", "no-device-visible", "driver-too-old", "driver-not-ready", "driver-library-mismatch")
_ACTIVATION = ("etc/conda/activate.d/*.sh", "etc/conda/env_vars.d/*.json", "conda-meta/state", "bin/activate")
_ASSIGNMENT = re.compile(r"""^([^#\n]*\bLD_LIBRARY_PATH(?:=|"\s*:\s*))("[^"\n]*"|[^\s;]*)""", re.MULTILINE)
_FOLDER = re.compile(r"""(?:\$\{?(?:CONDA_PREFIX|VIRTUAL_ENV|HOME)\}?|~)?/[^:"'\s$}]*""")
_OWN_ROOT = re.compile(r"\$\{?(CONDA_PREFIX|VIRTUAL_ENV)\}?")


class Wanted:
    """The CUDA libraries that the GPU packages depend on."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        users = [each for members in subject.frameworks.values() for each in members]
        self.users = tuple(users or (each for each in subject.gpu_packages if not subject.needed_by(each)))
        self.packages = subject.with_needs(each for each in self.users if each not in subject.cuda_wheels)
        self.paths: dict[str, list[Path]] = {}
        for path in subject.libraries:
            if self.packages.intersection(self.owners(path)):
                self.paths.setdefault(path.name, []).append(path)

    def owners(self, path: Path) -> list[Installed]:
        """Of a link, or else of the file that it leads to."""
        prefix = self.subject.prefix
        inside = (
            each.relative_to(prefix).as_posix() for each in (path, real_path(path)) if each.is_relative_to(prefix)
        )
        return next(filter(None, map(self.subject.owners.get, inside)), [])

    def displaced_by(self, other: Path) -> str | None:
        """What the file would load in place of, unless it is the same."""
        if other.name == _DRIVER:
            is_stand_in = "stubs" in real_path(other).parts or real_path(other).parent == self.subject.prefix / "lib"
            return "the driver's own" if is_stand_in else None
        own = [path for path in self.paths.get(other.name, ()) if path.exists()]
        if not own or not other.is_file() or any(filecmp.cmp(other, path) for path in own):
            return None
        return own[0].relative_to(self.subject.prefix).as_posix()


def shadowed_libraries(subject: Subject) -> Iterator[Fault]:
    wanted = Wanted(subject)
    if wanted.users:
        yield from _strays(subject, wanted)
        yield from _unused_wheels(subject, wanted)
        for pattern in _ACTIVATION:
            for script in sorted(subject.prefix.glob(pattern)):
                yield from _through_activation(subject, wanted, script)


def _fault(message: str, wanted: Wanted, remedy: Remedy, pairs: dict[str, str], certainty: Certainty) -> Fault:
    evidence = some([f"{path} can load in place of {own}" for path, own in pairs.items()])
    looks_like = _DRIVER_FAULTS if any(path.endswith(_DRIVER) for path in pairs) else ()
    return Fault("library-shadowed", message, wanted.users, [remedy], evidence, certainty, looks_like=looks_like)


def _strays(subject: Subject, wanted: Wanted) -> Iterator[Fault]:
    strays = (path for path in subject.libraries if not wanted.owners(path) or _is_link_to_stub(subject, path))
    pairs = {path.relative_to(subject.prefix).as_posix(): own for path in strays if (own := wanted.displaced_by(path))}
    if pairs:
        names = few(map(os.path.basename, pairs))
        remedy = Remedy(f"sets {names} aside", edits=tuple((path, None) for path in pairs))
        yield _fault(
            f"the environment has a {names} that no package installed", wanted, remedy, pairs, Certainty.LIKELY
        )


def _is_link_to_stub(subject: Subject, path: Path) -> bool:
    return "stubs" in real_path(path).parts and path.relative_to(subject.prefix).as_posix() not in subject.owners


def _unused_wheels(subject: Subject, wanted: Wanted) -> Iterator[Fault]:
    """Frameworks look in NVIDIA's wheels first, wherever they themselves came from."""
    pairs: dict[str, str] = {}
    wheels: dict[Installed, None] = {}
    for path in subject.libraries:
        for wheel in (each for each in wanted.owners(path) if each in subject.unused_cuda):
            if own := wanted.displaced_by(path):
                pairs[path.relative_to(subject.prefix).as_posix()], wheels[wheel] = own, None
    if pairs:
        users = (each for each in subject.unused_cuda if not subject.with_needs([each]).isdisjoint(wheels))
        remedy = Remedy(f"removes {few(gone := tuple(users))}", remove=gone)
        message = f"no package asks for {few(wheels)}, which hides the CUDA that {wanted.users[0]} came with"
        yield _fault(message, wanted, remedy, pairs, Certainty.LIKELY)


def _through_activation(subject: Subject, wanted: Wanted, script: Path) -> Iterator[Fault]:
    path = script.relative_to(subject.prefix).as_posix()
    if path in subject.owners or "gpuenv" in script.name or not script.is_file():
        return
    text, pairs, folders = script.read_bytes().decode("utf-8", "surrogateescape"), dict[str, str](), []
    for folder in (folder for _, value in _ASSIGNMENT.findall(text) for folder in _FOLDER.findall(value)):
        place = Path(os.path.expanduser(os.path.expandvars(_OWN_ROOT.sub(lambda _: str(subject.prefix), folder))))
        if found := {str(other): own for other in libraries_in([place]) if (own := wanted.displaced_by(other))}:
            pairs |= found
            folders.append(folder)
    if folders:
        edited = _ASSIGNMENT.sub(lambda line: line[1] + without_folders(line[2], folders), text)
        remedy = Remedy("takes that off", edits=((path, edited),))
        yield _fault(f"{path} puts {listed(folders)} on LD_LIBRARY_PATH", wanted, remedy, pairs, Certainty.FORESEEN)


def without_folders(value: str, folders: list[str]) -> str:
    """No empty entry is left, since that would mean the current folder."""
    for folder in map(re.escape, folders):
        whole = rf"""(?<![\w/.-]){folder}(?![^:"'\s$}}])"""
        value = re.sub(rf"{whole}:|:{whole}|{whole}", "", value)
    return re.sub(r'^("?\$\{LD_LIBRARY_PATH:\+):', r"\1", value)
