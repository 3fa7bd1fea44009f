"""Prove an environment, and keep the proof with it."""

from __future__ import annotations

from pathlib import Path

from gpuenv.environment.interpreters import find_interpreter, prefix_of_interpreter
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding
from gpuenv.model.proof import Proof
from gpuenv.proof.order import Order
from gpuenv.proof.prove import prove
from gpuenv.proof.store import save_proof
from gpuenv.repair.outside import with_exact_fixes
from gpuenv.workflows.examine import with_file_faults
from gpuenv.workflows.unprobed import with_unprobed

SECONDS = 180
# The driver can take most of an hour to compile a framework's PTX.
_SECONDS_WITH_PTX = 3600


def check(
    environment: Environment, *, via: str | None = None, bench: bool = False, timeout: float | None = None
) -> Proof:
    """`via` is a launcher's command line, and `timeout` the seconds that each check may take."""
    proof = with_file_faults(run_probes(environment, via=via, bench=bench, timeout=timeout), environment)
    if environment.plan is not None:
        save_proof(environment, proof)
    return proof


def check_python(python: str, *, via: str | None = None, bench: bool = False, timeout: float | None = None) -> Proof:
    """Prove whatever this interpreter imports, on every visible GPU. Nothing is saved."""
    path = find_interpreter(python, must_be_here=via is None)
    environment = Environment(prefix_of_interpreter(path))
    return with_file_faults(_prove_all(environment, path, Order(None, bench, timeout or SECONDS), via), environment)


def run_probes(
    environment: Environment, *, via: str | None = None, bench: bool = False, timeout: float | None = None
) -> Proof:
    """What running shows, without what the files show."""
    plan = environment.plan
    order = Order(plan, bench, timeout or (_SECONDS_WITH_PTX if plan and plan.allow_jit else SECONDS))
    proof = _prove_all(environment, environment.python, order, via)
    if plan is not None and plan.profile.project:
        from gpuenv.proof.imports import with_imports

        proof = with_imports(proof, environment, order.timeout, _explain)
    return proof


def _prove_all(environment: Environment, python: Path, order: Order, via: str | None) -> Proof:
    proof = with_unprobed(prove(environment, python, order, via, _explain), environment.prefix, order)
    return Proof(tuple(node if node.name else with_exact_fixes(node) for node in proof.nodes))


def _explain(text: str) -> list[Finding]:
    from gpuenv.diagnosis.logs import explain_text

    return explain_text(text)
