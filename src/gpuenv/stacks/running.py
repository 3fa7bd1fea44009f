"""Each stack's run.yaml: what keeps a program that uses it on the CPU, and how it selects the GPU."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from gpuenv.stacks.folders import stack_files
from gpuenv.stacks.proofs import stack_proofs
from gpuenv.support.values import load_table


@dataclass(frozen=True)
class StackRun:
    # What a program must do to compute on the GPU, as the words of a fix.
    select_gpu: str
    # Variables, each with the values (in lower case) that keep the stack on the CPU.
    cpu_switches: dict[str, tuple[str, ...]] = field(default_factory=dict)


@cache
def stack_runs() -> dict[str, StackRun]:
    return {name: load_table(path, StackRun) for name, path in stack_files("run.yaml").items()}


def cpu_switches(stacks: Iterable[str]) -> dict[str, tuple[str, ...]]:
    of_stacks = {name: values for stack in stacks for name, values in stack_runs()[stack].cpu_switches.items()}
    return {"CUDA_VISIBLE_DEVICES": ("", "-1", "none", "nodevfiles"), **of_stacks}


def stack_modules() -> dict[str, str]:
    """The stacks' names, by the module that a program imports."""
    return {proof.module: name for name, proof in stack_proofs().items() if proof.module and name in stack_runs()}
