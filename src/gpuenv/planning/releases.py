"""Which of a framework's releases fit, told from the tables alone."""

from __future__ import annotations

from collections.abc import Sequence

from gpuenv.cuda.toolkits import FIRST_MINOR_COMPATIBLE
from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.planning.parsed_profile import Wish
from gpuenv.planning.rules import Fit
from gpuenv.profiles.selectors import selects


def fitting_releases(wish: Wish, fit: Fit, toolkits: Sequence[Version]) -> list[Span]:
    """The runs of wanted releases that could have a fitting build for one of the toolkits, oldest first."""
    return [span for span in _runs(wish) if any(_fits(wish, span.since, fit, toolkit) for toolkit in toolkits)]


def _runs(wish: Wish) -> list[Span]:
    """The wanted releases, cut wherever one of the stack's rows begins or ends."""
    stack, ceiling = wish.stack, wish.ceiling
    floor = stack.floor if stack.floor and (ceiling is None or stack.floor <= ceiling) else None
    lowest = max(filter(None, (spec.floor for spec in wish.specs)), default=floor)
    spans = [row.versions for rows in (stack.kernels, stack.ceilings, stack.gaps, stack.additions) for row in rows]
    ends = {end for span in spans for end in (span.since, span.before) if end}
    cuts = sorted(end for end in ends if (not lowest or end > lowest) and (not ceiling or end <= ceiling))
    starts, stops = [lowest, *cuts], [*cuts, None]
    return [Span(f"{start or ''}..{stop or ''}") for start, stop in zip(starts, stops, strict=True)]


def _fits(wish: Wish, since: Version | None, fit: Fit, toolkit: Version) -> bool:
    stack, version = wish.stack, since or Version("0")
    if any(version in gap.versions and selects(gap.platform, fit.machines[0].platform) for gap in stack.gaps):
        return False
    built_for = wish.built_for or min(toolkit, stack.newest_cuda(version) or toolkit)
    later_minor = FIRST_MINOR_COMPATIBLE <= toolkit.major == built_for.major and built_for < toolkit
    return (built_for == toolkit or later_minor) and fit.takes_build(stack, version, built_for)
