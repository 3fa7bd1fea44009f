"""Getting what a lock names into the package cache, from its channels or from a bundle."""

from __future__ import annotations

import shutil
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from gpuenv.engine.cached_hashes import remember_hash, with_index, with_remembered_hash
from gpuenv.engine.engine import Engine
from gpuenv.engine.package_cache import extracted_folder, is_intact, not_cached
from gpuenv.environment.installation import Wheelhouse
from gpuenv.formats.bundle import CONDA, PARTS, PYPI, Bundle
from gpuenv.model.plan import Package, Plan
from gpuenv.model.pypi_file import PypiFile
from gpuenv.support.files import cache_folder, hash_of


def cached(engine: Engine, plan: Plan, bundle: Bundle | None, downloads: Path) -> Plan:
    """Put into the cache whatever the installer could not fetch and verify itself, and complete the records."""
    remembered = [with_remembered_hash(package) for package in plan.packages]
    held = engine.in_cache(remembered)
    packages = [known if known in held else given for given, known in zip(plan.packages, remembered, strict=True)]
    if bundle:
        engine.progress.step(f"Checking {bundle.path}")
        local = _from_bundle(bundle, plan, held, downloads)
    else:
        # A lock's wrong hash must not cost the cache its package of that name.
        settled = {*held, *not_cached(packages)}
        local = [package for package in packages if not package.sha256 or package not in settled]
        if local:
            engine.progress.step(f"Downloading {len(local)} packages to verify them")
            engine.fetch(local, downloads, plan.channels)
    hashed = {p.name: p if p.sha256 else remember_hash(p, hash_of(downloads / p.file_name)) for p in local}
    packages = [hashed.get(package.name, package) for package in packages]
    if hashed or any(package.size is None and not _is_usable(package, held) for package in packages):
        sources = [_at(p, downloads / p.file_name) if p.name in hashed else p for p in packages]
        _fill_cache(engine, downloads / "trial", sources, plan)
    for package in local:
        (downloads / package.file_name).unlink()
    return replace(plan, packages=tuple(with_index(p) if p.size is None else p for p in packages))


def _fill_cache(engine: Engine, trial: Path, packages: Sequence[Package], plan: Plan) -> None:
    """py-rattler fills its cache only by installing. The trial is dropped, since its records name the wrong URLs."""
    engine.progress.step("Unpacking into the cache")
    engine.link(packages, plan.platform, trial, Path(trial.anchor, "trial"), plan.channels)
    shutil.rmtree(trial)


def _at(package: Package, archive: Path) -> Package:
    return replace(package, url=f"{archive.parent.as_uri()}/{archive.name.replace('%', '%25')}")


def _is_usable(package: Package, held: Collection[Package]) -> bool:
    return package in held and is_intact(extracted_folder(cache_folder(), package))


def _from_bundle(bundle: Bundle, plan: Plan, held: Collection[Package], downloads: Path) -> Sequence[Package]:
    """Every file is checked; those that the cache lacks are written out."""
    for package in plan.packages:
        bundle.require(f"{CONDA}/{package.file_name}", package.sha256 or "")
    for folder, lines in ((PYPI, plan.pypi), (PARTS, [wheel.requirement for wheel in plan.setup.wheel_files])):
        for file in filter(None, map(PypiFile.parse, lines)):
            if file.is_wheel:
                bundle.require(f"{folder}/{file.file_name}", file.sha256)
    wanted = [package for package in plan.packages if not _is_usable(package, held)]
    places: dict[str, Path | None] = dict.fromkeys(bundle.hashes)
    places.update({f"{CONDA}/{package.file_name}": downloads / package.file_name for package in wanted})
    places.update({f"{part}/{name}": downloads / name for part in (PYPI, PARTS) for name in bundle.names_in(part)})
    bundle.extract(places)
    return wanted


def wheelhouse_of(bundle: Bundle, downloads: Path) -> Wheelhouse:
    """Its wheels are asked for by version, so that they are found there."""
    return Wheelhouse(downloads, tuple("==".join(name.split("-")[:2]) for name in bundle.names_in(PYPI)))
