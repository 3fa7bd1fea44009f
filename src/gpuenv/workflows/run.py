"""Runs a user's program, and judges whether it used a GPU."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpuenv.diagnosis.visibility import hidden_gpus
from gpuenv.hooks.activation import in_environment
from gpuenv.launches.findings import Setting, uncounted_finding, unused_finding, was_counted
from gpuenv.launches.watching import Signs, watch
from gpuenv.machine.detect import BARE_PYTHON, TIME_LIMIT, machine_of, probe_script
from gpuenv.machine.report import Report, read_report
from gpuenv.model.catalogue import causes
from gpuenv.model.finding import Finding, GpuenvError
from gpuenv.model.run import Run
from gpuenv.support.launcher import launch


def run_watched(prefix: Path, command: Sequence[str], require_gpu: bool, within: float | None = None) -> Run:
    """With `require_gpu`, the program is not started where no GPU can be used. It gets this process's streams."""
    report = _report_from_inside(prefix)
    machine = machine_of(report)
    gpus = tuple(gpu for gpu in machine.gpus if gpu.visible)
    setting = Setting(prefix, {}, "gpuenv install ENV cuda-cupti")
    blockers = () if gpus else (*machine.faults, *hidden_gpus(report, machine)) or (causes()["no-driver"].finding(),)
    if blockers and require_gpu:
        return Run(None, findings=tuple(map(_for_running, blockers)), unused=True)
    if sys.platform != "linux":
        return replace(_unwatched(prefix, command), gpus=gpus)
    run = _judged(watch(prefix, command, within), setting)
    return replace(run, gpus=gpus, findings=tuple(map(_for_running, blockers)) or run.findings)


def _report_from_inside(prefix: Path) -> Report:
    """Activation can hide GPUs, or put another libcuda first."""
    python, env = in_environment(prefix, BARE_PYTHON)
    launched = launch(probe_script(), python, timeout=TIME_LIMIT, env=env)
    if report := read_report(launched.nodes[0].replies, timed_out=launched.outcome.code is None):
        return report
    message = f"this machine could not be examined from inside {prefix}"
    raise GpuenvError("program-failed", message, "look at the environment's activation scripts.", launched.evidence)


def _for_running(finding: Finding) -> Finding:
    """`doctor` says of a machine with no card that none is needed."""
    if finding.fix.startswith("none is needed"):
        return causes()[finding.cause].finding(finding.message)
    return finding


def _judged(signs: Signs, setting: Setting) -> Run:
    stopped, counted = signs.stopped_after is not None, was_counted(signs)
    unused = not signs.launches and not signs.uncounted_context and (stopped or signs.code == 0)
    findings = [unused_finding(signs, setting)] if unused else []
    if not counted and (unused or signs.uncounted_context):
        findings.append(uncounted_finding(signs, setting))
    return Run(signs.code, signs.launches if counted else None, (), tuple(findings), stopped, unused)


def _unwatched(prefix: Path, command: Sequence[str]) -> Run:
    argv, env = in_environment(prefix, command)
    message = "kernel launches are counted only on Linux\nThe only evidence is that a GPU could be used at the start."
    return Run(subprocess.call(argv, env=env), findings=(causes()["launches-uncounted"].finding(message),))
