"""What a command asks to change, and what that comes to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from gpuenv.engine.channels import ChannelOptions
from gpuenv.model.asked import Asked
from gpuenv.model.profile import Requirement

if TYPE_CHECKING:
    from gpuenv.workflows.locked import Locked


@dataclass(frozen=True)
class ChangeRequest:
    # `create` puts back what has gone missing.
    command: Literal["install", "uninstall", "update", "create"]
    # Specs to install, or the names to uninstall or update.
    words: tuple[str, ...] = ()
    # For install, that the words are pip's. For update with no names, that PyPI's packages move too.
    pip: bool = False
    requirement_files: tuple[str, ...] = ()
    # The file to bring the environment to.
    source: str | None = None
    save: bool = False
    channels: ChannelOptions = field(default_factory=ChannelOptions)
    allow_jit: bool = False


@dataclass(frozen=True)
class Revision:
    asked: Asked
    # The entries that this command adds.
    new_conda: tuple[Requirement, ...] = ()
    new_pip: tuple[Requirement, ...] = ()
    # The packages that are to go, and those that are to move forward, by conda's name or PyPI's.
    leaving: frozenset[str] = frozenset()
    rising_conda: frozenset[str] = frozenset()
    rising_pip: frozenset[str] = frozenset()
    # Whether the source was read again, so that it may ask for another Python, CUDA or framework.
    is_reread: bool = False
    # The lock that the source is.
    locked: Locked | None = None
