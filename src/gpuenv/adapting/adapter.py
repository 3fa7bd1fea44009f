"""The steps of adapting, in order."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from gpuenv.adapting.bench import Bench, spec_of, written
from gpuenv.adapting.era import keep_python
from gpuenv.adapting.origins import choose_origins, claim_strays, name_back_end
from gpuenv.adapting.rounds import Settled, UnnamedFrameworkError, conda_settled, settle_both
from gpuenv.adapting.translating import asks_for_cpu, repair, translate
from gpuenv.adapting.wheels import (
    free_from_toolkit,
    is_cpu_by_oversight,
    replacement,
    settle_wheels,
)
from gpuenv.engine.engine import SolverInput
from gpuenv.model.finding import Finding, RefusalError
from gpuenv.model.plan import Plan
from gpuenv.model.version import Version
from gpuenv.planning.parsed_profile import from_wheels
from gpuenv.profiles.draft import Line


def adapt_draft(bench: Bench, pypi: bool) -> None:
    """Change the draft until conda solves it and uv resolves its pip lines."""
    repair(bench)
    claim_strays(bench)
    pythons = bench.parsed.pythons
    _read_indexes(bench)
    moves = pypi and from_wheels(bench.parsed, bench.platform) != bench.parsed
    why_wheels = "--pypi takes its makers' wheels" if pypi else None
    settled = _by_either_origin(bench, None if moves else _as_it_stands(bench), pythons, why_wheels)
    undo = bench.draft.checkpoint()
    if name_back_end(bench, settled.plan, settled.from_pypi):
        try:
            _settled(bench, None, pythons, why_wheels)
        except RefusalError as error:
            undo()
            message = f"the file names no framework, and none was added: {error}"
            bench.draft.warnings.append(Finding("gpu-stack-unknown", message, "add the one that the project uses."))
    if any(line.text and not line.before for line in bench.draft.pip) and not bench.conda("pip"):
        bench.draft.conda.append(Line(None, "pip", "for the entries under `pip:`"))


def _by_either_origin(bench: Bench, plan: Plan | None, pythons: tuple[Version, ...], why_wheels: str | None) -> Settled:
    start = bench.draft.checkpoint()
    in_conda = [wish for wish in bench.parsed.wishes if wish.stack.role == "framework"]
    has_several = len(in_conda) + len(bench.parsed.wheels) > 1
    try:
        settled = _settled(bench, plan, pythons, why_wheels)
    except RefusalError:
        if has_several and (rescued := _with_wheels_only(bench, start, pythons)):
            return rescued
        raise
    is_mixed = bench.parsed.frameworks and bench.parsed.gpu_wheels
    return (_with_wheels_only(bench, start, pythons) if settled.unresolved and is_mixed else None) or settled


def _with_wheels_only(bench: Bench, start: Callable[[], None], pythons: tuple[Version, ...]) -> Settled | None:
    """conda's build of one framework may hold CUDA, or a library such as protobuf, where another cannot have it."""
    undo = bench.draft.checkpoint()
    start()
    again = Bench(bench.draft, bench.machines, bench.engine, bench.allow_jit)
    with suppress(RefusalError):
        settled = _settled(again, None, pythons, "conda's build of it does not go with the other frameworks")
        if not settled.unresolved:
            return settled
    undo()
    return None


def _settled(bench: Bench, plan: Plan | None, pythons: tuple[Version, ...], why_wheels: str | None) -> Settled:
    """`plan` is that of a file whose conda list can stay."""
    if plan is None:
        keep_python(bench)
        translate(bench)
        plan = _first_settled(bench, why_wheels)
    return settle_both(bench, plan, pythons)


def _first_settled(bench: Bench, why_wheels: str | None) -> Plan:
    """A framework that comes in as a dependency, and does not fit, is named so that it can be settled first."""
    undo = bench.draft.checkpoint()
    choose_origins(bench, why_wheels)
    settle_wheels(bench)
    try:
        return conda_settled(bench, {})
    except UnnamedFrameworkError as error:
        undo()
        if any(bench.conda(stack.package) for stack in error.stacks):
            raise
        for stack in error.stacks:
            text = written(stack.package, None, "cuda*" if stack.has_cpu_builds else None)
            bench.draft.conda.append(Line(None, text, f"other packages need {stack.title}; this keeps it on the GPU"))
        return _first_settled(bench, why_wheels)
    except RefusalError:
        undo()
        if not free_from_toolkit(bench):
            raise
        return _first_settled(bench, why_wheels)


def _read_indexes(bench: Bench) -> None:
    """One request for all names is much faster than one for each."""
    names = tuple(spec_of(line).name for line in bench.standing)
    bench.engine.solve(SolverInput(bench.engine.options.channels, bench.platform, specs=(*names, "__nothing")))


def _as_it_stands(bench: Bench) -> Plan | None:
    if any(is_cpu_by_oversight(bench.parsed, wish) and replacement(bench, wish) for wish in bench.parsed.wheels):
        return None
    exist = all(map(bench.offers, bench.parsed.specs))
    plan = bench.attempt(bench.draft.profile) if exist else None
    parsed = bench.parsed
    wants_cpu = any(asks_for_cpu(bench, wish) for wish in parsed.wishes) or any(wish.cpu for wish in parsed.wheels)
    got_cpu = plan and any(warning.cause == "cpu-build" for warning in plan.warnings)
    return None if got_cpu and not wants_cpu else plan
