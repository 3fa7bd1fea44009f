"""From a project's folder, or one of its files, to a Profile."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpuenv.model.finding import Finding, InputError
from gpuenv.model.machine import Target
from gpuenv.model.profile import Profile, Project, Requirement
from gpuenv.planning.pip_needs import parse_need
from gpuenv.profiles.loading import builtin_names, load_profile
from gpuenv.profiles.pip_syntax import flattened, option_of
from gpuenv.projects.declared import Declared, Needs
from gpuenv.projects.folder import Files, choose_files, inner_projects, kind_of, listing_files
from gpuenv.projects.hardware import Hardware
from gpuenv.projects.hinted import add_hinted, hint_note, hinted_extras
from gpuenv.projects.hints import Step, read_steps
from gpuenv.projects.locks import Lock, locked, read_lock
from gpuenv.projects.packages import LocalLines, read_package, require_listed
from gpuenv.projects.python_choice import python_spec
from gpuenv.projects.readers.pixi import read_pixi
from gpuenv.projects.readers.requirements import read_requirements
from gpuenv.projects.selecting import left_to_choose, needs_of, selected
from gpuenv.support.files import typed_path
from gpuenv.support.wording import listed


def is_project(source: str | Path) -> bool:
    if source in builtin_names() or source == "":
        return False
    return os.path.isdir(path := typed_path(source)) or (os.path.isfile(path) and kind_of(path) is not None)


def load_project(source: str | Path, extras: Sequence[str], groups: Sequence[str], target: Target) -> Profile:
    path = Path(os.path.abspath(typed_path(source)))
    reading = _Reading(Project(path, tuple(extras), tuple(groups)), Hardware(target))
    return reading.folder(path) if path.is_dir() else reading.file(path)


class _Reading:
    def __init__(self, asked: Project, hardware: Hardware) -> None:
        self.asked, self.hardware = asked, hardware
        self.steps: list[Step] = []
        self.base = Profile()
        self.lock: Lock | None = None

    def file(self, path: Path) -> Profile:
        kind, folder = kind_of(path), path.parent
        files, declared = Files(folder), Declared([path] if kind == "python" else [])
        if kind == "requirements":
            files = Files(folder.parent if folder.name == "requirements" else folder, requirements=[path])
        elif kind == "pixi":
            files.pixi = path
        elif kind == "lock":
            files.lock, declared = path, read_package(folder, self.hardware)
        elif kind == "package":
            declared = read_package(folder, self.hardware, path)
            files.pixi = path if choose_files(folder, ()).pixi == path else None
        return self._profile(files, declared)

    def folder(self, folder: Path) -> Profile:
        if (folder / "conda-meta").is_dir():
            raise InputError("no-project", f"{folder} is an environment, not a project", "name it with -p.")
        self.steps = read_steps(folder)
        files = choose_files(folder, [path for step in self.steps for path in step.files])
        declared = read_package(folder, self.hardware)
        is_listed = declared.is_described or files.pixi or files.environment or files.lock or files.requirements
        inner = [] if is_listed or files.optional or any(s.folders for s in self.steps) else inner_projects(folder)
        if len(inner) > 1:
            shown = [os.path.relpath(path) for path in inner]
            message = f"{folder} holds {len(inner)} projects: {listed(shown)}"
            raise InputError("several-projects", message, f"name one, as in `gpuenv create {shlex.quote(shown[0])}`.")
        return self.folder(inner[0]) if inner else self._profile(files, declared)

    def _profile(self, files: Files, package: Declared) -> Profile:
        declared = self._with_lists(files, package)
        local = LocalLines(self.hardware)
        if declared.is_package:
            local.add(files.folder, declared.name)
        needs = self._needs(declared, files, local)
        self._require_content(needs, declared, files, local)
        version_file = self.asked.source if kind_of(self.asked.source) == "python" else files.folder / ".python-version"
        python = python_spec(declared, needs, version_file, self.steps)
        cited = [entry.origin for entry in (*needs.pip, *needs.conda, *python) if entry.origin]
        read = [*declared.files, *local.files, *(Path(re.sub(r":\d+$", "", origin)) for origin in cited)]
        read += [files.folder / value for option, value in (option_of(e.text) for e in needs.pip) if option == "-c"]
        used = tuple(dict.fromkeys(Path(os.path.normpath(path)) for path in read if path.is_file()))
        project = replace(
            self.asked,
            files=used,
            left=tuple(path for path in listing_files(files.folder) if path not in used),
            packages=tuple(sorted(local.packages.values(), key=lambda package: package.folder == files.folder)),
            constraints=tuple(declared.constraints),
            overrides=tuple(declared.overrides),
            optional=left_to_choose(declared, needs, files.folder),
            has_code=kind_of(self.asked.source) != "requirements" or self.asked.source.stem == "requirements",
            notes=tuple(dict.fromkeys((*declared.notes, *local.notes))),
        )
        return replace(
            self.base,
            name=self.base.name or _environment_name(declared.name or files.folder.name),
            channels=self.base.channels or tuple(declared.channels),
            dependencies=(*python, *needs.conda),
            pip=tuple(needs.pip),
            variables=self.base.variables or declared.variables,
            folder=files.folder,
            project=project,
        )

    def _with_lists(self, files: Files, declared: Declared) -> Declared:
        """The package's own declarations, with those of the folder's other files."""
        if files.lock:
            self.lock = read_lock(files.lock)
            declared = declared if declared.is_described else self.lock.alone()
            declared.files.append(files.lock)
            declared.computed_at = None
        if files.pixi:
            pixi = read_pixi(files.pixi, self.hardware)
            pixi.needs.pip += declared.needs.pip
            pixi.groups = {**declared.groups, **pixi.groups}
            pixi.complete_from(declared)
            declared = pixi
        lists = [read_requirements(path) for path in files.requirements]
        if files.environment:
            self.base = load_profile(files.environment)
            lists.insert(0, Needs(list(self.base.pip), list(self.base.dependencies)))
        for path, listing in reversed(
            list(zip(filter(None, [files.environment, *files.requirements]), lists, strict=True))
        ):
            declared.files.insert(0, path)
            declared.needs = _overlaid(listing, declared.needs, files.folder)
        for name, path in files.optional.items():
            declared.extras.setdefault(name, read_requirements(path))
        return declared

    def _needs(self, declared: Declared, files: Files, local: LocalLines) -> Needs:
        extras = self.asked.extras or hinted_extras(declared, files.folder, self.steps)
        selection = selected(declared, extras, self.asked.groups, self.hardware)
        needs = needs_of(declared, selection)
        lines = list(flattened(needs.pip, files.folder))
        if self.lock:
            lines = locked(lines, self.lock, selection, declared)
        for step in self.steps:
            for path in step.folders.keys() - {files.folder}:
                lines.append(Requirement(f"-e {path}", step.command.origin))
                declared.notes.append(hint_note(step.command.origin, f"the package in {os.path.relpath(path)}"))
        needs.pip = list(local.expanded(lines, files.folder))
        own = [package.name for package in local.packages.values() if package.name]
        needs.pip = [line for line in needs.pip if not (need := parse_need(line)) or need.name not in own]
        if not self.lock and not files.pixi:
            own += [files.folder.name, files.folder.parent.name]
            declared.notes += add_hinted(needs, self.steps, own, self.hardware)
        return Needs(_distinct(needs.pip), _distinct(needs.conda))

    def _require_content(self, needs: Needs, declared: Declared, files: Files, local: LocalLines) -> None:
        if unread := require_listed(declared):
            if not files.requirements and not files.environment:
                raise InputError(unread.cause, unread.message, unread.fix)
            declared.notes.append(Finding(unread.cause, unread.message, "`gpuenv check` names any that are missing."))
        if not (
            needs.pip or needs.conda or local.packages or declared.python or kind_of(self.asked.source) == "python"
        ):
            others = listed(sorted(files.optional), "or")
            fix = f"choose a list with --extra: {others}." if others else "name a file that lists them."
            raise InputError("no-project", f"{self.asked.source} holds no list of dependencies that gpuenv reads", fix)


def _overlaid(first: Needs, second: Needs, folder: Path) -> Needs:
    """Both. Where the first pins a package, that is the version which was tried."""
    lines = flattened(first.pip, folder)
    pinned = {need.name for need in map(parse_need, lines) if need and (need.pinned or need.direct)}
    others = ((line, parse_need(line)) for line in flattened(second.pip, folder))
    kept = [line for line, need in others if not need or need.name not in pinned or need.extras]
    return Needs([*lines, *kept], [*first.conda, *second.conda])


def _distinct(entries: Sequence[Requirement]) -> list[Requirement]:
    firsts: dict[tuple[str, str | None], Requirement] = {}
    for entry in entries:
        firsts.setdefault((entry.text.replace(" ", ""), entry.selector), entry)
    return list(firsts.values())


def _environment_name(text: str) -> str | None:
    name = re.sub(r"[^\w.+-]+", "-", text).strip("-.")
    return f"{name}-project" if name in ("base", "root") else name or None
