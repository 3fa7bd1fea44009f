from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.options import add_output
from gpuenv.cli.output import say_json
from gpuenv.cli.plan_report import plan_json, print_plan
from gpuenv.cli.requests import add_request, is_bundle, request_of
from gpuenv.workflows.plan import plan


def configure(parser: ArgumentParser) -> None:
    add_request(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    planned = plan(request := request_of(args))
    if args.json:
        say_json(plan_json(planned, is_bundle(request)))
    else:
        print_plan(planned, args.verbose, is_bundle(request))
    return 0
