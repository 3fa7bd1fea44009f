"""A proof as the user reads it, and its exit code."""

from __future__ import annotations

from collections.abc import Collection

from gpuenv.cli.output import finding_text, say, say_table
from gpuenv.model.proof import Check, Node, Proof, Rate
from gpuenv.support.wording import listed

_UNPROVED = 4


def exit_code(proof: Proof, require_gpu: bool = True) -> int:
    return {"proved": 0, "failed": 1, "unproved": _UNPROVED if require_gpu else 0}[proof.verdict]


def print_proof(proof: Proof, verbose: bool = False) -> None:
    """The last line always begins with the verdict."""
    several = len(proof.nodes) > 1
    for node in proof.nodes:
        if node.name:
            say(f"node {node.name}")
        _print_node(node, verbose)
        summary = f"{node.verdict}: {_summary(node)}"
        say(f"{node.name}: {summary}\n" if several else summary)
    if several:
        proved = sum(node.verdict == "proved" for node in proof.nodes)
        left = dict.fromkeys(name for node in proof.nodes if node.verdict == "proved" for name in node.not_run)
        say(f"{proof.verdict}: {proved} of {len(proof.nodes)} nodes proved{_not_run(left)}")


def _print_node(node: Node, verbose: bool) -> None:
    rows = [(check.stack or "profile", check.name, check.status, _where(check), check.detail) for check in node.checks]
    say_table(rows, "  ")
    for check in node.checks:
        if verbose and check.exhibit:
            say("\n    ".join([f"  {check.stack or 'profile'} {check.name}:", *check.exhibit]))
    say_table([_rate_row(rate, node.rates) for rate in node.rates], "  ")
    for finding in node.findings:
        say(finding_text(finding.cause, finding))


def _where(result: Check | Rate) -> str:
    if result.device == "cpu":
        return "CPU"
    return "-" if result.gpu_index is None else f"GPU {result.gpu_index}"


def _rate_row(rate: Rate, rates: tuple[Rate, ...]) -> tuple[str, ...]:
    what = f"{rate.kind} {rate.precision} product at {rate.size}"
    return (rate.stack, what, _where(rate), f"{rate.tflops:.4g} TFLOP/s", _gain(rate, rates))


def _gain(rate: Rate, rates: tuple[Rate, ...]) -> str:
    """Sparse against the fastest dense on its GPU, and a GPU against the CPU, at the same precision."""
    for other in sorted(rates, key=lambda each: -each.tflops):
        if (other.kind, other.precision) != ("dense", rate.precision):
            continue
        if rate.kind == "sparse" and other.gpu_index == rate.gpu_index:
            return f"{rate.tflops / other.tflops:.2f} times dense"
        if rate.kind == "dense" and (rate.device, other.device) == ("gpu", "cpu"):
            return f"{rate.tflops / other.tflops:.1f} times the CPU"
    return ""


def _summary(node: Node) -> str:
    if node.verdict == "failed":
        names = dict.fromkeys(check.name for check in node.checks if check.status == "failed")
        return f"{listed(names)} did not pass" if names else "see the cause above"
    used = dict.fromkeys(
        f"GPU {check.gpu_index} ({check.gpu})"
        for check in node.checks
        if (check.status, check.device) == ("passed", "gpu")
    )
    if node.verdict == "proved":
        return f"computed right on {listed(used)}{_not_run(node.not_run)}"
    return "not every check could run on a GPU" if used else "nothing was computed on a GPU"


def _not_run(names: Collection[str]) -> str:
    return f"; not run on a GPU: {listed(names)}" if names else ""
