"""Getting past what uv is strict about, and the pip of a file's day was not."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from gpuenv.engine.uv_settings import UvSettings
from gpuenv.model.finding import GpuenvError
from gpuenv.support.files import listing
from gpuenv.support.process import Outcome

Run = Callable[[Sequence[str | Path]], Outcome]

_FAILED = re.compile(r"Failed to (?:download and )?build\s+`([\w.-]+)")
_FAILED_UNDER_PIP = re.compile(r"Failed (?:building (?:wheel|editable) for|to build) ([\w.-]+)")
_DEMANDING = re.compile(r"(?:Because|because|and) ([\w.-]+==\S+)\s+(?:depends\s+on|requires\s+Python)")
_UNDECLARED = re.compile(r"No module named '(?!pkg_resources|distutils|imp')")
_GENERATED_C = re.compile(r"longintrepr\.h|__[pP]yx_")
# Cython leaves the C that a package ships alone, unless setup.py is told this.
_ANEW = ("build_ext", "--force")
# Later ones refuse loose metadata, or lack 2to3, pkg_resources and pypandoc.convert.
_OLD_TOOLS = ("setuptools<58; python_version<'3.12'", "setuptools<72", "wheel<0.39", "cython<3", "pypandoc<1.8")
# Those that a failure may name, and the wheel of each. CMake 4 refuses old projects.
_PROGRAMS = {"swig": "swig", "cmake": "cmake<4"}
# Old packages depend on these, which now refuse to be built: the last release that installs, and the real project.
PLACEHOLDERS = {"sklearn": ("sklearn==0.0", "scikit-learn")}


class _Way(Enum):
    # An older release that has a wheel, where the pins allow one.
    WHEEL = auto()
    # And with what old packages use without declaring it: Cython, NumPy, SWIG and CMake.
    OLD_TOOLS = auto()
    # After the other packages, with them in sight, as pip built a bare setup.py.
    IN_ENVIRONMENT = auto()


class BuildError(GpuenvError):
    """A source package did not build. `outcome` holds all that the build wrote."""

    def __init__(self, name: str, outcome: Outcome) -> None:
        fix = "mend what the log names, or pin a release of it that has a wheel."
        super().__init__("pypi-failed", f"building {name} failed", fix, outcome.tail)
        self.name, self.outcome = name, outcome


def failed_build(outcome: Outcome) -> BuildError | None:
    found = _FAILED.search(outcome.stderr) or _FAILED_UNDER_PIP.search(outcome.stdout + outcome.stderr)
    return BuildError(found[1], outcome) if found else None


@dataclass
class _Ways:
    """For each project that failed to build, the ways left. The first is being tried."""

    settings: UvSettings
    from_conda: Collection[str]
    offline: bool
    left: dict[str, list[_Way]] = field(default_factory=dict)
    failures: dict[str, Outcome] = field(default_factory=dict)
    # conda's packages whose own metadata uv objects to. conda has seen to their needs.
    trusted: set[str] = field(default_factory=set)

    def taking(self, way: _Way) -> list[str]:
        return [name for name, ways in self.left.items() if ways[0] is way and name not in PLACEHOLDERS]

    def install(self, run: Run) -> Outcome:
        """The old tools would bind every build, so what needs no help goes in first."""
        options: list[str | Path] = [f"--only-binary={name}" for name in self.taking(_Way.WHEEL)]
        options += self._settings()
        options += [line for name in self.left for line in PLACEHOLDERS.get(name, ())]
        old, in_sight = self.taking(_Way.OLD_TOOLS), self.taking(_Way.IN_ENVIRONMENT)
        if old or in_sight:
            first = run([*options, "--excludes", listing(self.settings.scratch, "postponed", [*old, *in_sight])])
            if first.code != 0:
                return first
        options += ["--build-constraints", listing(self.settings.scratch, "old-tools", _OLD_TOOLS)] if old else []
        stale = (name for name in old if _GENERATED_C.search(self.failures[name].stderr))
        options += [f"--config-settings-package={name}:--global-option={word}" for name in stale for word in _ANEW]
        # What is compiled against one environment's packages must not be taken from the cache for another.
        options += ["--no-cache"] if in_sight and not self.offline else []
        return run([*options, *(f"--no-build-isolation-package={name}" for name in in_sight)])

    def _helpers(self, name: str) -> list[str]:
        programs = (project for program, project in _PROGRAMS.items() if program in self.failures[name].stderr.lower())
        return ["cython", *programs, *(pin for pin in self.from_conda if pin.startswith("numpy=="))]

    def _settings(self) -> list[str | Path]:
        """uv still holds the pip lines to the trusted packages' versions."""
        rows = [f'[[dependency-metadata]]\nname = "{name}"\n' for name in sorted(self.trusted)]
        helped = [f'"{name}" = {json.dumps(self._helpers(name))}\n' for name in self.taking(_Way.OLD_TOOLS)]
        return self.settings.options([*rows, *(["[extra-build-dependencies]\n", *helped] if helped else [])])


def install_patiently(run: Run, settings: UvSettings, from_conda: Collection[str], offline: bool) -> Outcome:
    """`run` is the installation, with more options, and `from_conda` holds name==version.

    Where every way to build a project fails, its first failure is given, unless that was only for want of
    the other packages.
    """
    ways, name = _Ways(settings, from_conda, offline), None
    failures = ways.failures
    while (outcome := ways.install(run)).code != 0:
        blamed = {pin.partition("==")[0] for pin in _DEMANDING.findall(outcome.stderr) if pin in from_conda}
        if blamed - ways.trusted:
            ways.trusted |= blamed
            continue
        if found := _FAILED.search(outcome.stderr):
            name = found[1]
        elif name not in ways.taking(_Way.WHEEL) or not name:
            return outcome
        if name not in failures:
            failures[name] = outcome
            builds = [_Way.OLD_TOOLS, _Way.IN_ENVIRONMENT]
            ways.left[name] = [_Way.WHEEL, *(reversed(builds) if _UNDECLARED.search(outcome.stderr) else builds)]
            continue
        if ways.left[name].pop(0) is _Way.IN_ENVIRONMENT and _UNDECLARED.search(failures[name].stderr):
            failures[name] = outcome
        if not ways.left[name]:
            return failures[name]
    return outcome
