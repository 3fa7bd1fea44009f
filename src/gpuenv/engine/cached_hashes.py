"""Completing the records of other tools' locks from the package cache."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from gpuenv.engine.package_cache import extracted_folder, packages_folder
from gpuenv.model.finding import GpuenvError
from gpuenv.model.plan import Package
from gpuenv.support.files import cache_folder, write_whole
from gpuenv.support.values import from_data, to_data

_FROM_INDEX = ("build_number", "depends", "constrains", "noarch", "python_site_packages_path", "license")


def _memo(package: Package) -> Path:
    key = hashlib.sha256(f"{package.url}#{package.md5}".encode()).hexdigest()
    return packages_folder(cache_folder()) / f"{key}.sha256"


def with_remembered_hash(package: Package) -> Package:
    """For one that is locked by its MD5 or URL alone, and that was downloaded and checked before."""
    if package.sha256 or package.url.startswith("file:") or not _memo(package).is_file():
        return package
    return replace(package, sha256=_memo(package).read_text("ascii"))


def remember_hash(package: Package, sha256: str) -> Package:
    write_whole(_memo(package), sha256)
    return replace(package, sha256=sha256)


def with_index(package: Package) -> Package:
    """Other tools' locks hold only part of a record; the cached package has the rest."""
    path = extracted_folder(cache_folder(), package) / "info" / "index.json"
    index = json.loads(path.read_bytes())
    if (index.get("name", "").lower(), index.get("version")) != (package.name, package.version):
        message = f"{package.file_name} holds {index.get('name')} {index.get('version')}"
        raise GpuenvError("bad-package", message, "give the file its original name.")
    if not isinstance(index.get("noarch") or "", str):
        index["noarch"] = "generic"
    rest = {name: index[name] for name in _FROM_INDEX if index.get(name) and not getattr(package, name)}
    return from_data({**to_data(package), **rest}, Package, path)
