from __future__ import annotations

from argparse import ArgumentParser, Namespace

from gpuenv.cli.environments import named_environment
from gpuenv.cli.options import add_name_or_prefix, add_output
from gpuenv.cli.output import say, say_json, say_table
from gpuenv.support.wording import listed
from gpuenv.workflows.survey import Entry, survey


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("env", nargs="?", metavar="ENV", help="list this environment's packages")
    add_name_or_prefix(parser)
    add_output(parser)


def _json(entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "prefix": str(entry.prefix),
        "managed": entry.plan is not None,
        "cuda": str(entry.plan.cuda) if entry.plan and entry.plan.cuda else None,
        "verdict": entry.proof.verdict if entry.proof else None,
        "stale": bool(entry.proof and entry.proof.changed),
        "trouble": entry.trouble,
    }


def _verdict(entry: Entry) -> str:
    if entry.proof:
        stale = f" (stale: {listed(entry.proof.changed)} changed)" if entry.proof.changed else ""
        return entry.proof.verdict + stale
    return entry.trouble or ("not checked" if entry.plan else "not gpuenv's")


def run(args: Namespace) -> int:
    if (named := named_environment(args)) is not None:
        from gpuenv.cli.contents_report import report_contents

        report_contents(named, args.json)
        return 0
    entries = survey()
    if args.json:
        say_json({"environments": [_json(entry) for entry in entries]})
    elif entries:
        rows = [(e.name or "-", str((e.plan and e.plan.cuda) or "-"), _verdict(e), str(e.prefix)) for e in entries]
        say_table([("NAME", "CUDA", "VERDICT", "PREFIX"), *rows])
    else:
        say("No environments yet. `gpuenv profiles` lists what `gpuenv create` can make.")
    return 0
