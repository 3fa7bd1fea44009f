"""Each stack's proof.yaml: how to tell that an environment holds it, and which checks its probe has."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache

from gpuenv.stacks.folders import stack_files
from gpuenv.support.values import load_table

# Every stack has these two; its probe.py has a function for each of its others.
COMMON_CHECKS = ("load", "libraries")


@dataclass(frozen=True)
class StackProof:
    """The stack is present if any of `packages`, `module` or `files` is."""

    title: str
    checks: tuple[str, ...]
    # Names of conda packages.
    packages: tuple[str, ...] = ()
    module: str | None = None
    # Patterns below the environment's root or a folder of its module path.
    files: tuple[str, ...] = ()
    # CUDA libraries that must load, without "lib" and version: cublas, cudnn.
    libraries: tuple[str, ...] = ()
    # Set before the probe is imported. Its working folder is a fresh, empty one.
    variables: dict[str, str] = field(default_factory=dict)
    # A pattern of the PyPI projects that hold it.
    projects: str = ""
    # Whether environments often hold it by the way: as some package's dependency, or built for the CPU on purpose.
    # Then it is left alone beside what was asked for, and a CPU build is a fault only in place of a CUDA one.
    incidental: bool = False
    # Stacks that install it for their own use. Beside one of them it is left alone unless asked for.
    comes_with: tuple[str, ...] = ()

    def is_called(self, name: str) -> bool:
        return name in (*self.packages, self.module) or bool(self.projects and re.fullmatch(self.projects, name))


@cache
def stack_proofs() -> dict[str, StackProof]:
    return {name: load_table(path, StackProof) for name, path in stack_files("proof.yaml").items()}


def check_names() -> tuple[str, ...]:
    """What a profile's `checks` may name, beside scripts."""
    return tuple(sorted({*COMMON_CHECKS, *(name for stack in stack_proofs().values() for name in stack.checks)}))
