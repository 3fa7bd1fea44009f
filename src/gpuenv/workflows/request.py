"""What a command or a call of the API asks to be planned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gpuenv.engine.channels import ChannelOptions
from gpuenv.model.machine import Target


@dataclass(frozen=True)
class Request:
    """All that the user said about what to plan."""

    source: str | Path
    specs: Sequence[str] = ()
    target: Target = field(default_factory=Target)
    channels: ChannelOptions = field(default_factory=ChannelOptions)
    allow_jit: bool = False
    pypi: bool = False
    extras: Sequence[str] = ()
    groups: Sequence[str] = ()
    adapt: bool = False
    resolve: bool = False
    override_indexes: bool = False
