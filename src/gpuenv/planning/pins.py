"""The pins that keep an environment on builds that fit, each with its reason."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gpuenv.model.plan import Package, Pin
from gpuenv.model.span import Span
from gpuenv.model.version import Version
from gpuenv.planning.builds import toolkit_packages
from gpuenv.planning.obstacles import gpus_of
from gpuenv.planning.parsed_profile import ParsedProfile
from gpuenv.planning.rules import Fit
from gpuenv.stacks.definitions import Stack
from gpuenv.support.wording import listed

_CUDA_TOKEN = re.compile(r"cu(?:da)?_?\d+(?:\.\d+)?|cuda|gpu")


def gpu_names(fit: Fit) -> str:
    return listed(gpu.name or f"compute capability {capability}" for gpu, capability in gpus_of(fit.machines))


def gpu_pins(
    parsed: ParsedProfile, fit: Fit, libraries: Sequence[Stack], packages: Sequence[Package], cuda: Version | None
) -> Iterator[Pin]:
    installed = {package.name: package for package in packages}
    for wish in parsed.frameworks:
        package = installed[wish.stack.package]
        if wish.stack.has_cpu_builds and (token := _CUDA_TOKEN.search(package.build)):
            glob = f"{'*' if token.start() else ''}{token[0]}*"
            reason = f"a CUDA build with code for {gpu_names(fit)}; without this, conda may take a newer CPU build"
            yield Pin(f"{package.name}=*={glob}", reason)
    if cuda:
        for name in filter(installed.__contains__, toolkit_packages()):
            yield Pin(f"{name}={cuda}", _toolkit_reason(parsed, fit, cuda))
    for stack in libraries:
        for name in filter(installed.__contains__, (stack.package, *stack.names)):
            yield _library_pin(stack, installed[name], fit)


def _toolkit_reason(parsed: ParsedProfile, fit: Fit, cuda: Version) -> str:
    driver = fit.driver_cuda
    if asked := [spec.text for spec in parsed.cuda if spec.version]:
        return f"as asked ({listed(asked)}); it serves {gpu_names(fit)} on a driver for CUDA {driver}"
    if driver and cuda > driver:
        return f"the nearest toolkit that these builds take; a driver for CUDA {driver} loads its machine code"
    return f"the newest for these builds that serves {gpu_names(fit)} and is not above the driver's CUDA {driver}"


def _library_pin(stack: Stack, package: Package, fit: Fit) -> Pin:
    version = Version(package.version)
    span = next(span for span in fit.library_versions(stack) if version in span)
    since = max(filter(None, (span.since, Version(str(version.major)))))
    before = min(filter(None, (span.before, Version(str(version.major + 1)))))
    reason = f"the {stack.title} releases of this major version that have code for {gpu_names(fit)}"
    return Pin(f"{package.name}{Span(f'{since}..{before}').version_spec}", reason)
