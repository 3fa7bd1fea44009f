"""Holding wheels to the hard rules, from the tables alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gpuenv.cuda.code import Reach
from gpuenv.cuda.toolkits import can_load
from gpuenv.model.finding import RefusalError
from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.planning.obstacles import Obstacle, describe_gpus, fix_of, gpus_of, toolkit_obstacle
from gpuenv.planning.parsed_profile import PYTHONS, ParsedProfile
from gpuenv.planning.rules import Fit, build_reach, kernels_of
from gpuenv.planning.wheel_wishes import WheelWish
from gpuenv.profiles.selectors import selects
from gpuenv.stacks.wheels import Release
from gpuenv.support.wording import listed

ADAPT = "let `gpuenv adapt FILE` find the closest versions that work"


@dataclass(frozen=True)
class WheelChoice:
    wish: WheelWish
    # The newest that fits, which is the one that pip will take.
    release: Release
    # The unbroken run of fitting versions that ends with it.
    versions: Span
    pythons: tuple[Version, ...]

    @property
    def version(self) -> Version:
        pinned = (Version(need.pinned) for need in self.wish.own if need.pinned)
        return next(pinned, self.release.versions.since or Version("0"))


def choose_wheels(parsed: ParsedProfile, fit: Fit) -> list[WheelChoice]:
    """Raises RefusalError where a framework has no wheel that fits."""
    wishes = parsed.gpu_wheels
    offers = [[row for row in wish.releases() if not obstacle_of(wish, row, parsed, fit)] for wish in wishes]
    # Or the first framework's newest release could take a Python that the second has no wheel for.
    served = [{python for row in rows for python in pythons_of(row, parsed.pythons)} for rows in offers]
    pythons = tuple(python for python in parsed.pythons if all(python in each for each in served)) or parsed.pythons
    choices = []
    for wish, fitting in zip(wishes, offers, strict=True):
        usable = [row for row in fitting if pythons_of(row, pythons)]
        if not usable:
            raise _wrong_python(wish, fitting, parsed) if fitting else _refusal(wish, wish.releases(), parsed, fit)
        best = max(usable, key=lambda row: (_end(row), preference(row, fit)))
        pythons = pythons_of(best, pythons)
        choices.append(WheelChoice(wish, best, _run(best, fitting), pythons))
    return choices


def _end(row: Release) -> Version:
    return row.versions.before or Version("9999")


def preference(row: Release, fit: Fit) -> tuple[bool, Version]:
    """Among one version's builds: the newest toolkit that is not above the driver."""
    return fit.driver_cuda is None or row.cuda <= fit.driver_cuda, row.cuda


def pythons_of(row: Release, pythons: Sequence[Version]) -> tuple[Version, ...]:
    """A Python that is newer than the table is left to the newest releases."""
    known = tuple(python for python in pythons if python in row.python)
    newer = row.versions.before is None and row.python.before and min(pythons, default=PYTHONS[0]) >= row.python.before
    return tuple(pythons) if newer else known


def _run(best: Release, fitting: Sequence[Release]) -> Span:
    since = best.versions.since
    for row in reversed(fitting):
        if since and row.versions.before == since and (row.project, row.extra) == (best.project, best.extra):
            since = row.versions.since
    return Span(f"{since or ''}..{best.versions.before or ''}")


def toolkits_for(row: Release, parsed: ParsedProfile, fit: Fit) -> list[Version]:
    """The conda toolkits that could go with a wheel that brings none."""
    return [t for t in fit.toolkits(parsed.named_toolkits) if row.toolkit and t in row.toolkit and parsed.allows(t)]


def obstacle_of(wish: WheelWish, row: Release, parsed: ParsedProfile, fit: Fit) -> Obstacle | None:
    return next(_obstacles(wish, row, parsed, fit), None)


def _obstacles(wish: WheelWish, row: Release, parsed: ParsedProfile, fit: Fit) -> Iterator[Obstacle]:
    stack, version, platform = wish.wheels.stack, row.versions.since or Version("0"), fit.machines[0].platform
    if platform.startswith("osx"):
        yield Obstacle("platform-unsupported", "There are no CUDA wheels for macOS.")
    for gap in stack.gaps:
        if selects(gap.platform, platform) and version in gap.versions:
            yield Obstacle("platform-unsupported", gap.reason, gap.fix.rstrip("."))
    if not wish.needs and (reason := _not_in_default_index(wish, row, platform)):
        yield Obstacle("cuda-wheel-index-missing", reason)
    if obstacle := toolkit_obstacle(fit, row.cuda):
        yield obstacle
    if not fit.takes_build(stack, version, row.cuda):
        yield _missing_code(wish, row, fit)
    if row.toolkit and not toolkits_for(row, parsed, fit):
        pins = listed(spec for spec in parsed.cuda if spec.version)
        yield Obstacle("cuda-version-mismatch", f"It cannot load the libraries of {pins}.", "remove that pin")


def _not_in_default_index(wish: WheelWish, row: Release, platform: str) -> str:
    known = wish.wheels
    if (known.cpu_on_windows and platform.startswith("win")) or (known.cpu_by_default and not row.extra):
        return f"Its CUDA builds are only in {known.index.format(tag=f'cu{row.cuda.digits}')}."
    return ""


def _missing_code(wish: WheelWish, row: Release, fit: Fit) -> Obstacle:
    stack, version = wish.wheels.stack, row.versions.since or Version("0")
    gpu, found = min(
        ((gpu, build_reach(stack, version, row.cuda, capability)) for gpu, capability in gpus_of(fit.machines)),
        key=lambda pair: pair[1],
    )
    kernels = kernels_of(stack, version, row.cuda)
    only = f", only for sm_{', '.join(kernels.sass.split())}" if kernels else ""
    remedy = "pass --allow-jit to try its PTX" if found == Reach.JIT and not fit.accepts(found) else ""
    return Obstacle("gpu-arch-unsupported", f"It has no machine code for {gpu}{only}.", remedy)


def _refusal(wish: WheelWish, rows: Sequence[Release], parsed: ParsedProfile, fit: Fit) -> RefusalError:
    if not rows:
        cuda = f" for CUDA {wish.cuda}" if wish.cuda else ""
        return RefusalError("package-not-found", f"gpuenv knows of no wheel of {wish}{cuda}", fix_of(ADAPT))
    judged = [(row, obstacle) for row in rows if (obstacle := obstacle_of(wish, row, parsed, fit))]
    loadable = [pair for pair in judged if all(can_load(machine, pair[0].cuda) for machine in fit.machines)]
    too_new = [pair for pair in judged if pair[1].cause == "driver-too-old"]
    row, obstacle = too_new[0] if too_new else (loadable or judged)[-1]
    which = "Its wheel" if len(rows) == 1 else "The nearest wheel"
    message = f"{wish} cannot work on {describe_gpus(fit.machines)}\n{which} is for CUDA {row.cuda}. {obstacle.fact}"
    return RefusalError(
        obstacle.cause, message, fix_of("" if wish.moved else ADAPT, obstacle.remedy, "drop --pypi" * wish.moved)
    )


def _wrong_python(wish: WheelWish, rows: Sequence[Release], parsed: ParsedProfile) -> RefusalError:
    served = [python for python in PYTHONS if any(python in row.python for row in rows)]
    asked = listed(spec for spec in parsed.specs if spec.name == "python") or "the other wheels' Python"
    message = (
        f"{wish} has no wheel that fits the GPU for {asked}\nThose that fit are for Python {served[0]} to {served[-1]}."
    )
    return RefusalError("unsatisfiable", message, fix_of(f"ask for python={served[-1]}", ADAPT))


def could_serve(wish: WheelWish, parsed: ParsedProfile, fit: Fit) -> bool:
    try:
        return bool(choose_wheels(replace(parsed, wheels=(wish,)), fit))
    except RefusalError:
        return False
