"""A profile being changed, which remembers what each entry was and why it changed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from gpuenv.model.finding import Finding
from gpuenv.model.profile import Profile, Requirement


@dataclass(eq=False)
class Line:
    """`before` is None for a line that was added, and `text` for one that was dropped."""

    before: Requirement | None
    text: str | None
    reason: str = ""
    # Under pip for a conda package that may not be Python's. It stays only if PyPI has the very version.
    guessed: bool = False
    # The project that this conda line spares from being compiled.
    spares: str = ""

    @property
    def changed(self) -> bool:
        return self.text != (self.before.text if self.before else None)

    @property
    def entry(self) -> Requirement:
        given = self.before or Requirement("")
        return given if given.text == self.text else replace(given, text=self.text or "")

    def change(self, text: str | None, reason: str) -> None:
        if text != self.text:
            self.text, self.reason = text, reason


@dataclass
class Draft:
    original: Profile
    channels: tuple[str, ...]
    conda: list[Line]
    pip: list[Line]
    warnings: list[Finding] = field(default_factory=list)

    @property
    def profile(self) -> Profile:
        conda, pip = (tuple(line.entry for line in lines if line.text) for lines in (self.conda, self.pip))
        return replace(self.original, channels=self.channels, dependencies=conda, pip=pip)

    @property
    def changed(self) -> bool:
        return any(line.changed for line in (*self.conda, *self.pip))

    def checkpoint(self) -> Callable[[], None]:
        """Gives the function that undoes all later changes."""
        lists = [*self.conda], [*self.pip], [*self.warnings]
        states = {line: (line.text, line.reason) for line in (*self.conda, *self.pip)}

        def undo() -> None:
            self.conda[:], self.pip[:], self.warnings[:] = lists
            for line, state in states.items():
                line.text, line.reason = state

        return undo

    def give_up(self, line: Line, reason: str, fix: str = "") -> None:
        """Drop a line that the project may miss."""
        if line.before or line in self.pip:
            message = f"dropped {(line.before or line.entry).text}: {reason}"
            fix = fix or "if the project uses it, install it from its own source, or add its channel with -c."
            self.warnings.append(Finding("package-dropped", message, fix))
        line.change(None, reason)
