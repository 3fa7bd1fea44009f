"""What planning knows of the frameworks' own wheels: the wheels.yaml files."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache

from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.stacks.definitions import Addition, Gap, Kernels, Stack, stacks
from gpuenv.stacks.folders import stack_files
from gpuenv.support.values import load_table


@dataclass(frozen=True)
class Release:
    """A run of versions whose CUDA wheels are alike."""

    versions: Span
    python: Span
    # That of the default index's wheels.
    cuda: Version
    # The name to ask for, where it is not the framework's usual one.
    project: str = ""
    # The extra that brings CUDA's own wheels.
    extra: str = ""
    # The toolkits that will do, where the wheels bring none and conda must.
    toolkit: Span | None = None
    # The builds in the makers' index, as "118 121" for +cu118 and +cu121.
    tags: str = ""
    # The releases of the companions that go with it.
    goes_with: dict[str, Version] = field(default_factory=dict)
    # Whether the wheels take the newest cuDNN, whatever the GPU.
    floats: bool = False
    # Where the extra takes any later CUDA of that major version, the requirement by which it is held to the driver's.
    held_by: str = ""


@dataclass(frozen=True)
class Wheels:
    project: str
    # Patterns of whole project names. `names` share the framework's version.
    names: str
    releases: tuple[Release, ...]
    known_to: Version
    # Projects that go with the framework and say which build is meant, but have versions of their own.
    companions: str = ""
    cpu_names: str = ""
    # Versions that the usual project offers for the CPU alone.
    cpu_versions: tuple[Span, ...] = ()
    # Whether a requirement that names no CUDA gets a CPU build.
    cpu_by_default: bool = False
    # Whether the projects among `names` differ in their releases, so that each has only its own rows.
    separate_projects: bool = False
    # Where the default index has no CUDA build.
    gaps: tuple[Gap, ...] = ()
    # For a project that many install with no GPU in mind. It chooses no Python or CUDA, and is never refused.
    incidental: bool = False
    # Stacks whose wheels choose its version.
    pinned_by: tuple[str, ...] = ()
    # Where builds with a local version, such as +cu118, are served; {tag} stands for it.
    index: str = ""
    # Requirement -> the releases that break without it, although they do not declare it.
    undeclared: dict[str, Span] = field(default_factory=dict)
    # Library stack -> its project; {major} stands for CUDA's.
    libraries: dict[str, str] = field(default_factory=dict)
    kernels: tuple[Kernels, ...] = ()
    additions: tuple[Addition, ...] = ()
    name: str = ""

    @property
    def stack(self) -> Stack:
        """The stack, with the wheels' facts in place of those of the conda builds."""
        return replace(stacks()[self.name], kernels=self.kernels, additions=self.additions, known_to=self.known_to)


@cache
def wheels() -> dict[str, Wheels]:
    """Those that a plan is built around."""
    return {name: table for name, table in all_wheels().items() if not table.incidental}


@cache
def all_wheels() -> dict[str, Wheels]:
    return {name: replace(load_table(path, Wheels), name=name) for name, path in stack_files("wheels.yaml").items()}
