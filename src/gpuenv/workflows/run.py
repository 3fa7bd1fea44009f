"""Runs a user's program, and judges whether it used a GPU."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gpuenv.hooks.activation import in_environment
from gpuenv.machine.detect import BARE_PYTHON, TIME_LIMIT, machine_of, probe_script
from gpuenv.machine.report import Report, read_report
from gpuenv.model.catalogue import causes
from gpuenv.model.finding import Finding, GpuenvError
from gpuenv.model.machine import Machine
from gpuenv.model.run import Run
from gpuenv.support.launcher import launch


def run_watched(prefix: Path, command: Sequence[str], require_gpu: bool, within: float | None = None) -> Run:
    """With `require_gpu`, the program is not started where no GPU can be used. It gets this process's streams."""
    with ThreadPoolExecutor(1) as pool:
        # The driver takes a good part of a second to start, in which the planner is imported and the packages read.
        asked = pool.submit(_report_from_inside, prefix)
        from gpuenv.launches.setting import read_setting

        setting = read_setting(prefix)
        report = asked.result()
    machine = machine_of(report, "this machine")
    gpus = tuple(gpu for gpu in machine.gpus if gpu.visible)
    blockers = tuple(setting.blockers(machine) if gpus else _why_no_gpu(report, machine))
    if blockers and require_gpu:
        return Run(None, gpus=gpus, findings=blockers, unused=True)
    if sys.platform != "linux":
        return replace(_unwatched(prefix, command), gpus=gpus)
    from gpuenv.launches.findings import judged
    from gpuenv.launches.watching import watch

    run = judged(watch(prefix, command, within), setting, machine)
    return replace(run, gpus=gpus, findings=blockers if blockers and not run.launches else run.findings)


def _report_from_inside(prefix: Path) -> Report:
    """Activation can hide GPUs, or put another libcuda first."""
    python, env = in_environment(prefix, BARE_PYTHON)
    launched = launch(probe_script(), python, timeout=TIME_LIMIT, env=env)
    if report := read_report(launched.nodes[0].replies, timed_out=launched.outcome.code is None):
        return report
    message = f"this machine could not be examined from inside {prefix}"
    raise GpuenvError("program-failed", message, "look at the environment's activation scripts.", launched.evidence)


def _why_no_gpu(report: Report, machine: Machine) -> Sequence[Finding]:
    """To `doctor`, a machine with no card is no fault."""
    from gpuenv.diagnosis.note import Note
    from gpuenv.diagnosis.visibility import hidden_gpus

    faults = [found for found in (*machine.faults, *hidden_gpus(report, machine)) if not isinstance(found, Note)]
    return faults or [causes()["no-driver"].finding("this machine has no NVIDIA GPU that a program can use")]


def _unwatched(prefix: Path, command: Sequence[str]) -> Run:
    argv, env = in_environment(prefix, command)
    message = "kernel launches are counted only on Linux\nThe only evidence is that a GPU could be used at the start."
    return Run(subprocess.call(argv, env=env), findings=(causes()["launches-uncounted"].finding(message),))
