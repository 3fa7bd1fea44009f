"""gpuenv check: prove an environment by computing in it."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace

from gpuenv.cli.environments import add_environment, any_environment_of, named_environment, require_one
from gpuenv.cli.options import add_output
from gpuenv.model.environment import Environment

_LONGEST = 86400


def configure(parser: ArgumentParser) -> None:
    add_environment(parser)
    parser.add_argument("--python", metavar="EXE", help="prove what this Python imports, conda's or a venv's")
    parser.add_argument(
        "--bench", action="store_true", help="also time the GPU against the CPU, and sparse against dense"
    )
    parser.add_argument(
        "--via", metavar="COMMAND", help='run through a launcher: "srun -N4 --gres=gpu:1", "ssh node", wine'
    )
    parser.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="for each check (default: 180)")
    add_output(parser)


def _seconds(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _LONGEST:
        raise ArgumentTypeError(f"{text!r} is not a whole number of seconds from 1 to {_LONGEST}")
    return int(text)


def _environment(args: Namespace) -> Environment:
    from gpuenv.cli.images import entered, image_at
    from gpuenv.environment.locate import find_environment

    image = image_at(named_environment(args))
    return replace(find_environment(entered(image)), image=image) if image else any_environment_of(args)


def run(args: Namespace) -> int:
    from gpuenv.cli.output import note, say_json
    from gpuenv.cli.proof_report import exit_code, print_proof
    from gpuenv.workflows.check import check, check_python

    require_one(args)
    environment = None if args.python is not None else _environment(args)
    if not (args.quiet or args.json):
        note(f"checking {(environment.image or environment.prefix) if environment else args.python}")
    options = {"via": args.via, "bench": args.bench, "timeout": args.timeout}
    proof = check(environment, **options) if environment else check_python(args.python, **options)
    if args.json:
        say_json(proof.to_json())
    else:
        print_proof(proof, args.verbose)
    return exit_code(proof)
