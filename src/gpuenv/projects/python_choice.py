"""The Python that a project asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from gpuenv.model.finding import InputError
from gpuenv.model.profile import Requirement
from gpuenv.projects.declared import Declared, Needs
from gpuenv.projects.hints import Step
from gpuenv.projects.readers.python_version import read_python_version
from gpuenv.support.specs import spec_name


def python_spec(declared: Declared, needs: Needs, version_file: Path, steps: Sequence[Step]) -> list[Requirement]:
    """A conda spec, or none. A version that is named counts only if it is within the package's own bounds."""
    if any(spec_name(entry.text) == "python" for entry in needs.conda):
        return []
    bounds = _bounds(declared.python)
    own = read_python_version(version_file) if version_file.is_file() else None
    for named in filter(None, (own, *(step.python for step in steps))):
        if any(bounds.contains(f"{named.text}.{fix}") for fix in range(30)):
            declared.hints += [replace(named, text=f"Python {named.text}")] if named is not own else []
            return [replace(named, text=f"python={named.text}")]
    clauses = sorted((str(clause).replace("===", "==") for clause in bounds), reverse=True)
    return [replace(declared.python, text=f"python{','.join(clauses)}")] if declared.python and clauses else []


def _bounds(python: Requirement | None) -> SpecifierSet:
    """Old files have >=3.6.*, which pip took."""
    text = python.text if python else ""
    try:
        return SpecifierSet(
            ",".join(c if c.strip()[:2] in ("==", "!=") else c.replace(".*", "") for c in text.split(","))
        )
    except InvalidSpecifier:
        message = f"{python and python.origin}: {text!r} is not a range of Python versions"
        raise InputError("bad-spec", message, "write it as >=3.10 or >=3.10,<3.13.") from None
