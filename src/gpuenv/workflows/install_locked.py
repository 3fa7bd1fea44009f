"""Installing exactly what a lock names, from its channels or from a bundle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpuenv.engine.cached_hashes import cached_sha256, remember_hash, with_index, with_remembered_hash
from gpuenv.engine.package_cache import extracted_folder, is_intact, using_cache
from gpuenv.environment.installation import Installation
from gpuenv.environment.record import Record, write_record
from gpuenv.environment.workspace import remove_tree
from gpuenv.formats.bundle import CONDA, PARTS, PYPI, Bundle
from gpuenv.formats.lock import require_safe
from gpuenv.formats.lock_writing import CHECKS_FOLDER, FILE_NAME, lock_text
from gpuenv.model.environment import Environment
from gpuenv.model.plan import Package, Plan
from gpuenv.model.pypi_file import WHOLE_SET, PypiFile, by_version
from gpuenv.planning.locked import fitted
from gpuenv.support.files import cache_folder, hash_of, write_whole
from gpuenv.workflows.locked import Locked
from gpuenv.workflows.staging import stage_audited


def install_locked(locked: Locked, digest: str, installation: Installation) -> Plan:
    downloads, prefix = _downloads(installation), installation.workspace.prefix
    plan = cached(installation, locked.plan, locked.bundle, downloads)
    # Other tools' locks say too little to judge them in full before their packages are here.
    fitted(plan, locked.machines)
    require_safe(plan, "the lock")
    plan = stage_audited(installation, _with_scripts_in(prefix, plan), None)
    installation = replace(installation, wheelhouse=downloads if locked.bundle else None)
    installed = installation.finish(_for_installer(plan, locked.bundle), digest, "create")
    # What is remembered names the published files, not the way that they came here.
    environment = Environment(prefix, plan := replace(plan, warnings=installed.warnings))
    write_record(prefix, Record(digest, plan))
    write_whole(environment.state_folder / FILE_NAME, lock_text(plan))
    return plan


def install_planned(plan: Plan, digest: str, installation: Installation) -> Plan:
    """For a plan that the caller holds, from a profile or from a lock."""
    plan = _with_scripts_in(installation.workspace.prefix, cached(installation, plan, None, _downloads(installation)))
    return installation.finish(stage_audited(installation, plan, None), digest, "create")


def _downloads(installation: Installation) -> Path:
    """In the workspace, so that it is removed however the command ends."""
    (folder := installation.workspace.folder / "downloads").mkdir(parents=True)
    return folder


def _with_scripts_in(prefix: Path, plan: Plan) -> Plan:
    checks = plan.profile.checks and tuple(
        str(prefix / check) if check.startswith(CHECKS_FOLDER) else check for check in plan.profile.checks
    )
    return replace(plan, profile=replace(plan.profile, checks=checks))


def cached(installation: Installation, plan: Plan, bundle: Bundle | None, downloads: Path) -> Plan:
    """Put into the cache whatever the installer could not fetch and verify itself, and complete the records."""
    packages = [with_remembered_hash(package) for package in plan.packages]
    if bundle:
        installation.engine.progress.step(f"Checking {bundle.path}")
        local = _from_bundle(bundle, plan, downloads)
    else:
        local = [p for p in packages if not p.sha256 or cached_sha256(p) not in (None, p.sha256)]
        if local:
            installation.engine.progress.step(f"Downloading {len(local)} packages to verify them")
            installation.engine.fetch(local, downloads, plan.channels)
    hashed = {p.name: p if p.sha256 else remember_hash(p, hash_of(downloads / p.file_name)) for p in local}
    packages = [hashed.get(package.name, package) for package in packages]
    if hashed or any(package.size is None and not _is_cached(package) for package in packages):
        _fill_cache(installation, [_at(p, downloads / p.file_name) if p.name in hashed else p for p in packages], plan)
    for package in local:
        (downloads / package.file_name).unlink()
    return replace(plan, packages=tuple(with_index(p) if p.size is None else p for p in packages))


def _fill_cache(installation: Installation, packages: Sequence[Package], plan: Plan) -> None:
    """py-rattler fills its cache only by installing. The trial is dropped, since its records name the wrong URLs."""
    engine, trial = installation.engine, installation.workspace.staging
    engine.progress.step("Unpacking into the cache")
    with using_cache(cache_folder()):
        engine.link(packages, plan.platform, trial, installation.workspace.prefix, plan.channels)
    remove_tree(trial)


def _at(package: Package, archive: Path) -> Package:
    return replace(package, url=f"{archive.parent.as_uri()}/{archive.name.replace('%', '%25')}")


def _is_cached(package: Package) -> bool:
    return cached_sha256(package) == package.sha256 and is_intact(extracted_folder(cache_folder(), package))


def _from_bundle(bundle: Bundle, plan: Plan, downloads: Path) -> Sequence[Package]:
    """Every file is checked; those that the cache lacks are written out."""
    for package in plan.packages:
        bundle.require(f"{CONDA}/{package.file_name}", package.sha256 or "")
    for folder, lines in ((PYPI, plan.pypi), (PARTS, [wheel.requirement for wheel in plan.setup.wheel_files])):
        for file in filter(None, map(PypiFile.parse, lines)):
            if file.is_wheel:
                bundle.require(f"{folder}/{file.file_name}", file.sha256)
    wanted = [package for package in plan.packages if not _is_cached(package)]
    places: dict[str, Path | None] = dict.fromkeys(bundle.hashes)
    places.update({f"{CONDA}/{package.file_name}": downloads / package.file_name for package in wanted})
    places.update({f"{part}/{name}": downloads / name for part in (PYPI, PARTS) for name in bundle.names_in(part)})
    bundle.extract(places)
    return wanted


def _for_installer(plan: Plan, bundle: Bundle | None) -> Plan:
    """A bundle's wheels are asked for by version, so that they are found in the wheelhouse."""
    lines, wheels = plan.pypi, plan.setup.wheel_files
    if bundle:
        lines = tuple("==".join(name.split("-")[:2]) for name in bundle.names_in(PYPI))
        wheels = tuple(replace(wheel, requirement=by_version(wheel.requirement)) for wheel in wheels)
    return replace(plan, pypi=(WHOLE_SET, *lines) if lines else (), setup=replace(plan.setup, wheel_files=wheels))
