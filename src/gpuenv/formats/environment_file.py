"""Writing an outline as an environment.yml that plain conda, mamba and micromamba read."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

import yaml

from gpuenv.model.outline import Outline
from gpuenv.model.plan import Pin
from gpuenv.support.secrets import holds_secret, without_secrets
from gpuenv.support.specs import spec_name
from gpuenv.support.wording import listed

_WIDTH = 110


def environment_file(outline: Outline) -> str:
    profile, needs = outline.profile, outline.needs
    lines = [*_header(outline), f"name: {_scalar(profile.name)}", "channels:"]
    # No `nodefaults`: conda 26's --dry-run takes it for the name of a channel.
    lines += [f"  - {_scalar(channel)}" for channel in outline.channels]
    lines += ["dependencies:", *(f"  - {_scalar(spec)}" for spec in outline.specs)]
    # The format has no way to bind a package without installing it.
    pins = (*needs.pins, *needs.limits)
    narrowed = {spec_name(spec) for spec in (*outline.specs, *(p.spec for p in pins)) if spec != spec_name(spec)}
    lines += [line for pin in pins if pin.spec not in narrowed for line in _pin(pin)]
    if profile.pip:
        lines += ["  - pip:", *(f"      - {_scalar(line.text)}" for line in profile.pip)]
    if variables := {name: value for name, value in profile.variables.items() if not holds_secret(value)}:
        lines += ["variables:", *(f"  {_exact(name)}: {_exact(value)}" for name, value in variables.items())]
    return "\n".join(lines) + "\n"


def _scalar(text: str | None) -> str:
    return _exact(text and without_secrets(text))


def _exact(text: str | None) -> str:
    # Quoted where it has a line break, or anything that could be taken for a selector.
    style = None if re.fullmatch(r"[ -~]*", text or "") and "#" not in (text or "") else '"'
    dumped: str = yaml.safe_dump([text], default_style=style, width=1 << 30, allow_unicode=False)
    return dumped.removeprefix("- ").removesuffix("\n")


def _comment(text: str, indent: str = "") -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in without_secrets(text))
    start = f"{indent}# "
    return textwrap.wrap(printable, _WIDTH, initial_indent=start, subsequent_indent=start, break_on_hyphens=False)


def _pin(pin: Pin) -> list[str]:
    return [*_comment(pin.reason, "  "), f"  - {_scalar(pin.spec)}"]


def _header(outline: Outline) -> Iterator[str]:
    yield from _comment(outline.profile.summary)
    yield from _comment(f"Exported by gpuenv for {outline.platform}{outline.target and ': '}{outline.target}.")
    if outline.target:
        yield "#"
        yield "# On a machine with no NVIDIA driver, such as a login node, tell conda which CUDA to assume:"
        if outline.platform.startswith("win"):
            yield from (f"#   set CONDA_OVERRIDE_CUDA={outline.driver_cuda}", "#   conda env create -f THIS_FILE")
        else:
            yield f"#   CONDA_OVERRIDE_CUDA={outline.driver_cuda} conda env create -f THIS_FILE"
    yield "#"
    yield from _comment(" ".join(_left_out(outline)))


def _left_out(outline: Outline) -> Iterator[str]:
    setup = outline.needs.setup
    names = [variable.name for variable in setup.variables if not variable.literal]
    yield "This file carries no activation hooks" + (f", so it does not set {listed(names)}." if names else ".")
    if setup.files:
        yield f"It does not write {listed(setup.files)}."
    if setup.steps:
        yield f"It does not run gpuenv's steps {listed(setup.steps)}."
    for choice in outline.choices:
        for wheel in choice.needs.setup.wheel_files:
            yield f"With {choice} it lacks files from {wheel.requirement}: {wheel.reason}."
        if packages := [spec_name(pin.spec) for pin in choice.needs.pins[1:]]:
            yield f"With {choice}, see that {listed(packages)} is installed."
    yield "For a complete environment use `gpuenv create`, or the package that `gpuenv build` makes."
