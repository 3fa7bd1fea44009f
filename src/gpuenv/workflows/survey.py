"""Listing the environments that conda knows, with what was last proved of each."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from gpuenv.environment.layout import is_unsettled
from gpuenv.environment.record import read_record
from gpuenv.environment.registry import known_environments
from gpuenv.machine.detect import detect
from gpuenv.model.environment import Environment
from gpuenv.model.finding import InputError
from gpuenv.model.machine import Machine
from gpuenv.model.plan import Plan
from gpuenv.proof.store import LastProof, last_proof


@dataclass(frozen=True)
class Entry:
    prefix: Path
    name: str | None
    # None where gpuenv did not make it.
    plan: Plan | None = None
    proof: LastProof | None = None
    # "incomplete" or "unreadable".
    trouble: str | None = None


def survey() -> list[Entry]:
    machine = detect()
    return [_entry(prefix, name, machine) for prefix, name in sorted(known_environments().items())]


def _entry(prefix: Path, name: str | None, machine: Machine) -> Entry:
    if is_unsettled(prefix):
        return Entry(prefix, name, trouble="incomplete")
    try:
        if not (record := read_record(prefix)):
            return Entry(prefix, name)
        return Entry(prefix, name, record.plan, last_proof(Environment(prefix, record.plan), machine))
    except (InputError, OSError):
        return Entry(prefix, name, trouble="unreadable")
