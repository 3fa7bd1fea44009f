"""Importing modules in an environment, in a child process that may crash or hang."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gpuenv.hooks.activation import in_environment
from gpuenv.model.environment import Environment
from gpuenv.support.process import attempt
from gpuenv.support.values import from_data


@dataclass(frozen=True)
class Imported:
    module: str
    # The module that was not found: this one, or one that it imports.
    missing: str | None = None
    error: str = ""
    # It began to load, and the process ended there.
    started: bool = False

    @property
    def is_good(self) -> bool:
        return not (self.missing or self.error)


def import_modules(
    environment: Environment, load: Sequence[str], find: Sequence[str], timeout: float
) -> dict[str, Imported]:
    """`load` are imported, and `find` only looked for. After a crash the rest go to a new process."""
    results: dict[str, Imported] = {}
    while left := [module for module in (*find, *load) if module not in results]:
        order = {"find": [name for name in find if name in left], "load": [name for name in load if name in left]}
        records, ending, is_late = _run(environment, order, timeout)
        results |= records
        stopped = next((record for record in records.values() if record.started), None)
        # A time limit may be spent on all the modules together; one is blamed only if it had it to itself.
        if stopped and is_late and stopped.module != order["load"][0]:
            del results[stopped.module]
        elif stopped:
            # The failures before it have not had their second try.
            results = {name: each for name, each in results.items() if each.is_good or name not in order["load"]}
            results[stopped.module] = replace(stopped, error=ending, started=False)
            same_package = (name for name in left if name.partition(".")[0] == stopped.module.partition(".")[0])
            results |= {name: Imported(name, error=ending) for name in same_package if name not in results}
        elif not records:
            results |= {name: Imported(name, error=ending) for name in left}
    return results


def _run(
    environment: Environment, order: dict[str, list[str]], timeout: float
) -> tuple[dict[str, Imported], str, bool]:
    """The last record of each module, words for how the process ended, and whether its time ran out."""
    script = (Path(__file__).parent / "probes" / "imports.py").read_text("utf-8")
    with tempfile.TemporaryDirectory(prefix="gpuenv-", ignore_cleanup_errors=True) as scratch:
        Path(scratch, "order").write_text(json.dumps(order))
        Path(scratch, "imports-probe.py").write_text(script, "utf-8")
        Path(scratch, "records").touch()
        command, env = in_environment(environment.prefix, [str(environment.python), "imports-probe.py"])
        outcome = attempt(command, env=env, cwd=Path(scratch), timeout=timeout)
        lines = Path(scratch, "records").read_text("utf-8").split("\n")[:-1]
    records = [from_data(json.loads(line), Imported, "the probe's reply") for line in lines]
    is_late = outcome.code is None
    how = f"did not finish in {timeout:g} s" if is_late else f"ended Python with exit code {outcome.code}"
    return {record.module: record for record in records}, "\n".join([*outcome.tail, f"the import {how}"]), is_late
