"""What probes/node.py replies, as typed values."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from gpuenv.model.proof import Device, Status
from gpuenv.support.values import from_data


@dataclass(frozen=True)
class Record:
    """A failure has a `cause` where the probe knew it, and otherwise an `error`: the traceback."""

    check: str
    status: Status
    detail: str = ""
    device: Device = "none"
    exhibit: tuple[str, ...] = ()
    rates: tuple[dict[str, Any], ...] = ()
    cause: str | None = None
    evidence: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class Memory:
    """What the driver said just after a probe had trouble. `error` is its status, if it gave no context."""

    free: int = 0
    total: int = 0
    error: int = 0


@dataclass(frozen=True)
class Child:
    """`code` is None for one that was stopped at its time limit."""

    code: int | None
    log: str
    records: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Run:
    """Of a stack's probe on one GPU or none, or of a user's script."""

    name: str
    code: int | None
    log: str
    records: tuple[Record, ...] = ()
    gpu_index: int | None = None
    memory: Memory | None = None

    @property
    def is_cpu_build(self) -> bool:
        return any(record.cause == "cpu-build" for record in self.records)


@dataclass(frozen=True)
class Replies:
    machine: Child | None = None
    survey: Child | None = None
    run: tuple[Run, ...] = ()
    script: tuple[Run, ...] = ()


def read_replies(replies: Iterable[dict[str, Any]]) -> Replies:
    parts: dict[str, Any] = {"run": [], "script": []}
    for reply in replies:
        for kind, value in reply.items():
            parts[kind] = [*parts[kind], value] if kind in parts else value
    return from_data(parts, Replies, "the probe's reply")
