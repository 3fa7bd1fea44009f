"""Starting the proof in the activated environment, here or on the nodes that a launcher reaches."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from gpuenv.hooks.activation import activation_script, in_environment
from gpuenv.hooks.switch import is_venv, program_folders
from gpuenv.machine.probe import conda_platform
from gpuenv.model.catalogue import causes
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding
from gpuenv.model.proof import Node, Proof
from gpuenv.proof.order import Order, node_script
from gpuenv.proof.replies import read_replies
from gpuenv.proof.runs import Explain, tail
from gpuenv.proof.verdict import judge
from gpuenv.support import launcher
from gpuenv.support.wording import listed

# Each check has the time limit to itself; a whole node, with any wait in a queue, has so many of them.
_LIMITS_FOR_A_NODE = 5
# What Python before 3.4 says to the options that it is started with.
_TOO_OLD = "Unknown option: -I"


def prove(environment: Environment, python: Path, order: Order, via: str | None, explain: Explain) -> Proof:
    platform = environment.plan.platform if environment.plan else "win-64" if _needs_wine(python) else None
    if via is None and platform not in (None, conda_platform()):
        message = f"the environment is for {platform}, and this machine is {conda_platform()}"
        return Proof((Node(None, "unproved", findings=(causes()["other-platform"].finding(message),)),))
    with tempfile.TemporaryDirectory(prefix="gpuenv-", ignore_cleanup_errors=True) as scratch:
        launched = _launch(environment, python, order, via, None if via else scratch)
    return Proof(tuple(_judged(node, launched, order, via, explain) for node in launched.nodes))


def _judged(node: launcher.Node, launched: launcher.Launch, order: Order, via: str | None, explain: Explain) -> Node:
    name = node.name if via else None
    if not node.started and _TOO_OLD in launched.outcome.stderr:
        return Node(name, "unproved", findings=(causes()["python-too-old"].finding(),))
    if not node.finished and launched.dead and node.name not in launched.dead:
        message = f"{node.name} was stopped, since {listed(launched.dead)} failed"
        return Node(name, "unproved", findings=(Finding("node-silent", message, "leave out the nodes that failed."),))
    cut_short = None if node.finished else _cut_short(node, launched, order, via)
    return judge(name, read_replies(node.replies), order, explain, cut_short)


def _needs_wine(python: Path) -> bool:
    return python.suffix.lower() == ".exe" and os.name != "nt"


def _launch(
    environment: Environment, python: Path, order: Order, via: str | None, scratch: str | None
) -> launcher.Launch:
    prefix = environment.prefix
    is_conda, wine = (prefix / "conda-meta").is_dir(), _needs_wine(python)
    # An environment that only holds a compiler has no Python, and borrows gpuenv's.
    own_python = not is_conda or os.path.lexists(python) or any(prefix.glob("conda-meta/python-[0-9]*.json"))
    command, env = [str(python) if own_python else sys.executable, "-I", "-S"], None
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):  # which -I would ignore
        command.append("-B")
    activated = (is_conda or is_venv(prefix)) and not wine
    if activated and via is None:
        command, env = in_environment(prefix, command)
    elif environment.image:
        command = [sys.executable, "-m", "gpuenv", "run", "--prefix", str(environment.image), *command]
    elif activated:
        command = ["bash", "-c", activation_script(prefix) + 'exec "$@"', "gpuenv", *command]
    on_windows_path = program_folders(prefix, windows=True)
    arguments = {
        **order.to_json(),
        "prefix": str(prefix) if activated else None,
        "own_python": own_python,
        "wine_path": [os.path.relpath(each, prefix) for each in on_windows_path] if wine else None,
        "scratch": scratch,
    }
    return launcher.launch(
        node_script(),
        command,
        via=via,
        arguments=arguments,
        timeout=order.timeout * _LIMITS_FOR_A_NODE,
        env=env,
        other_pythons=("sh",) if activated else (),
    )


def _cut_short(node: launcher.Node, launched: launcher.Launch, order: Order, via: str | None) -> Finding:
    timed_out, evidence = launched.outcome.code is None, tail("\n".join(launched.evidence))
    how = "stopped before the end" if node.started else "did not answer" if via else "did not start"
    if timed_out:
        how = f"did not {'finish' if node.started else 'answer'} in {order.timeout * _LIMITS_FOR_A_NODE:g} s"
    if via:
        return causes()["node-silent"].finding(f"{node.name} {how}", evidence)
    if not node.started and not timed_out:
        fix = "check that it is a Python interpreter, and that it starts when run by hand."
        return Finding("probe-crashed", f"the environment's Python {how}", fix, evidence)
    return causes()["probe-hung" if timed_out else "probe-crashed"].finding(f"the environment's Python {how}", evidence)
