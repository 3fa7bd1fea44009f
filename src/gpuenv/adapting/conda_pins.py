"""The other conda packages: each keeps its pin if it can, else takes the closest version, else goes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from gpuenv.adapting.export_signs import CONDA_SIGNS, is_conda_export, is_first_version, is_plumbing
from gpuenv.adapting.limits import Limits
from gpuenv.engine.engine import Conflict, SolverInput
from gpuenv.model.plan import Package, Plan
from gpuenv.planning.projects import is_python_package
from gpuenv.planning.refusals.blockers import unsatisfiable
from gpuenv.profiles.draft import Draft, Line
from gpuenv.resolving.conda_versions import by_closeness, is_exact, named_version, one_of_each_minor, runs_on, spec_text
from gpuenv.resolving.lines import (
    move_to_pip,
    parsed,
)
from gpuenv.resolving.planner import Planner
from gpuenv.stacks.compatibility import compatibility
from gpuenv.stacks.definitions import stacks
from gpuenv.support.specs import parse_spec, spec_matches, spec_name, version_matches

_PROGRAMS = ("ffmpeg", "git", "graphviz", "nodejs", "ninja", "cmake", "openmpi", "mpich", "cuda-nvcc", "opencv")
# After this many, pins are loosened together and not one by one. One for a long file counts for more.
_CAREFUL_SOLVES, _LINES_IN_ONE_SOLVE = 18, 120
_RETRIES = 3
# Each is a slow solve, and most fail.
_MOST_FAILED_ROUNDS, _RETRIES_AT_ONCE = 2, 2


class CondaPins:
    """`bounds` are versions that the pip lines need of conda's packages, by name."""

    def __init__(
        self, draft: Draft, planner: Planner, gpu_plan: Plan, lines: Sequence[Line], bounds: Mapping[str, str]
    ) -> None:
        self.draft, self.planner, self.bounds = draft, planner, bounds
        self.solves = 0.0
        pythons = parsed(draft).pythons
        self.python = pythons[0] if len(pythons) == 1 else None
        self.from_pip = [stacks()[wanted.wheels.name] for wanted in parsed(draft).wheels]
        barred = (f"{stack.package} <0" for stack in self.from_pip)
        self.problem = planner.problem(gpu_plan, *barred, *(f"{name} {bound}" for name, bound in bounds.items()))
        self.gpu_pins = [spec for spec in map(parse_spec, gpu_plan.specs) if is_exact(spec)]
        self.specs = {line: line.spec for line in lines}
        self.plumbing = self._plumbing()
        # What stands for each line in the next solve.
        self.texts: dict[Line, str] = {}
        self.closest: dict[Line, list[Package]] = {}

    def settle(self) -> Sequence[Package]:
        left_by_gpu = Limits(self.planner, self.python).following(self.gpu_pins)
        for line in self.specs:
            if line not in self.plumbing:
                self._admit(line, left_by_gpu)
        self._loosen_plain_clashes()
        solution = self._tightened(self._solution())
        found = {package.name: package for package in solution}
        for line in (*self.texts, *self.plumbing):
            self._write(line, found.get(self.specs[line].name))
        return solution

    def _plumbing(self) -> list[Line]:
        """In an export, the native libraries that are listed only because something needed them."""
        names = {spec.name for spec in self.specs.values() if spec.version}
        if not is_conda_export(names):
            return []
        samples = {name: self.planner.records(name)[-3:] for name in names}
        needed = {spec_name(text) for found in samples.values() for package in found for text in package.depends}
        needed |= {*CONDA_SIGNS, "bzip2", "tzdata", "expat"}
        native = {name for name in names if not any(map(is_python_package, samples[name]))}
        plumbing = {name for name in native if name in needed or is_plumbing(name)} - set(_PROGRAMS)
        return [line for line, spec in self.specs.items() if spec.name in plumbing and line.before]

    def _admit(self, line: Line, limits: Limits) -> None:
        draft, planner, spec = self.draft, self.planner, self.specs[line]
        records = planner.records(spec.name)
        usable = [package for package in records if self._is_usable(package)]
        if stack := next((s for s in self.from_pip if records and all(_needs(p, s.package) for p in records)), None):
            move_to_pip(draft, line, f"it needs {stack.title}, which pip installs")
        elif not usable:
            lack = f"no build of it for Python {self.python}" if records else f"no such package for {draft.platform}"
            self._leave(line, f"{planner.channel_names} has {lack}")
        else:
            usable = list(filter(limits.allow, usable)) or usable
            best = {p.version: p for p in sorted(usable, key=lambda package: package.build_number)}
            order = by_closeness(best, named_version(spec))
            kept = sorted(order, key=lambda version: not version_matches(spec.version or "*", version))
            self.closest[line] = [best[version] for version in kept]
            nearest = spec_text(spec.name, kept[0] if kept else None)
            self.texts[line] = spec.text if any(spec_matches(spec.text, package) for package in usable) else nearest

    def _is_usable(self, package: Package) -> bool:
        if not version_matches(self.bounds.get(package.name, "*"), package.version):
            return False
        return self.python is None or runs_on(package, self.python)

    def _loosen_plain_clashes(self) -> None:
        """The pins that need a version which another pin rules out."""
        pins = {line: spec for line, text in self.texts.items() if is_exact(spec := parse_spec(text))}
        limits = Limits(self.planner, self.python).holding(pins.values())
        for line, pin in pins.items():
            builds = (package for package in self.planner.records(pin.name) if spec_matches(pin.text, package))
            if not any(map(limits.allow, filter(self._is_usable, builds))):
                self.texts[line] = self._looser(line)

    def _problem(self, texts: Mapping[Line, str]) -> SolverInput:
        loose = (line for line, text in texts.items() if text in self._loose_forms(line))
        preferred = tuple(package for line in loose for package in self.closest[line][:1])
        return replace(self.problem, specs=(*self.problem.specs, *texts.values()), preferred=preferred)

    def _solve(self, texts: Mapping[Line, str]) -> Sequence[Package] | Conflict:
        self.solves += max(1, len(texts) / _LINES_IN_ONE_SOLVE)
        return self.planner.engine.solve(self._problem(texts))

    def _solution(self) -> Sequence[Package]:
        while isinstance(outcome := self._solve(self.texts), Conflict):
            named = self._named_in(outcome)
            pinned = [line for line, text in self.texts.items() if text != self.specs[line].name]
            blamed = [line for line in named if line in pinned] or self._in_the_way(pinned, outcome)
            if pinned and (self.solves >= _CAREFUL_SOLVES or not named):
                blamed = pinned
            if blamed:
                self.texts |= {line: self._looser(line) for line in blamed}
            elif named:
                self._remove(named[-1], outcome)
            else:
                raise unsatisfiable(outcome, "no change makes the packages go together", "remove some, and try again.")
        return outcome

    def _in_the_way(self, pinned: Sequence[Line], conflict: Conflict) -> list[Line]:
        """Of a version that another pin rules out, the solver says only that it found none."""
        lacking = set(re.findall(r"─ ([\w.-]+) [^\n]*for which no candidates", conflict.text))
        return [line for line in pinned if self.specs[line].name in lacking]

    def _looser(self, line: Line) -> str:
        spec, forms = parse_spec(self.texts[line]), self._loose_forms(line) or [self.specs[line].name]
        if spec.build and self.solves < _CAREFUL_SOLVES:
            return spec_text(spec.name, spec.version)
        return forms[forms.index(spec.text) + 1 if spec.text in forms else 0]

    def _loose_forms(self, line: Line) -> list[str]:
        """For a pinned line. The solver takes the newest that it may, so it is stopped before each break in turn."""
        spec = self.specs[line]
        breaks = compatibility().breaks_after(spec.name, spec.ceiling) if spec.ceiling else []
        return [*(f"{spec.name} <{row.at}" for row in breaks), spec.name] if spec.version else []

    def _named_in(self, conflict: Conflict) -> list[Line]:
        """The solver's tree starts a branch with each spec of the request that takes part."""
        tops = re.findall(
            r"^(?:[├└]─ |Cannot solve the request because of: (?:No candidates were found for )?)([\w.-]+)",
            re.sub(r"\([A-Z]+\) ", "", conflict.text),
            re.MULTILINE,
        )
        by_name = {self.specs[line].name: line for line in self.texts}
        return [by_name[name] for name in tops if name in by_name]

    def _remove(self, line: Line, conflict: Conflict) -> None:
        del self.texts[line]
        if stack := next((s for s in self.from_pip if f"{s.package} <0" in conflict.text), None):
            move_to_pip(self.draft, line, f"it needs {stack.title}, which pip installs")
        else:
            self._leave(line, f"no version in {self.planner.channel_names} can be installed with the rest")

    def _leave(self, line: Line, reason: str) -> None:
        """On PyPI a name may be anyone's, so it must be known as a Python project or have a version to match."""
        name, records = self.specs[line].name, self.planner.records(self.specs[line].name)
        if name.startswith("_") or not line.before:
            line.change(None, reason)
            return
        was = parse_spec(line.before)
        is_python = (
            any(map(is_python_package, records))
            or (was.build or "").startswith("py")
            or name in compatibility().on_pypi
        )
        version = re.fullmatch(r"(?:==)?(\d+(?:\.\d+){2,})(?:\.\*)?", was.version or "")
        can_be_matched = version and not is_first_version(version[1]) and not records and "py" in (was.build or "py")
        if (is_python or can_be_matched) and not is_plumbing(name):
            move_to_pip(self.draft, line, reason, guessed=not is_python)
        elif self.plumbing and (was.build or is_plumbing(name)):
            line.change(None, f"a library that the export lists, and {reason}")
        else:
            self.draft.give_up(line, reason)

    def _tightened(self, solution: Sequence[Package]) -> Sequence[Package]:
        """A loose entry may have landed far from its pin: try its closest versions again."""
        tried: set[tuple[Line, str]] = set()
        failed_rounds = 0
        while failed_rounds < _MOST_FAILED_ROUNDS:
            untried = (trial for trial in self._retries(solution) if trial not in tried)
            if self.solves >= _CAREFUL_SOLVES or not (trials := list(islice(untried, _RETRIES_AT_ONCE))):
                break
            self.planner.engine.solve_ahead([self._problem({**self.texts, line: text}) for line, text in trials])
            for line, text in trials:
                tried.add((line, text))
                if not isinstance(outcome := self._solve({**self.texts, line: text}), Conflict):
                    self.texts[line], solution = text, outcome
                    break
            else:
                failed_rounds += 1
        return solution

    def _retries(self, solution: Sequence[Package]) -> Iterator[tuple[Line, str]]:
        """One of each closer minor release, less those that a pinned package rules out."""
        landed = {package.name: package.version for package in solution}
        pins = (spec for spec in map(parse_spec, self.texts.values()) if is_exact(spec))
        limits = Limits(self.planner, self.python).following([*self.gpu_pins, *pins])
        for line in (line for line, text in self.texts.items() if text in self._loose_forms(line)):
            name, versions = self.specs[line].name, [package.version for package in self.closest[line]]
            closer = versions[: versions.index(landed[name])] if landed[name] in versions else versions
            builds = (p for p in self.planner.records(name) if p.version in closer and self._is_usable(p))
            possible = {package.version for package in builds if limits.allow(package)}
            for version in one_of_each_minor([each for each in closer if each in possible])[:_RETRIES]:
                yield line, spec_text(name, version)

    def _write(self, line: Line, package: Package | None) -> None:
        spec, where = self.specs[line], self.planner.channel_names
        if package is None:
            line.change(None, "a library that nothing in the list needs any more")
        elif spec_matches(spec.text, package):
            return
        elif version_matches(spec.version or "*", package.version):
            line.change(spec_text(spec.name, spec.version), "that build does not go with the rest")
        elif not (parse_spec(line.before).version if line.before else is_exact(spec)):
            line.change(spec.name if line.before else None, "")
        else:
            how = "the version" if line in self.plumbing else "the closest version"
            why = f"; other packages need {self.bounds[spec.name]}" if spec.name in self.bounds else ""
            line.change(spec_text(spec.name, package.version), f"{how} in {where} that goes with the rest{why}")


def _needs(package: Package, name: str) -> bool:
    return any(spec_name(text) == name for text in package.depends)
