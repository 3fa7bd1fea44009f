"""Building: find the recipes, build those that changed in order, and only then touch the channel."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from gpuenv.channel.conda_build import OLDEST, CondaBuild, users_conda_build
from gpuenv.channel.ledger import already_built, packages_in, publish
from gpuenv.channel.recipe import Recipe, in_build_order
from gpuenv.machine.target import host_platform, is_this_machine
from gpuenv.model.finding import Finding, InputError
from gpuenv.model.machine import Target
from gpuenv.support.files import cache_folder, real_path, write_whole
from gpuenv.support.progress import SILENT, Progress
from gpuenv.workflows.build_sources import BuildOrder, Sources
from gpuenv.workflows.request import Request


@dataclass(frozen=True)
class Result:
    name: str
    # "built", "already built", "skipped" (by the recipe, on this platform) or, in a dry run, "to build".
    status: str
    platform: str
    # As SUBDIR/FILE.
    files: tuple[str, ...]
    # Packages for another platform cannot be tested.
    testable: bool


@dataclass(frozen=True)
class Built:
    channel: Path
    recipes: tuple[Result, ...]
    warnings: tuple[Finding, ...]


def build(request: BuildOrder, channel: Path, progress: Progress = SILENT, dry_run: bool = False) -> Built:
    channel = real_path(channel)
    _require_writable(channel)
    # It outlives a failure, so that the recipes that did build are not built again.
    work = cache_folder() / "builds" / hashlib.sha256(os.fsencode(channel)).hexdigest()[:12]
    work.mkdir(parents=True, exist_ok=True)
    with _lock(work, progress), TemporaryDirectory(dir=work) as scratch:
        sources = Sources(request, Path(scratch), channel)
        recipes = in_build_order(sources.recipes())
        there = {recipe.fingerprint: already_built(channel, recipe) for recipe in recipes}
        pending = [recipe for recipe in recipes if request.force or not there[recipe.fingerprint]]
        for unmet in _lacking_archives(pending, request, channel):
            if not dry_run:
                raise unmet
            sources.warnings.append(unmet.finding)
        if not dry_run:
            outputs = _build_each(pending, request, channel, work, progress) if pending else []
            publish(channel, outputs)
            there |= {recipe.fingerprint: packages_in(folder) for recipe, folder in outputs}
            shutil.rmtree(work / "done", ignore_errors=True)
    results = (_result(recipe, there[recipe.fingerprint], recipe in pending, dry_run) for recipe in recipes)
    return Built(channel, tuple(results), tuple(dict.fromkeys(sources.warnings)))


def _result(recipe: Recipe, files: tuple[str, ...], pending: bool, dry_run: bool) -> Result:
    status = "already built" if not pending else "to build" if dry_run else "built" if files else "skipped"
    return Result(recipe.name, status, recipe.platform, files, recipe.platform == host_platform())


def _require_writable(channel: Path) -> None:
    nearest = next(path for path in (channel, *channel.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError("usage", f"{nearest} is not a folder that can be written", "choose another --output.")


def _lock(work: Path, progress: Progress) -> AbstractContextManager[object]:
    lock = FileLock(work / "lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        progress.step("Waiting for another build into this channel")
        return lock.acquire()


def _build_each(
    recipes: Sequence[Recipe], request: BuildOrder, channel: Path, work: Path, progress: Progress
) -> list[tuple[Recipe, Path]]:
    builder = _conda_build(request, progress)
    local = [channel] if (channel / "noarch" / "repodata.json").exists() else []
    outputs = []
    for recipe in recipes:
        done, output = work / "done" / recipe.fingerprint, work / "output"
        if request.force or not done.exists():
            log = work / f"{recipe.name}.log"
            progress.step(f"Building {recipe.name} for {recipe.platform} (log: {log})")
            for folder in (done, output):
                shutil.rmtree(folder, ignore_errors=True)
            done.parent.mkdir(exist_ok=True)
            output.mkdir()
            builder.run(recipe, local, output, log)
            output.rename(done)
        outputs.append((recipe, done))
        local = [done, *local] if packages_in(done) else local
    return outputs


def _lacking_archives(recipes: Sequence[Recipe], request: BuildOrder, channel: Path) -> Iterator[InputError]:
    """Says in a second what conda-build would say after a large download."""
    for recipe in recipes:
        for name in recipe.needs_archives:
            made = any(name in other.makes for other in recipes) or any(channel.glob(f"*/{name}-*-archive_*"))
            if not made and not request.channels.channels:
                message = f"{recipe.name} needs the package that is made from NVIDIA's {name} archive"
                yield InputError("bad-recipe", message, f"add `{name} --archive FILE` to the command.")


def _conda_build(request: BuildOrder, progress: Progress) -> CondaBuild:
    variables = {"CONDA_OFFLINE": "1"} if request.channels.offline else {}
    if not is_this_machine(request.target):
        # A GPU here may not be one that the packages are for.
        variables["CUDA_VISIBLE_DEVICES"] = ""
    return CondaBuild(users_conda_build() or _own_conda_build(request, progress), host_platform(), variables)


def _own_conda_build(request: BuildOrder, progress: Progress) -> Path:
    from gpuenv.workflows.create import Destination, create

    prefix = cache_folder() / "tools" / "conda-build"
    program = prefix / ("Scripts/conda-build.exe" if os.name == "nt" else "bin/conda-build")
    if not program.exists():
        progress.step(f"Installing conda-build into {prefix}")
        source = prefix.with_suffix(".yml")
        write_whole(source, json.dumps({"dependencies": [f"conda-build>={OLDEST}"]}))
        wanted = Request(source, target=Target(platform=host_platform()), channels=request.channels)
        create(wanted, Destination(prefix=prefix, force=True), progress)
    return program
