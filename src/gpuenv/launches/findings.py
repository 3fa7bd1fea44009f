"""From the signs of a run to its findings: why nothing was launched, or why nothing could be counted."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gpuenv.launches.watching import Signs
from gpuenv.model.finding import Finding
from gpuenv.stacks.proofs import stack_proofs
from gpuenv.stacks.running import cpu_switches, stack_modules, stack_runs
from gpuenv.support.wording import listed


@dataclass(frozen=True)
class Setting:
    """What is known of the environment that the program ran in."""

    prefix: Path
    # By stack name, why its installed build cannot use the GPUs here.
    unfit: Mapping[str, Finding]
    # The command that adds CUPTI.
    add_cupti: str


def was_counted(signs: Signs) -> bool:
    """A count of zero holds only where no process may have launched uncounted."""
    return bool(signs.launches) or ("counted" in signs.notes and not signs.uncounted_context)


def unused_finding(signs: Signs, setting: Setting) -> Finding:
    what = "launched no kernel on a GPU" if was_counted(signs) else "did not open a GPU"
    if signs.stopped_after is not None:
        what += f" in {signs.stopped_after:g} s, and was stopped"
    why, fix = _likeliest_cause(signs, setting)
    return Finding("gpu-unused", f"the program {what}\n{why}", fix)


def _likeliest_cause(signs: Signs, setting: Setting) -> tuple[str, str]:
    stacks = [stack_modules()[module] for module in signs.noted("imported")]
    if switches := [switch for switch in signs.noted("set") if switch.partition("=")[0] in cpu_switches(stacks)]:
        names = listed(dict.fromkeys(switch.partition("=")[0] for switch in switches))
        return f"It ran with {listed(switches)}, which selects the CPU.", f"unset {names}, in the program too."
    if unfit := next((setting.unfit[name] for name in stacks or setting.unfit if name in setting.unfit), None):
        return f"Most likely: {unfit.message}", unfit.fix
    check = f"`gpuenv check {shlex.quote(str(setting.prefix))}` shows whether the environment can compute on it"
    select = "; or ".join(stack_runs()[name].select_gpu for name in stacks) or "select the GPU in the program"
    if signs.stopped_after is not None:
        select = f"if it needs longer to start, raise --gpu-within. Otherwise {select}"
    if signs.counted_context:
        return "It opened a GPU, and at most copied data to it.", f"{select}."
    if stacks:
        titles = listed(stack_proofs()[name].title for name in stacks)
        return f"It imported {titles} and never opened a GPU, so most likely it chose the CPU.", f"{select}. {check}."
    far = "Only this machine's processes are seen: put `gpuenv run` after srun, ssh or docker, not before"
    return "None of its processes opened a GPU.", f"{select}. {far}."


def uncounted_finding(signs: Signs, setting: Setting) -> Finding:
    why, fix = _why_uncounted(signs, setting)
    seen = "one of its processes held a context on a GPU" if signs.uncounted_context else "none was seen with a context"
    message = f"kernel launches were not counted: {why}\nThe weaker evidence is from /proc: {seen}."
    if signs.uncounted_context:
        message += " That does not show that it computed there."
    return Finding("launches-uncounted", message, fix)


def _why_uncounted(signs: Signs, setting: Setting) -> tuple[str, str]:
    if "profiler" in signs.notes:
        return "a profiler holds CUPTI, which takes one user", "run it without the profiler to have them counted."
    if "no-cupti" in signs.notes:
        return "NVIDIA's CUPTI library is not installed", f"add it: `{setting.add_cupti}`."
    if "cupti-failed" in signs.notes:
        fix = f"install the CUPTI of the environment's CUDA release: `{setting.add_cupti}`."
        return "the CUPTI library that was found does not work with this driver", fix
    fix = "for a Python program, add to PYTHONPATH instead of replacing it, and leave out -I, -E and -S."
    return "the program is not Python, or its Python was started without the counter", fix
