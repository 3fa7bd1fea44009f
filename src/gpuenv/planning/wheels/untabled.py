"""GPU wheels that no table knows. Only their names tell, so they are never planned for, and never passed in silence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from gpuenv.model.finding import Finding
from gpuenv.model.plan import Plan
from gpuenv.planning.judge import Judge
from gpuenv.planning.pip_needs import PipNeed
from gpuenv.planning.projects import by_project
from gpuenv.planning.wheels.wanted import cuda_named
from gpuenv.planning.wording import describe_gpus
from gpuenv.stacks.compatibility import compatibility
from gpuenv.stacks.wheels import all_wheels
from gpuenv.support.wording import listed

CUDA_LIBRARY = re.compile(r"(nvidia-[\w-]+)-cu(\d+)")


def is_untabled_gpu_project(name: str) -> bool:
    is_for_gpu = cuda_named(name) or name.endswith(("-gpu", "-cuda")) or name in compatibility().gpu_projects
    return bool(is_for_gpu) and _is_untabled(name)


def untabled_warnings(needs: Iterable[PipNeed], plan: Plan) -> Iterator[Finding]:
    from_conda = by_project(plan.packages)
    names = {need.name for need in needs if _asks_for_cuda(need, plan)} - from_conda.keys()
    if not names:
        return
    yield from for_other_cuda(names, plan)
    has = f"The plan's CUDA, {plan.cuda}, was chosen for the other packages." if plan.cuda else "The plan has no CUDA."
    shown = listed(sorted(names))
    yield Finding(
        "gpu-wheel-unchecked",
        f"gpuenv has no table for {shown} from PyPI, so it chose no build and added no CUDA library\n{has}",
        "move it to the conda list if a channel has it, or add the CUDA libraries that its makers name; "
        "`gpuenv run --require-gpu` shows whether it uses the GPU.",
    )


def for_other_cuda(projects: Iterable[str], plan: Plan) -> Iterator[Finding]:
    """Where a name such as spconv-cu113 tells a CUDA that cannot run on the machines."""
    judge = Judge.of(plan.machines, plan.allow_jit)
    for name in sorted(filter(_is_untabled, projects)) if judge.capabilities else ():
        cuda = cuda_named(name)
        if cuda and not any(each.parts[: len(cuda.parts)] == cuda.parts for each in judge.toolkits()):
            gpus = describe_gpus(plan.machines)
            message = f"{name} is built with CUDA {cuda}, which does not serve {gpus} on this driver"
            yield Finding("gpu-arch-unsupported", message, "name its makers' build for the framework's CUDA.")


def _asks_for_cuda(need: PipNeed, plan: Plan) -> bool:
    """Beside a framework, a tag or an extra only says which build of that it goes with."""
    is_hinted = not plan.cuda and any(map(cuda_named, (need.tag, *need.extras)))
    return is_untabled_gpu_project(need.name) or (is_hinted and _is_untabled(need.name))


def _is_untabled(name: str) -> bool:
    patterns = (pattern for table in all_wheels().values() for pattern in (table.names, table.companions))
    return not CUDA_LIBRARY.fullmatch(name) and not any(re.fullmatch(pattern, name) for pattern in patterns)
