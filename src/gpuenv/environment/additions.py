"""What a plan's Setup adds beside the packages: hooks, text files, files from wheels, and what its steps make."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from gpuenv.environment.journal import Journal, require_inside
from gpuenv.environment.undoing import matching
from gpuenv.hooks.files import hook_files
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding, InputError
from gpuenv.model.plan import Plan
from gpuenv.stacks.definitions import PREFIX_PLACEHOLDER
from gpuenv.stacks.folders import stack_module
from gpuenv.support.files import real_path


def _hooks(plan: Plan) -> dict[str, str]:
    return hook_files(plan.setup.variables, plan.platform, plan.site_packages)


def _texts(prefix: Path, plan: Plan) -> dict[str, str]:
    """The path goes in as an installer writes it into a package's text files: with forward slashes."""
    return {path: text.replace(PREFIX_PLACEHOLDER, prefix.as_posix()) for path, text in plan.setup.files.items()}


def _holds(file: Path, text: str) -> bool:
    return not file.is_symlink() and file.is_file() and file.read_bytes() == text.encode("utf-8", "surrogateescape")


def wheel_paths(plan: Plan) -> list[str]:
    return [path for wheel in plan.setup.wheel_files for path in wheel.files.values()]


def own_additions(prefix: Path, plan: Plan) -> list[str]:
    """A text file that was edited has become the user's."""
    unedited = (path for path, text in _texts(prefix, plan).items() if _holds(prefix / path, text))
    made = (path for step in plan.setup.steps for path in matching(prefix, _patterns(step, "WRITES")))
    links = (path for step in plan.setup.steps for path in matching(prefix, _patterns(step, "LINKS")))
    inner = (path for path in links if _is_inner_link(prefix, path))
    return [*_hooks(plan), *unedited, *wheel_paths(plan), *made, *inner]


def _is_inner_link(prefix: Path, path: str) -> bool:
    return (prefix / path).is_symlink() and real_path(prefix / path).is_relative_to(real_path(prefix))


def outdated_additions(prefix: Path, previous: Plan, plan: Plan) -> list[str]:
    """Those of `previous` that `plan` does not make, or makes otherwise."""
    old, new = ({**_hooks(each), **_texts(prefix, each)} for each in (previous, plan))
    wheels = (wheel for wheel in plan.setup.wheel_files if wheel in previous.setup.wheel_files)
    staying = {path for path in new if old.get(path) == new[path]}
    staying.update(path for wheel in wheels for path in wheel.files.values())
    return [path for path in own_additions(prefix, previous) if path not in staying]


def write_additions(journal: Journal, plan: Plan, previous: Plan | None, packaged: Iterable[str]) -> Iterator[Finding]:
    """A text file takes the place of a package's, but never of the user's."""
    prefix, texts = journal.prefix, _texts(journal.prefix, plan)
    for path in texts:
        require_inside(path)
    old = _texts(prefix, previous) if previous else {}
    taken = {path for path in texts if os.path.lexists(prefix / path) and not _holds(prefix / path, texts[path])}
    users = {path for path in taken if old.get(path) == texts[path]}
    if asked := taken - users:
        asked = asked.difference(packaged)
    for path in sorted(asked):
        message = f"{prefix / path} is yours, or was edited, so it was kept and not written anew"
        yield Finding("file-kept", message, "delete it and run the command again, to have gpuenv's version.")
    journal.write_all({**_hooks(plan), **{path: texts[path] for path in texts.keys() - users - asked}})


def run_steps(journal: Journal, plan: Plan) -> None:
    for step in plan.setup.steps:
        with journal.watching([*_patterns(step, "WRITES"), *_patterns(step, "LINKS")]):
            getattr(_module_of(step), step.partition(":")[2])(Environment(journal.prefix, plan))


def _module_of(step: str) -> ModuleType:
    """The names may come from a lock, so only what a stack lists is ever called."""
    stack, _, name = step.partition(":")
    module = stack_module(stack, "steps")
    if module is None or name not in getattr(module, "__all__", ()):
        raise InputError("newer-format", f"this gpuenv has no post-install step {step!r}", "upgrade gpuenv.")
    return module


def _patterns(step: str, kind: str) -> tuple[str, ...]:
    """Of the files (WRITES) or the links (LINKS) that a stack's steps make."""
    return tuple(getattr(_module_of(step), kind, ()))
