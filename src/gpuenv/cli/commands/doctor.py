"""gpuenv doctor"""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from gpuenv.cli.environments import add_any_environment, any_environment_of, named_environment
from gpuenv.cli.options import add_output, add_target, target_of


def _seconds(typed: str) -> float:
    if not typed.replace(".", "", 1).isdecimal() or not 0 < float(typed) <= 1e6:
        raise ArgumentTypeError(f"{typed!r} is not a number of seconds, up to a million")
    return float(typed)


def configure(parser: ArgumentParser) -> None:
    add_any_environment(parser, "also find the faults of this environment, a name or a path")
    parser.add_argument("--devices", action="store_true", help="list each GPU's properties, like deviceQuery")
    parser.add_argument("--cuda", metavar="VERSION", help="judge the machine and compiler against this toolkit")
    parser.add_argument(
        "--compiler",
        action="append",
        default=[],
        metavar="NAME=VERSION",
        help="ask about this host compiler: gcc=13, clang=17, apple-clang=9.1, vs=17.10",
    )
    parser.add_argument("--via", metavar="COMMAND", help='ask through a launcher: "srun -N4", "ssh node"')
    parser.add_argument(
        "--timeout", type=_seconds, metavar="SECONDS", help="time to wait for answers (60; 300 with --via)"
    )
    parser.add_argument("--save", type=Path, metavar="FILE", help="write a machine file, for --machine")
    parser.add_argument("--force", action="store_true", help="let --save replace a file")
    add_target(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    from gpuenv.cli.doctor_report import checkup_json, print_checkup
    from gpuenv.cli.output import note, say_json
    from gpuenv.machine.files import require_free, save_machines
    from gpuenv.machine.versions import parse_cuda
    from gpuenv.workflows.doctor import doctor

    if args.save:
        require_free(args.save, args.force)
    cuda = None if args.cuda is None else parse_cuda(args.cuda)
    environment = any_environment_of(args) if named_environment(args) or args.python is not None else None
    options = {"cuda": cuda, "compilers": args.compiler, "via": args.via, "timeout": args.timeout}
    checkup = doctor(target_of(args), environment=environment, **options)
    machines = [examined.machine for examined in checkup.machines]
    if args.save and machines:
        save_machines(args.save, machines)
    if args.json:
        say_json(checkup_json(checkup, args.devices))
    else:
        print_checkup(checkup, cuda, args.devices, args.verbose)
    if args.save and not (args.quiet and machines):
        note(f"saved {args.save}" if machines else f"no machine was examined, so {args.save} was not written")
    return 0 if checkup.healthy else 1
