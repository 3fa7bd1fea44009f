"""The steps that write the environment's own path into files, and so run at its final place."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from gpuenv.engine.engine import Engine
from gpuenv.hooks.activation import in_environment
from gpuenv.model.environment import Environment
from gpuenv.model.finding import Finding, GpuenvError, InputError
from gpuenv.model.plan import Package
from gpuenv.stacks.definitions import PREFIX_PLACEHOLDER
from gpuenv.stacks.folders import stack_module
from gpuenv.support.files import write_whole


def run_post_link_scripts(engine: Engine, prefix: Path, packages: Iterable[Package], native: bool) -> Iterator[Finding]:
    for package in packages:
        scripts = (
            prefix / f"bin/.{package.name}-post-link.sh",
            prefix / f"Scripts/.{package.name}-post-link.bat",
        )
        for script in filter(Path.exists, scripts):
            if not native:
                message = f"the post-link script of {package.name} was not run: it is for another platform"
                yield Finding("post-link-skipped", message, f"run {script.name} there, if the package needs it.")
            elif script.suffix == (".bat" if os.name == "nt" else ".sh"):
                _run_script(engine, prefix, package, script)


def _run_script(engine: Engine, prefix: Path, package: Package, script: Path) -> None:
    shell = ["cmd", "/d", "/c"] if os.name == "nt" else ["bash"]
    command, env = in_environment(prefix, [*shell, str(script)])
    told = {
        "PKG_NAME": package.name,
        "PKG_VERSION": package.version,
        "PKG_BUILDNUM": str(package.build_number),
    }
    outcome = engine.attempt(command, {**env, **told, "PREFIX": str(prefix)}, script.parent)
    messages = prefix / ".messages.txt"
    said = messages.read_text("utf-8", "replace").strip() if messages.exists() else ""
    messages.unlink(missing_ok=True)
    if outcome.code != 0:
        message = f"the post-link script of {package} failed (exit {outcome.code})"
        fix = "choose another build of that package, or report it to its channel."
        raise GpuenvError("post-link-failed", message, fix, (*said.splitlines(), *outcome.tail))
    if said:
        engine.progress.step(said)


def _fill_in_prefix(environment: Environment) -> None:
    """As an installer does in a package's text files, and so with forward slashes on Windows."""
    for name, text in environment.plan.setup.files.items() if environment.plan else ():
        if PREFIX_PLACEHOLDER in text and (path := environment.prefix / name).is_file():
            written = path.read_bytes().decode("utf-8", "surrogateescape")  # the user may have edited it
            write_whole(path, written.replace(PREFIX_PLACEHOLDER, environment.prefix.as_posix()))


def run_steps(environment: Environment, steps: Iterable[str]) -> None:
    _fill_in_prefix(environment)
    for step in steps:
        stack, _, name = step.partition(":")
        # The names may come from a lock, so only what a stack lists is ever called.
        known = stack_module(stack, "steps")
        if name not in getattr(known, "__all__", ()):
            raise InputError("newer-format", f"this gpuenv has no post-install step {step!r}", "upgrade gpuenv.")
        getattr(known, name)(environment)
