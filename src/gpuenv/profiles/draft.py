"""A profile being changed, which remembers what each entry was and why it changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from gpuenv.model.finding import Finding
from gpuenv.model.plan import Change
from gpuenv.model.profile import Profile, Requirement
from gpuenv.profiles.pip_syntax import constraints_of, option_of
from gpuenv.profiles.selectors import for_platform
from gpuenv.support.specs import Spec, parse_spec, spec_name


@dataclass(eq=False)
class Line:
    """`before` is None for a line that was added, and `text` for one that was dropped."""

    before: Requirement | None
    text: str | None
    reason: str = ""
    # Under pip for a conda package that may not be Python's. It stays only if PyPI has the very version.
    guessed: bool = False

    @property
    def changed(self) -> bool:
        return self.text != (self.before.text if self.before else None)

    @property
    def entry(self) -> Requirement:
        given = self.before or Requirement("")
        return given if given.text == self.text else replace(given, text=self.text or "")

    @property
    def spec(self) -> Spec:
        """Of a conda line."""
        return parse_spec(self.entry)

    def change(self, text: str | None, reason: str) -> None:
        if text != self.text:
            self.text, self.reason = text, reason


@dataclass
class Draft:
    original: Profile
    platform: str
    conda: list[Line]
    pip: list[Line]
    # A project's bounds on what its pip lines bring in.
    constraints: list[Line] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, profile: Profile, platform: str) -> Draft:
        """A project's `-c` files are read in, so that their lines can change too."""
        profile, bounds = for_platform(profile, platform), []
        if profile.project:
            bounds = list(constraints_of(profile))
            profile = replace(profile, pip=tuple(entry for entry in profile.pip if option_of(entry.text)[0] != "-c"))
        return cls(profile, platform, _lines(profile.dependencies), _lines(profile.pip), _lines(bounds))

    @property
    def profile(self) -> Profile:
        project = self.original.project and replace(self.original.project, constraints=_entries(self.constraints))
        return replace(self.original, dependencies=_entries(self.conda), pip=_entries(self.pip), project=project)

    @property
    def lines(self) -> list[Line]:
        return [*self.conda, *self.pip, *self.constraints]

    @property
    def changed(self) -> bool:
        return any(line.changed for line in self.lines)

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(_change(line) for line in self.lines if line.changed)

    @property
    def kept_conda(self) -> list[Line]:
        return [line for line in self.conda if line.text]

    def conda_lines(self, *names: str) -> list[Line]:
        return [line for line in self.kept_conda if spec_name(line.text or "") in names]

    def add_conda(self, text: str, reason: str) -> Line:
        self.conda.append(line := Line(None, text, reason))
        return line

    def add_pip(self, text: str, reason: str, guessed: bool = False) -> Line:
        self.pip.append(line := Line(None, text, reason, guessed))
        return line

    def warn(self, cause: str, message: str, fix: str) -> None:
        if (finding := Finding(cause, message, fix)) not in self.warnings:
            self.warnings.append(finding)

    def give_up(self, line: Line, reason: str) -> None:
        """Drop a line that the project may need."""
        if line.before or line in self.pip:
            fix = "install it from its own source, or name its channel with -c. If nothing uses it, remove the line."
            self.warn("package-dropped", f"dropped {(line.before or line.entry).text}: {reason}", fix)
        line.change(None, reason)

    def checkpoint(self) -> Callable[[], None]:
        """Gives the function that undoes all later changes."""
        lists = [*self.conda], [*self.pip], [*self.warnings]
        states = {line: (line.text, line.reason) for line in self.lines}

        def undo() -> None:
            self.conda[:], self.pip[:], self.warnings[:] = lists
            for line, state in states.items():
                line.text, line.reason = state

        return undo


def _lines(entries: Iterable[Requirement]) -> list[Line]:
    return [Line(entry, entry.text) for entry in entries]


def _entries(lines: Iterable[Line]) -> tuple[Requirement, ...]:
    return tuple(line.entry for line in lines if line.text)


def _change(line: Line) -> Change:
    file, _, number = (line.entry.origin or "").rpartition(":")
    place = (file, int(number)) if number.isdecimal() else (line.entry.origin, None)
    return Change(line.before.text if line.before else "", line.text or "", line.reason, *place)
