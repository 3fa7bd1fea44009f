"""What a command that makes or changes an environment gives back."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from gpuenv.model.environment import Environment
from gpuenv.model.plan import Plan


@dataclass(frozen=True)
class Created:
    prefix: Path
    plan: Plan
    # False where the environment already answered the request, or `approve` said no.
    changed: bool
    # For `create`: the environment was made from this request, but lacked packages that the source lists.
    was_incomplete: bool = False

    @property
    def environment(self) -> Environment:
        return Environment(self.prefix, self.plan)
