"""What a project's code imports from outside itself, and which of that it cannot do without."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gpuenv.model.finding import InputError
from gpuenv.projects.hardware import OTHER_HARDWARE, names
from gpuenv.projects.hints import SIDE_WORK
from gpuenv.projects.python_source import parse_python
from gpuenv.projects.walking import files_under

MAX_FILES = 3000
_ASIDE = (
    rf"{SIDE_WORK}|{OTHER_HARDWARE}|examples?|demos?|samples?|tutorials?|notebooks?|bench\w*|third.?party|3rdparty"
    r"|external|submodules|vendor\w*|contrib|deprecated|legacy|experimental|conftest|noxfile|hubconf|windows"
)
_BESIDE_A_PACKAGE = ("scripts", "tools")


@dataclass(frozen=True)
class Import:
    module: str
    # The first place that needs it, or else the first that names it.
    origin: str
    # False where it is under `try` or `if`, in a function, or in code that the project can run without.
    is_needed: bool
    # Whether the project has a file of that name, which its code may put on the path.
    may_be_own: bool = False

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]


@dataclass(frozen=True)
class _Statement:
    module: str
    # What `from module import ...` names.
    members: tuple[str, ...]
    level: int
    line: int
    is_plain: bool


def imports_of(folder: Path, is_package: bool, is_extra: Callable[[str], bool]) -> list[Import]:
    """`is_extra` tells a module that only an extra brings. A file that imports one is itself optional."""
    code = _Code(folder)
    aside = {
        path
        for path, outside in code.outside.items()
        if _is_aside(path.relative_to(folder), is_package) or any(s.is_plain and is_extra(s.module) for s in outside)
    }
    needed = code.needed(aside)
    found: dict[str, Import] = {}
    for path, statements in code.outside.items():
        for statement in statements:
            module, is_needed = statement.module, statement.is_plain and path in needed
            if module not in found or (is_needed and not found[module].is_needed):
                origin = f"{path.relative_to(folder).as_posix()}:{statement.line}"
                found[module] = Import(module, origin, is_needed, module.partition(".")[0] in code.names)
    return list(found.values())


def _is_aside(path: Path, is_package: bool) -> bool:
    is_tool = path.name == "setup.py" or (is_package and path.parts[0] in _BESIDE_A_PACKAGE)
    return is_tool or any(names(_ASIDE, part) for part in path.parts)


class _Code:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = dict.fromkeys(islice(files_under(folder, ".py"), MAX_FILES))
        self.folders = {parent for path in self.files for parent in path.parents if folder in parent.parents}
        self.names = {path.stem for path in self.files} | {path.name for path in self.folders}
        self.outside: dict[Path, list[_Statement]] = {path: [] for path in self.files}
        # The project's files that each file imports, and whether it does so unconditionally.
        self.inside: dict[Path, list[tuple[Path, bool]]] = {path: [] for path in self.files}
        for path in self.files:
            for statement in _statements_of(path):
                if (own := self._own_files(path, statement)) is None:
                    self.outside[path].append(statement)
                else:
                    self.inside[path] += [(other, statement.is_plain) for other in own if other != path]

    def needed(self, aside: set[Path]) -> set[Path]:
        """All but the files that lie aside, and those that the rest reaches only under a guard."""
        guarded = self._reached(p for path in self.files.keys() - aside for p, plain in self.inside[path] if not plain)
        return self._reached(self.files.keys() - aside - guarded)

    def _reached(self, starts: Iterable[Path]) -> set[Path]:
        reached, queue = set(), list(starts)
        while queue:
            if (path := queue.pop()) not in reached:
                reached.add(path)
                queue += [other for other, is_plain in self.inside[path] if is_plain]
        return reached

    def _own_files(self, path: Path, statement: _Statement) -> list[Path] | None:
        """The files that it loads; None where it imports from outside the project."""
        parts = statement.module.split(".") if statement.module else []
        if statement.level:
            root: Path | None = Path(os.path.normpath(path.joinpath(*[".."] * statement.level)))
        else:
            beside = [] if path.with_name("__init__.py") in self.files else [path.parent]
            roots = (*beside, self.folder, self.folder / "src")
            root = next((root for root in roots if self._holds(root, parts)), None)
        if root is None:
            return None
        places = [root.joinpath(*parts[:count]) for count in range(1, len(parts) + 1)]
        places += [root.joinpath(*parts, member) for member in statement.members]
        files = (file for place in places for file in (place / "__init__.py", place.parent / f"{place.name}.py"))
        return [file for file in files if file in self.files]

    def _holds(self, root: Path, parts: list[str]) -> bool:
        """A folder with no __init__.py gives way to an installed package, unless it holds the very module."""
        place, inner = root / parts[0], root.joinpath(*parts[:2])
        is_module = place / "__init__.py" in self.files or root / f"{parts[0]}.py" in self.files
        return is_module or (len(parts) > 1 and (inner in self.folders or inner.with_suffix(".py") in self.files))


def _statements_of(path: Path) -> list[_Statement]:
    """A file that does not parse, such as a template, imports nothing."""
    try:
        return list(_statements(parse_python(path).body, is_plain=True))
    except (SyntaxError, InputError, RecursionError):
        return []


def _statements(body: Iterable[ast.AST], is_plain: bool) -> Iterator[_Statement]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (_Statement(alias.name, (), 0, node.lineno, is_plain) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            members = tuple(alias.name for alias in node.names)
            yield _Statement(node.module or "", members, node.level, node.lineno, is_plain)
        elif isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            yield from _statements(node.orelse, is_plain)
        elif isinstance(node, ast.stmt | ast.excepthandler | ast.match_case):
            yield from _statements(ast.iter_child_nodes(node), is_plain=False)
