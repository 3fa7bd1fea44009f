"""Prove an environment, and keep the proof with it."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding, InputError
from gpuenv.model.proof import Proof
from gpuenv.proof.order import Order
from gpuenv.proof.prove import prove
from gpuenv.proof.store import save_proof
from gpuenv.workflows.unprobed import with_unprobed

SECONDS = 180
# The driver can take most of an hour to compile a framework's PTX.
_SECONDS_WITH_PTX = 3600


def check(
    environment: Environment, *, via: str | None = None, bench: bool = False, timeout: float | None = None
) -> Proof:
    """`via` is a launcher's command line, and `timeout` the seconds that each check may take."""
    plan = environment.plan
    order = Order(plan, bench, timeout or (_SECONDS_WITH_PTX if plan and plan.allow_jit else SECONDS))
    proof = _prove_all(environment, environment.python, order, via)
    if plan is not None and plan.profile.project:
        from gpuenv.proof.imports import with_imports

        proof = with_imports(proof, environment, order.timeout, _explain)
    if plan is not None:
        save_proof(environment, proof)
    return proof


def check_python(python: str, *, via: str | None = None, bench: bool = False, timeout: float | None = None) -> Proof:
    """Prove whatever this interpreter imports, on every visible GPU. Nothing is saved."""
    path = _interpreter(os.path.expanduser(python), must_be_here=via is None)
    prefix = path.parent.parent if path.parent.name in ("bin", "Scripts") else path.parent
    return _prove_all(Environment(prefix), path, Order(None, bench, timeout or SECONDS), via)


def _prove_all(environment: Environment, python: Path, order: Order, via: str | None) -> Proof:
    return with_unprobed(prove(environment, python, order, via, _explain), environment.prefix, order)


def _interpreter(python: str, must_be_here: bool) -> Path:
    """Links are not followed, since a venv's Python is a link to another."""
    found = shutil.which(python) or (python.lower().endswith(".exe") and os.path.isfile(python) and python)
    if found and (must_be_here or os.path.dirname(python)):
        return Path(os.path.abspath(found))
    if must_be_here or not python:
        fix = "give the interpreter, as in --python ENV/bin/python."
        raise InputError("usage", f"--python: {python!r} is not a program", fix)
    return Path(python)


def _explain(text: str) -> list[Finding]:
    from gpuenv.diagnosis.logs import explain_text

    return explain_text(text)
