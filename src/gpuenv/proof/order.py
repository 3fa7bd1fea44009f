"""What a node is told: which checks to run, on which GPUs, and the code to run them with."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from gpuenv.machine.detect import probe_script
from gpuenv.model.plan import Plan
from gpuenv.model.version import Version
from gpuenv.stacks.folders import stack_folders
from gpuenv.stacks.proofs import StackProof, check_names, stack_proofs
from gpuenv.support.text import read_text
from gpuenv.support.values import to_data

_PACKAGE = Path(__file__).parents[1]
_SOURCES = ("proof/probes/worker.py", "stacks/probes/*.py")
_SPEC_NAME = re.compile(r"(?:.*::)?\s*([\w.-]*)")


@dataclass(frozen=True)
class Order:
    # None for an environment that gpuenv did not make.
    plan: Plan | None
    bench: bool
    # Seconds for each check.
    timeout: float

    @property
    def capabilities(self) -> tuple[Version, ...]:
        """Of the GPUs that the environment was made for; empty where any will do."""
        machines = self.plan.machines if self.plan else ()
        return tuple(sorted({gpu.capability for each in machines for gpu in each.gpus if gpu.capability}))

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(entry for entry in self._listed if entry not in check_names())

    @property
    def named(self) -> tuple[str, ...] | None:
        """The checks that the profile names. None, for all, also where it names only scripts."""
        if self.plan is None or self.plan.profile.checks is None:
            return None
        names = tuple(entry for entry in self._listed if entry in check_names())
        return None if self.scripts and not names else names

    @property
    def _listed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.plan.profile.checks or ())) if self.plan else ()

    def checks_of(self, stack: StackProof) -> tuple[str, ...]:
        """Those that follow `load`. `libraries` comes after the others, which load theirs on first use."""
        wanted = [name for name in (*stack.checks, "libraries") if self.named is None or name in self.named]
        return (*wanted, "bench") if self.bench else tuple(wanted)

    def to_json(self) -> dict[str, object]:
        capabilities = [capability.major_minor for capability in self.capabilities]
        needs_machine_code = self.plan and not self.plan.allow_jit
        return {
            "planned": self.plan is not None,
            "fitting": [str(capability) for capability in capabilities],
            "targets": [capability.parts for capability in capabilities if needs_machine_code],
            "asked_for": self._asked_for(),
            "stacks": {
                name: to_data(replace(stack, checks=self.checks_of(stack))) for name, stack in stack_proofs().items()
            },
            "scripts": self.scripts,
            "timeout": self.timeout,
            "detection": probe_script(),
            "sources": _sources(),
        }

    def _asked_for(self) -> list[str]:
        """A stack that the profile asked for is checked even if nothing is left of it."""
        if self.plan is None:
            return []
        names = [name for each in self.plan.profile.dependencies for name in _SPEC_NAME.findall(each.text)[:1]]
        return [name for name in names if self.plan.package(name)]


def node_script() -> str:
    return (_PACKAGE / "proof" / "probes" / "node.py").read_text("utf-8")


def _sources() -> dict[str, str]:
    """Under the names that they have here, in packages emptied of all else. An outside stack lies among ours."""
    paths = [path for pattern in _SOURCES for path in _PACKAGE.glob(pattern)]
    texts = {f"gpuenv/{path.relative_to(_PACKAGE).as_posix()}": path.read_text("utf-8") for path in paths}
    for stack, known in stack_folders().items():
        texts |= {f"gpuenv/stacks/{stack}/{path.name}": read_text(path, 1) for path in known.path.glob("probe*.py")}
    folders = {folder for name in texts for folder in PurePosixPath(name).parents[:-1]}
    return {**{f"{folder}/__init__.py": "" for folder in folders}, **texts}
