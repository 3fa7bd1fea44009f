"""Refusals that the tables alone can give, before any channel is contacted."""

from __future__ import annotations

from itertools import combinations

from gpuenv.cuda.architectures import architectures
from gpuenv.cuda.toolkits import LAST_ON_MACOS, matching_driver
from gpuenv.model.finding import RefusalError
from gpuenv.model.machine import Machine
from gpuenv.model.version import Version
from gpuenv.planning.exports import require_own_system
from gpuenv.planning.obstacles import (
    describe_gpus,
    fix_of,
    gpus_of,
    toolkit_needs,
    toolkit_obstacle,
)
from gpuenv.planning.parsed_profile import ParsedProfile, Wish
from gpuenv.planning.rules import Fit, known_toolkits, row_reach
from gpuenv.planning.wheel_choice import ADAPT, choose_wheels
from gpuenv.profiles.selectors import selects
from gpuenv.support.wording import listed


def precheck(parsed: ParsedProfile, fit: Fit) -> None:
    """Raise RefusalError where nothing in any channel could fit."""
    require_platform(parsed, fit.machines[0].platform)
    if not parsed.needs_gpu and not parsed.gpu_wheels:
        return
    for machine in fit.machines:
        _require_driver_for_gpus(machine)
    _require_shared_toolkit(fit)
    _require_pinned_toolkit(parsed, fit)
    for wish in parsed.gpu_wishes:
        _require_no_gap(wish, fit.machines[0].platform)
        if wish.stack.role == "library":
            _require_library(wish, fit)
        elif not any(spec.version for spec in parsed.cuda):
            _require_framework(wish, fit)
    choose_wheels(parsed, fit)


def passes_precheck(parsed: ParsedProfile, fit: Fit) -> bool:
    try:
        precheck(parsed, fit)
    except RefusalError:
        return False
    return True


def require_platform(parsed: ParsedProfile, platform: str) -> None:
    if (platforms := parsed.profile.platforms) and platform not in platforms:
        raise RefusalError(
            "platform-unsupported",
            f"{parsed.profile.name or 'the profile'} is for {listed(platforms)}, not for {platform}",
            f"pass --platform {platforms[0]}, or add {platform} to its `platforms`.",
        )
    require_own_system(parsed, platform)


def _require_driver_for_gpus(machine: Machine) -> None:
    if machine.platform == "osx-arm64":
        message = f"there is no CUDA for Apple silicon\nOn macOS it ended at {LAST_ON_MACOS}, on 10.13 for Intel."
        raise RefusalError("platform-unsupported", message, "plan for a Linux or Windows machine with --platform.")
    for gpu, capability in gpus_of([machine]):
        row = architectures().get(capability)
        if row and machine.driver and row.dropped_by(machine.driver):
            raise RefusalError(
                "gpu-arch-unsupported",
                f"driver {machine.driver} no longer supports {gpu}\n{row.family} ended with branch {row.last_driver}.",
                f"install driver {row.last_driver}.",
            )
        if row and machine.driver_cuda and machine.driver_cuda < row.first_toolkit:
            needed = matching_driver(row.first_toolkit, machine.platform)
            raise RefusalError(
                "driver-too-old",
                f"{machine.driver_text} is too old for {gpu}\n{toolkit_needs(gpu, capability)}",
                f"install driver {needed} or later.",
            )


def _require_shared_toolkit(fit: Fit) -> None:
    if fit.toolkits():
        return
    cards = [(machine, gpu) for machine in fit.machines for gpu, _ in gpus_of([machine])]
    singles = [Machine(m.platform, None, m.driver, m.driver_cuda, (gpu,), m.label) for m, gpu in cards]
    groups = [*combinations(singles, 1), *combinations(singles, 2), tuple(singles)]
    group = next((group for group in groups if not Fit(group, fit.leniency).toolkits()), fit.machines)
    names = [" in ".join(filter(None, (describe_gpus([machine]), machine.label))) for machine in group]
    facts = [_toolkit_range(name, Fit((machine,), fit.leniency)) for name, machine in zip(names, group, strict=True)]
    if len(group) == 1:
        obstacle = toolkit_obstacle(Fit(group), known_toolkits()[-1])
        message = f"no CUDA toolkit runs on {names[0]} on {group[0].platform}"
        cause = obstacle.cause if obstacle else "gpu-arch-unsupported"
        needs = [toolkit_needs(*found) for found in gpus_of(group)]
        raise RefusalError(cause, "\n".join([message, *needs]), "use another GPU or operating system.")
    raise RefusalError(
        "machines-conflict",
        "\n".join([f"no CUDA toolkit serves both {listed(names)}", *facts]),
        "make an environment for each, or update the older driver.",
    )


def _toolkit_range(name: str, fit: Fit) -> str:
    usable = fit.toolkits()
    span = f"CUDA {usable[0]} to {usable[-1]}" if usable else "no CUDA"
    return f"{name}, on {fit.machines[0].driver_text}, runs {span}."


def _require_pinned_toolkit(parsed: ParsedProfile, fit: Fit) -> None:
    named = parsed.named_toolkits
    pinned = [toolkit for toolkit in known_toolkits(fit.machines, named) if parsed.allows(toolkit)]
    pins = listed(spec for spec in parsed.cuda if spec.version)
    if not pinned:
        message = f"no CUDA release matches {pins}"
        raise RefusalError("unsatisfiable", message, "keep one CUDA pin, with a version that exists.")
    if not set(pinned) & set(fit.toolkits(named)):
        usable = fit.toolkits()
        nearest = pinned[0] if pinned[0] > usable[-1] else pinned[-1]
        _refuse(fit, nearest, f"{pins} cannot work on {describe_gpus(fit.machines)}", "")


def _require_framework(wish: Wish, fit: Fit) -> None:
    """A version so old, or a build string so exact, that its CUDA is known without looking."""
    asked = listed(wish.specs) or wish.stack.title
    headline = f"{asked} cannot work on {describe_gpus(fit.machines)}"
    if wish.built_for:
        _refuse(fit, wish.built_for, headline, f"That build is for CUDA {wish.built_for}.")
    newest = wish.stack.newest_cuda(wish.ceiling)
    if newest and newest < fit.toolkits()[0]:
        which = "That version" if wish.ceiling else "It"
        _refuse(fit, newest, headline, f"{which} has no build for a CUDA later than {newest}.")


def _refuse(fit: Fit, toolkit: Version, headline: str, detail: str) -> None:
    if obstacle := toolkit_obstacle(fit, toolkit):
        message = f"{headline}\n{obstacle.fact} {detail}".rstrip()
        raise RefusalError(obstacle.cause, message, fix_of(ADAPT, obstacle.remedy))


def _require_no_gap(wish: Wish, platform: str) -> None:
    for gap in wish.stack.gaps:
        lowest = max(filter(None, (spec.floor for spec in wish.specs)), default=None)
        if selects(gap.platform, platform) and lowest in gap.versions:
            message = f"{listed(wish.specs) or wish.stack.title} cannot use a GPU on {platform}\n{gap.reason}"
            raise RefusalError("platform-unsupported", message, gap.fix)


def _require_library(wish: Wish, fit: Fit) -> None:
    stack = wish.stack
    if fit.library_versions(stack):
        return
    facts = []
    for gpu, capability in gpus_of(fit.machines):
        rows = [row.versions for row in stack.kernels if fit.accepts(row_reach(row, capability, True))]
        oldest = min(Version.from_digits((row.only or row.sass).split()[0]) for row in stack.kernels)
        if rows:
            span = f"from {rows[0].since or 'the first'}" + (f" to before {rows[-1].before}" if rows[-1].before else "")
            facts.append(f"{gpu} takes its versions {span}.")
        else:
            facts.append(f"No version has code for {gpu}; the oldest GPU that it serves is {oldest}.")
    raise RefusalError(
        "gpu-arch-unsupported",
        "\n".join([f"no {stack.title} runs on {describe_gpus(fit.machines)}", *facts]),
        fix_of(stack.instead or f"leave {stack.package} out"),
    )
