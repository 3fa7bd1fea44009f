"""Which of a stack's releases fit, told from its table alone."""

from __future__ import annotations

from collections.abc import Sequence

from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.planning.judge import Judge
from gpuenv.planning.parsed_profile import WantedPackage
from gpuenv.planning.sources.tables import table_build, toolkits_beside
from gpuenv.stacks.definitions import Stack


def fitting_releases(wanted: WantedPackage, judge: Judge, toolkits: Sequence[Version | None]) -> list[Span]:
    """The runs of wanted releases that could have a fitting build for one of the toolkits, oldest first."""
    return [span for span in _runs(wanted) if any(_fits(wanted, span.since, judge, toolkit) for toolkit in toolkits)]


def library_versions(stack: Stack, judge: Judge) -> list[Span]:
    """The unbroken runs of versions that serve every GPU, oldest first."""
    spans: list[Span] = []
    for run in fitting_releases(WantedPackage(stack), judge, [None]):
        since = spans.pop().since if spans and spans[-1].before == run.since else run.since
        spans.append(Span.of(since, run.before))
    return spans


def library_spec(stack: Stack, judge: Judge) -> str:
    """A version spec; it matches nothing where no version serves."""
    return "|".join(span.version_spec for span in library_versions(stack, judge)) or "<0"


def _runs(wanted: WantedPackage) -> list[Span]:
    """The wanted releases, cut wherever one of the stack's rows begins or ends."""
    stack, ceiling = wanted.stack, wanted.ceiling
    floor = stack.floor if stack.floor and (ceiling is None or stack.floor <= ceiling) else None
    lowest = max(filter(None, (spec.floor for spec in wanted.specs)), default=floor)
    spans = [row.versions for rows in (stack.kernels, stack.ceilings, stack.gaps, stack.additions) for row in rows]
    ends = {end for span in spans for end in (span.since, span.before) if end}
    cuts = sorted(end for end in ends if (not lowest or end > lowest) and (not ceiling or end <= ceiling))
    return list(map(Span.of, [lowest, *cuts], [*cuts, None]))


def _fits(wanted: WantedPackage, since: Version | None, judge: Judge, toolkit: Version | None) -> bool:
    stack, version = wanted.stack, since or Version("0")
    if toolkit is None:
        return not judge.obstacles(table_build(stack, version))
    built_for = wanted.built_for or min(toolkit, stack.newest_cuda(version) or toolkit)
    build = table_build(stack, version, [toolkit], built_for)
    return toolkit in toolkits_beside(built_for, [toolkit]) and bool(judge.toolkits_for(build))
