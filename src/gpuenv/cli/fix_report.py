"""What `fix` prints."""

from __future__ import annotations

import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from gpuenv.cli.output import confirm, finding_text, say, say_json, say_table
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.proof_report import print_proof
from gpuenv.environment.transaction import last_command
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding
from gpuenv.model.proof import Proof
from gpuenv.repair.mending import Action
from gpuenv.workflows.fix import FixRequest, Repair, fix, undo


def report_fix(request: FixRequest, args: Namespace) -> int:
    shown: list[Finding | Action] = []

    def approve(findings: Sequence[Finding], actions: Sequence[Action]) -> bool:
        if not args.json:
            for finding in findings:
                say(finding_text(finding.cause, finding).rpartition("\n  fix: ")[0])
            _print_actions(f"\nThe smallest change that ends {'it' if len(findings) == 1 else 'them'}:", actions)
            shown.extend([*findings, *actions])
        if not args.dry_run:
            confirm(f"Change {request.environment.prefix}?", args.yes)
        return not args.dry_run

    with showing_progress(args) as progress:
        repair = fix(request, progress, approve)
    if args.json:
        say_json(_json(repair))
        return 1 if repair.remaining else 0
    told = {replace(each, reason="") for each in shown if isinstance(each, Action)}
    more = [each for each in repair.actions if replace(each, reason="") not in told]
    _print_actions("That brought more to light, and so also:", more)
    for note in repair.notes:
        say(finding_text("note", note))
    for finding in repair.remaining:
        if not (args.dry_run and finding in shown):
            say(finding_text(f"left: {finding.cause}", finding))
    _print_end(repair, request.environment, args.verbose)
    return 1 if repair.remaining else 0


def _json(repair: Repair) -> dict[str, object]:
    return {
        **(repair.proof.to_json() if repair.proof else {"verdict": None, "checks": []}),
        "findings": [finding.to_json() for finding in repair.findings],
        "actions": [vars(action) for action in repair.actions],
        "remaining": [finding.to_json() for finding in repair.remaining],
        "notes": [finding.to_json() for finding in repair.notes],
        "changed": repair.changed,
    }


def _print_actions(title: str, actions: Sequence[Action]) -> None:
    if actions:
        say(title)
        versions = (" -> ".join(dict.fromkeys(filter(None, (each.before, each.after)))) for each in actions)
        say_table([(each.action, each.package, text) for each, text in zip(actions, versions, strict=True)], "  ")


def _print_end(repair: Repair, environment: Environment, verbose: bool) -> None:
    if repair.changed:
        say(f"Changed. `{shlex.join(['gpuenv', 'fix', str(environment.prefix), '--undo'])}` takes it back.")
    else:
        say("Nothing was changed." if repair.findings else "No fault found; nothing was changed.")
    if repair.proof and (repair.changed or not repair.actions):
        # Its faults were printed as what is left; the rest says why something was not proved.
        told = {each.message.partition("\n")[0] for each in repair.remaining}
        (node,) = repair.proof.nodes
        rest = tuple(each for each in node.findings if each.message.partition("\n")[0] not in told)
        print_proof(Proof((replace(node, findings=rest),)), verbose)


def report_undo(environment: Environment, args: Namespace) -> int:
    with showing_progress(args) as progress:
        command = last_command(environment.prefix) if args.dry_run else undo(environment, progress)
    if args.json:
        action = {"action": "undo", "package": None, "reason": f"the last change was `gpuenv {command}`"}
        result = {"findings": [], "actions": [action], "remaining": [], "verdict": None, "checks": []}
        say_json({**result, "changed": not args.dry_run})
    else:
        say(f"{'Would undo' if args.dry_run else 'Undid'} `gpuenv {command}` on {environment.prefix}")
    return 0
