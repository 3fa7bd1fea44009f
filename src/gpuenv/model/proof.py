"""What was run in an environment, and what that shows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from gpuenv.model.finding import Finding
from gpuenv.model.machine import Machine

Verdict = Literal["proved", "unproved", "failed"]
Status = Literal["passed", "failed", "skipped"]
Device = Literal["gpu", "cpu", "none"]

_WORST_FIRST: tuple[Verdict, ...] = ("failed", "unproved", "proved")


@dataclass(frozen=True)
class Check:
    """`device` is where the arithmetic really ran. `gpu` is the card that the check was given."""

    name: str
    status: Status
    device: Device = "none"
    # What was found, or why the check was skipped.
    detail: str = ""
    # None for a user's script.
    stack: str | None = None
    gpu: str | None = None
    # As CUDA numbers the visible GPUs.
    gpu_index: int | None = None
    # Lines for a reader who wants to see for themselves.
    exhibit: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "status": self.status,
            "device": self.device,
            "gpu": self.gpu,
            "gpu_index": self.gpu_index,
            "stack": self.stack,
            "detail": self.detail,
        }


@dataclass(frozen=True)
class Rate:
    """The speed of one product of square matrices. A sparse product counts as the dense one it equals."""

    stack: str
    kind: Literal["dense", "sparse"]
    precision: str
    device: Device
    size: int
    tflops: float
    gpu: str | None = None
    gpu_index: int | None = None


@dataclass(frozen=True)
class Node:
    """The proof on one machine. `name` is None without a launcher; `machine` is None if none answered."""

    name: str | None
    verdict: Verdict
    checks: tuple[Check, ...] = ()
    findings: tuple[Finding, ...] = ()
    rates: tuple[Rate, ...] = ()
    machine: Machine | None = None

    @property
    def not_run(self) -> tuple[str, ...]:
        """The stacks and other GPU packages that computed nothing on a GPU, and that `proved` does not speak for."""
        ran = {check.stack for check in self.checks if (check.status, check.device) == ("passed", "gpu")}
        packages = (check.stack for check in self.checks if check.name in ("load", "audit"))
        return tuple(dict.fromkeys(name for name in packages if name and name not in ran))


@dataclass(frozen=True)
class Proof:
    nodes: tuple[Node, ...]

    @property
    def verdict(self) -> Verdict:
        return min((node.verdict for node in self.nodes), key=_WORST_FIRST.index, default="unproved")

    @property
    def checks(self) -> tuple[Check, ...]:
        return tuple(check for node in self.nodes for check in node.checks)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for node in self.nodes for finding in node.findings)

    def to_json(self) -> dict[str, object]:
        nodes = self.nodes
        data: dict[str, object] = {
            "verdict": self.verdict,
            "checks": [{**check.to_json(), "node": node.name} for node in nodes for check in node.checks],
            "findings": [{**found.to_json(), "node": node.name} for node in nodes for found in node.findings],
            "not_run": list(dict.fromkeys(name for node in nodes for name in node.not_run)),
        }
        if any(node.name for node in nodes):
            data["nodes"] = [{"node": node.name, "verdict": node.verdict} for node in nodes]
        if rates := [{**vars(rate), "node": node.name} for node in nodes for rate in node.rates]:
            data["bench"] = rates
        return data
