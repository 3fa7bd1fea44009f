"""A plan's resolved PyPI packages, and the changes to its request, for people."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from gpuenv.cli.output import say, say_table
from gpuenv.model.plan import Change, Plan, Wheel
from gpuenv.model.profile import Requirement
from gpuenv.planning.pip_needs import parse_need
from gpuenv.support.secrets import without_secrets
from gpuenv.support.wording import size


def print_wheels(plan: Plan, verbose: bool) -> None:
    sizes = [wheel.size for wheel in plan.wheels if wheel.size is not None]
    amount = f" ({'' if len(sizes) == len(plan.wheels) else 'over '}{size(sum(sizes))})" if sizes else ""
    say(f"\nFrom PyPI: {len(plan.wheels)} more{amount}, under licences of their own")
    named = {need.name for line in plan.pypi if (need := parse_need(Requirement(line)))}
    shown = [wheel for wheel in plan.wheels if verbose or wheel.name in named or wheel.compiles_cuda]
    say_table([(wheel.name, wheel.version, _form(wheel)) for wheel in shown], "  ")
    if len(shown) < len(plan.wheels):
        say(f"  and {len(plan.wheels) - len(shown)} more (-v lists them)")
    for line in plan.unresolved:
        say(f"  and {without_secrets(line)}, with what it needs")


def _form(wheel: Wheel) -> str:
    return "compiled for the GPU" if wheel.compiles_cuda else "built from source" if wheel.is_source else ""


def print_changes(changes: Sequence[Change]) -> None:
    if changes:
        say("\nChanges (your files are not changed)")
        say("\n".join(f"  {line}" for line in change_lines(changes)))


def change_lines(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        before, after = change.before, change.after
        what = f"{before} -> {after}" if before and after else f"added {after}" if after else f"left out {before}"
        place = f" ({os.path.basename(change.file)}:{change.line})" if change.file and change.line else ""
        yield without_secrets(f"{what}{place}: {change.reason}")
