"""Adding and removing PyPI distributions through the journal."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gpuenv.engine.engine import Engine
from gpuenv.engine.pypi import Site, install_requirements
from gpuenv.environment.journal import Journal
from gpuenv.environment.ownership import distribution_paths, replaceable_in
from gpuenv.environment.source_builds import build_key, build_launcher
from gpuenv.environment.tree import Tree, is_copy
from gpuenv.formats.inventory import Distribution, Installed, Inventory, read_inventory
from gpuenv.model.environment import Environment
from gpuenv.model.plan import Plan
from gpuenv.model.version import Version
from gpuenv.support.process import Outcome

_STUB_MARK = "gpuenv-stub"
_DEVELOP_FILES = ("*.egg-link", "easy-install.pth")


def remove_distributions(journal: Journal, inventory: Inventory, names: Collection[str]) -> None:
    """A file that a package which stays also holds is left to it."""
    if paths := [path for each in inventory.wheels if each.name in names for path in distribution_paths(each)]:
        staying: list[Installed] = [*inventory.conda, *(each for each in inventory.wheels if each.name not in names)]
        shared = {path for each in staying for path in each.paths}
        journal.remove(path for path in paths if path not in shared)


def install_lines(
    journal: Journal,
    engine: Engine,
    plan: Plan,
    wheelhouse: Path | None = None,
    upgrade: Sequence[str] = (),
    again: bool = False,
) -> None:
    """Install `plan.pypi`. With `again`, also what is there already."""
    install_requirements(engine, site_of(journal, plan), plan, wheelhouse, upgrade, again)


def site_of(journal: Journal, plan: Plan) -> Site:
    inventory = read_inventory(journal.prefix)
    return Site(
        Environment(journal.prefix).python,
        Version(python.version) if (python := plan.package("python")) else inventory.python or Version("0"),
        {each.name: each.version for each in inventory.distributions if each.conda_owner},
        build_launcher(journal.prefix, plan),
        lambda install: _through_staging(journal, plan, install),
        lambda: _in_place(journal),
        build_key(plan),
    )


@contextlib.contextmanager
def _in_place(journal: Journal) -> Iterator[None]:
    """pip cannot be kept from removing what it replaces, so every distribution's files are saved first."""

    def files() -> Iterator[str]:
        inventory = read_inventory(journal.prefix)
        return (path for each in inventory.distributions for path in distribution_paths(each))

    folders = ("lib/python*/site-packages", "Lib/site-packages")
    with (
        journal.watching([f"{folder}/{name}" for folder in folders for name in _DEVELOP_FILES], rewrites=True),
        journal.watching(listing=files),
    ):
        yield


def _through_staging(journal: Journal, plan: Plan, install: Callable[[Path, Path], Outcome]) -> Outcome:
    """A build without isolation sees only the prefix, so it gets another try once what it needs has moved in."""
    outcome, has_moved = _stage_and_move(journal, plan, install)
    return _stage_and_move(journal, plan, install)[0] if outcome.code != 0 and has_moved else outcome


def _stage_and_move(journal: Journal, plan: Plan, install: Callable[[Path, Path], Outcome]) -> tuple[Outcome, bool]:
    inventory, staging = read_inventory(journal.prefix), journal.scratch()
    found = inventory.site_packages.relative_to(journal.prefix).as_posix() if inventory.site_packages else ""
    stubs = Stubs(inventory, staging, plan.site_packages or found)
    stubs.write()
    outcome = install(staging, staging / stubs.site_packages)
    leaving = stubs.clear()
    has_moved = bool(leaving or Tree(staging).files_among(Tree(staging).walk()))
    if has_moved:
        journal.exchange(leaving, staging, replaceable_in(inventory, staging))
    return outcome, has_moved


@dataclass(frozen=True)
class Stubs:
    """The installed distributions' metadata alone, in a staging folder.

    uv takes them for installed. It writes only what is missing, and uninstalls the stubs of what it replaces.
    """

    inventory: Inventory
    staging: Path
    site_packages: str

    def write(self) -> None:
        (self.staging / self.site_packages).mkdir(parents=True, exist_ok=True)
        for distribution, stub in self._folders():
            stub.mkdir()
            names = [file.name for file in distribution.folder.iterdir() if file.is_file() and file.name != "RECORD"]
            for name in names:
                shutil.copyfile(distribution.folder / name, stub / name)
            (stub / _STUB_MARK).touch()
            rows = (f'"{stub.name}/{name}",,\n' for name in (*names, _STUB_MARK, "RECORD"))
            (stub / "RECORD").write_text("".join(rows), "utf-8", "surrogateescape")
        for path in self._loose_files():
            shutil.copyfile(self.inventory.prefix / path, self.staging / path)

    def clear(self) -> list[str]:
        """Returns the files of what uv replaced or removed."""
        leaving = []
        for distribution, stub in self._folders():
            if (stub / _STUB_MARK).exists():
                shutil.rmtree(stub)
            else:
                leaving += distribution_paths(distribution)
        for path in self._loose_files():
            if is_copy(self.inventory.prefix / path, self.staging / path):
                (self.staging / path).unlink()
            else:
                leaving.append(path)
        Tree(self.staging).delete([".lock", f"{self.site_packages}/.lock"])
        return leaving

    def _folders(self) -> Iterator[tuple[Distribution, Path]]:
        folders = (each for each in self.inventory.distributions if each.folder.is_dir())
        return ((each, self.staging / self.site_packages / each.folder.name) for each in folders)

    def _loose_files(self) -> list[str]:
        """Those by which distutils and `setup.py develop` record an installation."""
        folder, patterns = self.inventory.prefix / self.site_packages, ("*.egg-info", *_DEVELOP_FILES)
        return [f"{self.site_packages}/{f.name}" for pattern in patterns for f in folder.glob(pattern) if f.is_file()]
