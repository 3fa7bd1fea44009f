"""Naming the user's own files, which `remove` and `create --force` leave where they are."""

from __future__ import annotations

from collections.abc import Sequence

from gpuenv.cli.output import say
from gpuenv.support.wording import some

_MOST_SHOWN = 40


def say_kept(paths: Sequence[str], dry_run: bool) -> None:
    if paths:
        say(f"{'Would keep' if dry_run else 'Kept'} what no package installed there:")
        for path in some(paths, _MOST_SHOWN):
            say(f"  {path if path.isprintable() else ascii(path)}")
