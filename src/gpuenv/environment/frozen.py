"""conda-meta/frozen (CEP 22): the owner's word that no tool is to change this environment."""

from __future__ import annotations

import json
import os
from pathlib import Path

from gpuenv.model.finding import InputError


def require_unfrozen(prefix: Path) -> None:
    if not os.path.isfile(marker := prefix / "conda-meta" / "frozen"):
        return
    from gpuenv.engine.settings import is_off, load_settings

    if not is_off(load_settings().protect_frozen_envs):
        fix = "make an environment of your own, or go ahead at your own risk with --override-frozen."
        raise InputError("environment-frozen", f"{prefix} is frozen, so it cannot be changed", fix, _reason(marker))


def _reason(marker: Path) -> tuple[str, ...]:
    """The file freezes whatever it holds."""
    try:
        return tuple(json.loads(marker.read_bytes())["message"].splitlines())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ()
