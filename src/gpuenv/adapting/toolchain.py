"""Adding to the conda list what the source packages under `pip:` are compiled with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gpuenv.adapting.bench import Bench, written
from gpuenv.engine.sdists import Sdist
from gpuenv.model.plan import Plan
from gpuenv.model.version import Version
from gpuenv.profiles.draft import Line
from gpuenv.stacks.adapting import lore
from gpuenv.support.specs import spec_name

_CUDA_TOOLS = ("cuda-nvcc", "cuda-libraries-dev")
# Earlier ones allow GCC 12, and then fail on PyTorch's pybind11.
_TAKES_GCC_12, _OLDER_GCC = Version("12.2"), "gxx_linux-64<12"


def add_build_needs(bench: Bench, plan: Plan, compiled: Mapping[str, Sdist]) -> bool:
    """Only what goes in with no other line giving way. Whether there was any. A file that fits is left."""
    added: list[str] = []
    for project, sdist in compiled.items() if bench.draft.changed else ():
        for texts, reason in _needs(plan, project, sdist):
            new = [text for text in texts if not plan.package(spec_name(text)) and text not in added]
            if new and bench.takes(plan, *added, *new):
                added += new
                bench.draft.conda += [Line(None, text, reason) for text in new]
    return bool(added)


def _needs(plan: Plan, project: str, sdist: Sdist) -> Iterator[tuple[list[str], str]]:
    """Specs that serve only together, and why."""
    if sdist.extends_cuda and plan.cuda:
        texts = [written(name, str(plan.cuda)) for name in _CUDA_TOOLS]
        reason = f"{project} compiles CUDA code, which takes the compiler and headers of the framework's CUDA"
        yield [*texts, *([_OLDER_GCC] if plan.cuda < _TAKES_GCC_12 and plan.platform == "linux-64" else [])], reason
    for package, header in lore().libraries_of(sdist.includes).items():
        yield [package], f"{project} is compiled from source, and includes {header}"
