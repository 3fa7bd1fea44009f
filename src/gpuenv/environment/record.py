"""What gpuenv remembers of an environment, inside it: the plan, and which request it answers."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from gpuenv.model.asked import Asked
from gpuenv.model.finding import InputError
from gpuenv.model.plan import Plan
from gpuenv.support.secrets import public_data
from gpuenv.support.values import from_data, require_format, to_data

FORMAT = 1
RECORD = "etc/gpuenv/environment.json"


@dataclass(frozen=True)
class Record:
    # A digest of what `create` was asked.
    request: str
    plan: Plan
    format: int = FORMAT
    # A digest of the request's target, channels and flags.
    options: str | None = None
    # A digest of the edited profile that the environment was since brought to. It then counts in place of `request`.
    profile: str | None = None
    # None in a record of the first release.
    asked: Asked | None = None


def read_record(prefix: Path) -> Record | None:
    """None for an environment that gpuenv did not make."""
    if not (path := prefix / RECORD).is_file():
        return None
    try:
        data = json.loads(path.read_bytes())
        require_format(data["format"], FORMAT, path)
    except (ValueError, KeyError, TypeError):
        raise InputError("bad-file", f"{path} is damaged", "create the environment again with --force.") from None
    return from_data(data, Record, path)


def record_text(record: Record) -> str:
    """The user's variables and files stay whole: the environment holds them anyway, and writes them again from here."""
    return json.dumps(public_data(to_data(record), exact=("variables", "files")), indent=1) + "\n"
