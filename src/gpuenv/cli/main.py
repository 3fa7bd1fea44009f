"""Picks the command, runs it, and turns what it raises into a message and an exit code."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from gpuenv._version import __version__

COMMANDS = {
    "create": "create an environment for a machine's GPUs, and prove it",
    "plan": "show what create would install, and why",
    "check": "prove an environment by computing in it",
    "fix": "repair an environment, whoever made it",
    "run": "run a command in an environment",
    "shell": "open a shell in an environment",
    "install": "add packages to an environment, keeping its GPU pins",
    "uninstall": "remove packages from an environment",
    "update": "update packages, or bring an environment to its edited file",
    "remove": "remove an environment",
    "list": "list environments with their last verdicts, or one's packages",
    "search": "list a package's builds, and which of them fit",
    "profiles": "list the built-in profiles",
    "clean": "empty the package cache",
    "doctor": "report the driver, GPUs and compilers, and their faults",
    "audit": "read which GPUs the binaries hold code for",
    "explain": "name the cause of an error log",
    "adapt": "rewrite an environment.yml to work on the target",
    "export": "write an environment file, a lock or a recipe",
    "build": "build recipes into a conda channel",
    "pack": "write a bundle that installs with no network",
    "completion": "print a completion script for a shell",
}
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from gpuenv.model.finding import InputError

        raise InputError("usage", message, f"see `{self.prog} --help`.")


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gpuenv",
        usage="gpuenv COMMAND [ARGUMENTS]",
        description="Conda environments for GPU work: planned for the machine, then proved on it.",
        epilog="commands:\n" + "\n".join(f"  {name:<12}{text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-V", "--version", action="version", version=f"gpuenv {__version__}")
    return parser


def command_parser(name: str) -> argparse.ArgumentParser:
    """Only the named command's module is imported, so that each starts at once."""
    module = import_module(f"gpuenv.cli.commands.{name}")
    parser = _Parser(prog=f"gpuenv {name}", description=COMMANDS[name], allow_abbrev=False)
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def _dispatch(argv: Sequence[str]) -> int:
    name = argv[0] if argv else "--help"
    if name not in COMMANDS:
        from gpuenv.cli.other_tools import unknown_command

        _overview().parse_known_args([name])
        raise unknown_command(argv, COMMANDS)
    parser = command_parser(name)
    # Options may stand between specs, as in conda; what follows a child's command is the child's.
    passes_on = any(action.nargs == argparse.REMAINDER for action in parser._actions)
    args = parser.parse_args(argv[1:]) if passes_on else parser.parse_intermixed_args(argv[1:])
    return int(args.run(args))


def run_command(argv: Sequence[str]) -> int:
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Exception, KeyboardInterrupt) as error:
        from gpuenv.cli.output import report_error

        report = report_error(error, as_json="--json" in argv)
        return INTERRUPTED if isinstance(error, KeyboardInterrupt) else report
    return code


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = run_command(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:  # a second Ctrl-C, while the first is reported
        code = INTERRUPTED
    # All is written and closed; tearing down the interpreter would only take time.
    os._exit(code)
