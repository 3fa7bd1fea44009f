"""Packages' post-link scripts. They write the environment's path into files, so they run in it."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gpuenv.engine.engine import Engine
from gpuenv.environment.journal import Journal
from gpuenv.environment.tree import stamp_of
from gpuenv.hooks.activation import in_environment
from gpuenv.model.finding import Finding, GpuenvError
from gpuenv.model.plan import Package
from gpuenv.support.files import stays_inside

_MESSAGES = ".messages.txt"
_IN_PREFIX = r"""\"?(?:\$PREFIX|\$\{PREFIX\})\"?/([\w./+-]+)\"?"""
# After `>`, or as the last word of a command that makes a file.
_MADE = re.compile(rf"(?:(?<!>)>\s*{_IN_PREFIX}(?![^\s;&|)])|\b(?:mv|cp|ln)\s[^\n;&|]*?{_IN_PREFIX}[ \t]*(?![^\n;&|]))")
_TOUCHED = re.compile(rf"\btouch\s+{_IN_PREFIX}(?![^\s;&|)])")


def _scripts(prefix: Path, name: str) -> Iterator[Path]:
    return filter(Path.is_file, (prefix / f"bin/.{name}-post-link.sh", prefix / f"Scripts/.{name}-post-link.bat"))


def script_outputs(prefix: Path, name: str) -> list[str]:
    """The files that a package's script plainly writes whole.

    Comparing the folder before and after would find more, but could not tell them from a job's of the user's.
    """
    text = "\n".join(script.read_text("utf-8", "replace") for script in _scripts(prefix, name))
    empty = (path for path in _TOUCHED.findall(text) if not (stamp := stamp_of(prefix / path)) or stamp[0] == 0)
    paths = [*map("".join, _MADE.findall(text)), *empty]
    return [path for path in paths if stays_inside(path) and not (prefix / path).is_dir()]


def run_post_link_scripts(
    journal: Journal, engine: Engine, packages: Iterable[Package], native: bool
) -> Iterator[Finding]:
    for package in packages:
        for script in _scripts(journal.prefix, package.name):
            if not native:
                message = f"the post-link script of {package.name} was not run: it is for another platform"
                yield Finding("post-link-skipped", message, f"run {script.name} there, if the package needs it.")
            elif script.suffix == (".bat" if os.name == "nt" else ".sh"):
                outputs = dict.fromkeys([_MESSAGES, *script_outputs(journal.prefix, package.name)])
                with journal.watching(map(glob.escape, outputs), rewrites=True):
                    _run_script(engine, journal.prefix, package, script)


def _run_script(engine: Engine, prefix: Path, package: Package, script: Path) -> None:
    shell = ["cmd", "/d", "/c"] if os.name == "nt" else ["bash"]
    command, env = in_environment(prefix, [*shell, str(script)])
    told = {
        "PKG_NAME": package.name,
        "PKG_VERSION": package.version,
        "PKG_BUILDNUM": str(package.build_number),
    }
    outcome = engine.attempt(command, {**env, **told, "PREFIX": str(prefix)}, script.parent)
    messages = prefix / _MESSAGES
    said = messages.read_text("utf-8", "replace").strip() if messages.exists() else ""
    messages.unlink(missing_ok=True)
    if outcome.code != 0:
        message = f"the post-link script of {package} failed (exit {outcome.code})"
        fix = "choose another build of that package, or report it to its channel."
        raise GpuenvError("post-link-failed", message, fix, (*said.splitlines(), *outcome.tail))
    if said:
        engine.progress.step(said)
