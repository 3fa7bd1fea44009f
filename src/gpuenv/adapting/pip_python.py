"""Where a file leaves Python open, an older one changes less than raising each pin that has no wheel for the newest."""

from __future__ import annotations

from dataclasses import replace

from packaging.version import Version as PipVersion

from gpuenv.adapting.bench import Bench
from gpuenv.adapting.era import is_framework
from gpuenv.adapting.pip_conda import pip_versions
from gpuenv.adapting.pip_sources import Sources
from gpuenv.engine.pypi import OLDEST_PYTHON_FOR_UV
from gpuenv.model.version import Version
from gpuenv.profiles.draft import Line


def suit_python_to_pins(bench: Bench, sources: Sources) -> bool:
    """Whether Python was pinned. No other line gives way for it."""
    now = sources.resolver.python.major_minor
    older = [python for python in bench.parsed.pythons if OLDEST_PYTHON_FOR_UV <= python < now]
    needs = (need for need in bench.pip().values() if need.pinned and not (need.tag or is_framework(need.name)))
    pins = {name: PipVersion(text) for name, text in pip_versions({need.name: need.pinned for need in needs})}
    if not older or not pins:
        return False
    here = sources.first_compiled_wheels(pins)
    if all(version == pins[name] for name, version in here.items()):
        return False
    offers = {python: _on(sources, python).first_compiled_wheels({n: pins[n] for n in here}) for python in older}
    offers[now] = here
    closest = {(name, min(found[name] for found in offers.values() if name in found)) for name in here}
    lines = {need.name: str(need.public) for need in bench.pip().values() if not need.direct}
    lines = {name: lines[name] for name in sorted(sources.available(lines))}
    for python in sorted(offers, key=lambda each: (len(closest & offers[each].items()), each), reverse=True):
        if python == now:
            break
        if _on(sources, python).available(lines) == lines.keys() and _pin(bench, python):
            return True
    return False


def _on(sources: Sources, python: Version) -> Sources:
    """At its last patch, which is what conda installs."""
    return Sources(replace(sources.resolver, python=Version(f"{python}.99")), sources.pythons)


def _pin(bench: Bench, python: Version) -> bool:
    undo = bench.draft.checkpoint()
    if not bench.conda("python"):
        bench.draft.conda.append(Line(None, "python"))
    for line in bench.conda("python"):
        line.change(f"python={python}", "the pinned pip packages have their closest wheels for it")
    if not (solves := bench.attempt(bench.without_pip_pins(bench.standing)) is not None):
        undo()
    return solves
