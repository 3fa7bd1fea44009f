"""gpuenv shell"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.environments import add_environment, named_environment
from gpuenv.cli.handover import hand_over
from gpuenv.cli.images import entered, image_at
from gpuenv.cli.output import note
from gpuenv.environment.locate import find_prefix
from gpuenv.hooks.interactive import interactive_shell


def configure(parser: ArgumentParser) -> None:
    add_environment(parser)


def run(args: Namespace) -> int:
    named = named_environment(args)
    prefix = entered(image) if (image := image_at(named)) else find_prefix(named)
    note(f"entering {prefix}; `exit` leaves it")
    return hand_over(*interactive_shell(prefix))
