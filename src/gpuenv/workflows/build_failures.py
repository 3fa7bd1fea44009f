"""From a failed build's output to its cause."""

from __future__ import annotations

import re
import time

from gpuenv.diagnosis.logs import explain_text
from gpuenv.engine.pypi_building import BuildError
from gpuenv.model.finding import GpuenvError
from gpuenv.support.files import cache_folder, write_whole
from gpuenv.support.secrets import without_secrets

_ERROR_LINE = re.compile(r"\berror\b.{0,20}:|\bfatal\b|^\s*Killed", re.IGNORECASE)
_FIRST_ERRORS, _WIDTH = 3, 300


def explained(failure: BuildError) -> GpuenvError:
    """The log is kept in the cache, since the environment is rolled back."""
    log = without_secrets(failure.outcome.stdout + failure.outcome.stderr)
    name = re.sub(r"[^\w.-]", "-", failure.name)
    path = cache_folder() / "logs" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.log"
    write_whole(path, log)
    kept = f"The whole log is {path}"
    if found := next(iter(explain_text(log)), None):
        return GpuenvError(found.cause, f"{failure}: {found.message}\n{kept}", found.fix, found.evidence)
    # A compiler's own words come long before the traceback that ends the log.
    last = failure.outcome.tail
    first = [line.strip() for line in log.splitlines()[: -len(last)] if _ERROR_LINE.search(line)][:_FIRST_ERRORS]
    evidence = tuple(without_secrets(line)[:_WIDTH] for line in (*first, *last))
    return GpuenvError(failure.finding.cause, f"{failure}\n{kept}", failure.finding.fix, evidence)
