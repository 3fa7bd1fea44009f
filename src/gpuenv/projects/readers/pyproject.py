"""pyproject.toml: PEP 621's table, dependency groups, and the tables of uv and Poetry."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.utils import canonicalize_name

from gpuenv.model.profile import Requirement
from gpuenv.projects.declared import Declared, Needs
from gpuenv.projects.hardware import Hardware
from gpuenv.projects.readers.uv_tables import apply_uv_tables
from gpuenv.projects.toml import Table, Toml, read_toml
from gpuenv.support.wording import did_you_mean

_KEYS = (
    *("name", "version", "description", "readme", "requires-python", "license", "license-files", "authors"),
    *("maintainers", "keywords", "classifiers", "urls", "scripts", "gui-scripts", "entry-points", "dynamic"),
    *("dependencies", "optional-dependencies", "import-names", "import-namespaces"),
)
_DECIDING_KEYS = ("dependencies", "optional-dependencies", "requires-python")


class _Project(Table):
    name: str | None = None
    requires_python: str | None = None
    dependencies: tuple[str, ...] = ()
    optional_dependencies: dict[str, list[str]] | None = None
    dynamic: tuple[str, ...] = ()


class _Files(Table):
    file: str | list[str] | None = None
    files: tuple[str, ...] = ()

    def lines(self, toml: Toml) -> list[Requirement]:
        named = [self.file] if isinstance(self.file, str) else self.file or self.files
        return [Requirement(f"-r {name}", toml.origin(name)) for name in named]


def read_pyproject(path: Path, hardware: Hardware) -> Declared:
    toml = read_toml(path)
    _refuse_misspelt_keys(toml)
    project = toml.at("project", _Project)
    declared = Declared([path], project.name, needs=Needs(toml.entries(project.dependencies, "dependencies")))
    if project.requires_python:
        declared.python = Requirement(project.requires_python, toml.origin("requires-python"))
    for name, texts in (project.optional_dependencies or {}).items():
        declared.extras[canonicalize_name(name)] = Needs(toml.entries(texts, name))
    declared.groups = _groups(toml)
    declared.is_package = _is_package(toml, project.name)
    _add_dynamic(declared, toml, project)
    if toml.at("tool.poetry", dict[str, Any]):
        from gpuenv.projects.readers.poetry import apply_poetry_tables

        apply_poetry_tables(declared, toml)
    apply_uv_tables(declared, toml, hardware)
    return declared


def _refuse_misspelt_keys(toml: Toml) -> None:
    """Passing over `dependancies` would make an empty environment."""
    for key in toml.at("project", dict[str, Any]):
        if key not in _KEYS and (guess := did_you_mean(key.lower(), _DECIDING_KEYS)):
            raise toml.error(f"[project] has no key `{key}`: {guess.strip()}")


def _groups(toml: Toml) -> dict[str, Needs]:
    groups = toml.at("dependency-groups", dict[str, list[str | dict[str, str]]])
    try:
        return {
            canonicalize_name(name): Needs(toml.entries(resolve_dependency_groups(groups, name), name))
            for name in groups
        }
    except Exception as error:  # a group of exceptions, which Python 3.10 cannot name
        raise toml.error(f"[dependency-groups]: {getattr(error, 'exceptions', [error])[0]}") from None


def _is_package(toml: Toml, name: str | None) -> bool:
    """Without a build system, the table may only list an application's dependencies."""
    if not name:
        return False
    folder, module = toml.path.parent, name.replace("-", "_")
    has_code = (folder / module).is_dir() or (folder / "src" / module).is_dir()
    tools = toml.at("tool", dict[str, Any])
    return "build-system" in toml.data or "setuptools" in tools or (has_code and "uv" not in tools)


def _add_dynamic(declared: Declared, toml: Toml, project: _Project) -> None:
    """Build backends can take the lists from requirements files."""
    hatch = "tool.hatch.metadata.hooks.requirements_txt"
    if "dependencies" in project.dynamic:
        for table in ("tool.setuptools.dynamic.dependencies", hatch):
            declared.needs.pip += toml.at(table, _Files).lines(toml)
        declared.computed_at = None if declared.needs.pip else toml.origin("dynamic")
    for name, files in toml.at("tool.setuptools.dynamic.optional-dependencies", dict[str, _Files]).items():
        declared.extras[canonicalize_name(name)] = Needs(files.lines(toml))
    for name, listed in toml.at(f"{hatch}.optional-dependencies", dict[str, tuple[str, ...]]).items():
        declared.extras[canonicalize_name(name)] = Needs(_Files(files=listed).lines(toml))
