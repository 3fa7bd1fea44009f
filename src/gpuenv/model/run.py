"""What a run of the user's own program showed."""

from __future__ import annotations

from dataclasses import dataclass

from gpuenv.model.finding import Finding
from gpuenv.model.machine import Gpu
from gpuenv.model.proof import Verdict

FORMAT = 1


@dataclass(frozen=True)
class Run:
    # The program's own: negative for a signal, and None where it was not started.
    code: int | None
    # None where they could not be counted.
    launches: int | None = None
    # Those that the program could use.
    gpus: tuple[Gpu, ...] = ()
    findings: tuple[Finding, ...] = ()
    # Whether gpuenv stopped it, at its time limit.
    stopped: bool = False
    # Whether it is taken to have used no GPU, by the count or by weaker evidence.
    unused: bool = False

    @property
    def verdict(self) -> Verdict:
        if self.code and not self.stopped:
            return "failed"
        return "proved" if self.launches and not self.stopped else "unproved"

    def to_json(self) -> dict[str, object]:
        return {
            "format": FORMAT,
            "exit_code": 128 - self.code if self.code and self.code < 0 else self.code,
            "kernel_launches": self.launches,
            "gpus": [gpu.to_json() for gpu in self.gpus],
            "verdict": self.verdict,
            "findings": [finding.to_json() for finding in self.findings],
        }
