"""A locked plan as a Dockerfile or an Apptainer definition. Each is one file, and needs no gpuenv to build.

A first stage installs with micromamba. Only the environment is copied from there onto the plain base.
"""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping

from gpuenv.deploy import layout
from gpuenv.deploy.layout import ACTIVATION, ENTRY, PREFIX, ROOT
from gpuenv.formats.explicit import explicit_text
from gpuenv.hooks.files import hook_files
from gpuenv.model.finding import Finding, InputError
from gpuenv.model.plan import Plan
from gpuenv.model.pypi_file import PypiFile
from gpuenv.support.secrets import without_secrets
from gpuenv.support.wording import listed

BASE, BUILDER = "debian:stable-slim", "mambaorg/micromamba:2"
_USE_PACK = "`gpuenv pack --format oci` makes the whole image on this machine."
_PIP = f"{ENTRY} python -m pip install --no-deps --no-cache-dir"
# Control codes, bytes that are not UTF-8, and what starts a template in Apptainer or a here-document in Docker.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f\udc80-\udcff]|(?<=\{)\{|(?<=<)<")


def dockerfile(plan: Plan) -> str:
    steps = ("RUN " + " \\\n && ".join(step) for step in _steps(plan))
    lines = [
        "# Written by gpuenv. Build it with `docker build -t NAME - < THIS_FILE`, and run it with `--gpus all`.",
        f"ARG BASE={BASE}\nARG BUILDER={BUILDER}\n",
        "FROM ${BUILDER} AS build\nUSER 0",
        *steps,
        f"\nFROM ${{BASE}}\nCOPY --from=build {ROOT} {ROOT}",
        f"COPY --from=build {layout.APPTAINER_START_FILE} {layout.APPTAINER_START_FILE}",
    ]
    return "\n".join(lines) + "\n" + image_settings(plan)


def image_settings(plan: Plan) -> str:
    """The last lines of a Dockerfile."""
    lines = [f"ENV {name}={json.dumps(value)}" for name, value in layout.image_variables(plan).items()]
    lines += [f"LABEL {name}={json.dumps(value)}" for name, value in layout.image_labels(plan).items()]
    return "\n".join([*lines, f'ENTRYPOINT ["{ENTRY}"]', 'CMD ["bash"]', ""])


def apptainer_definition(plan: Plan) -> str:
    variables = [f"export {name}={shlex.quote(value)}" for name, value in layout.image_variables(plan).items()]
    commands = (command for step in _steps(plan) for command in step)
    return "".join(
        [
            "# Written by gpuenv. Build it with `apptainer build NAME.sif THIS_FILE`, and run it with `--nv`.\n",
            f"Bootstrap: docker\nFrom: {BUILDER}\nStage: build\n",
            _section("post", ["set -e", *commands]),
            f"\nBootstrap: docker\nFrom: {BASE}\nStage: final\n",
            _section("files from build", [f"{ROOT} {ROOT}"]),
            _section("environment", [*variables, *layout.APPTAINER_START.splitlines()]),
            _section("labels", [f"{name} {value}" for name, value in layout.image_labels(plan).items()]),
            _section("runscript", ["[ $# -gt 0 ] || set -- bash", 'exec "$@"']),
        ]
    )


def _section(name: str, lines: list[str]) -> str:
    return f"\n%{name}\n" + "".join(f"    {line}\n" for line in lines)


def left_out(plan: Plan) -> Iterator[Finding]:
    """What a build elsewhere cannot do as gpuenv does here."""
    layout.require_linux(plan)
    if plan.setup.steps:
        message = f"the environment needs {listed(plan.setup.steps)}, which only gpuenv can run"
        raise InputError("not-exportable", message, _USE_PACK)
    files = {line: PypiFile.parse(line) for line in plan.pypi}
    if local := [line for line, file in files.items() if not file]:
        yield Finding("left-out", without_secrets(f"the image leaves out {listed(local)}"), _USE_PACK)
    if sources := [file.name for file in files.values() if file and not file.is_wheel]:
        message = f"{listed(sources)} must be built from source, and {BUILDER} has no git or compiler"
        yield Finding("not-exportable", message, f"name a first stage that has them. Or: {_USE_PACK}")
    urls = [*(package.url for package in plan.packages), *(file.url for file in files.values() if file)]
    if any(url.startswith("file:") for url in urls):
        yield Finding("not-exportable", "some packages are files of this machine, which the build must see", _USE_PACK)


def _steps(plan: Plan) -> Iterator[list[str]]:
    """Each step is a list of shell commands. A shell takes 128 kB at once, so each long list is a step."""
    yield [
        _write("/tmp/conda.txt", explicit_text(plan)),
        f"micromamba create --yes --no-rc --always-copy -r /tmp/mamba -p {PREFIX} -f /tmp/conda.txt",
    ]
    hooks = hook_files(plan.setup.variables, plan.platform, plan.site_packages)
    files = {**{path: text for path, text in hooks.items() if not path.endswith((".fish", ".ps1"))}, **plan.setup.files}
    yield [
        *_write_all({**{f"{PREFIX}/{path}": text for path, text in files.items()}, **layout.own_files()}),
        f"chmod +x {ENTRY}",
        f"micromamba shell activate --shell bash --prefix {PREFIX} > /tmp/activation.sh",
        f"grep -v -E '^(export )?(PATH|PS1)=' /tmp/activation.sh > {ACTIVATION}",
    ]
    if lines := [file.line for file in map(PypiFile.parse, plan.pypi) if file]:
        yield [_write("/tmp/pypi.txt", without_secrets("\n".join(lines))), f"{_PIP} -r /tmp/pypi.txt"]
    for wheel in plan.setup.wheel_files:
        commands = [f"{_PIP} --upgrade --target /tmp/wheel -- {_word(without_secrets(wheel.requirement))}"]
        for inside, path in wheel.files.items():
            mode, target = 755 if path.split("/")[-2:-1] == ["bin"] else 644, _word(f"{PREFIX}/{path}")
            commands.append(f"{{ [ -e {target} ] || install -D -m {mode} {_word(f'/tmp/wheel/{inside}')} {target}; }}")
        yield commands


def _write_all(files: Mapping[str, str]) -> list[str]:
    folders = (f"mkdir -p {_word(folder)}" for folder in sorted(set(map(posixpath.dirname, files))))
    return [*folders, *(_write(path, text) for path, text in files.items())]


def _write(path: str, text: str) -> str:
    """Each line is one quoted word, so that neither the file's own syntax nor the shell reads it."""
    lines = text.removesuffix("\n").split("\n")
    return " \\\n        ".join([f"printf '%b\\n' > {_word(path)}", *map(_for_printf, lines)])


def _for_printf(text: str) -> str:
    escaped = _UNSAFE.sub(lambda found: f"\\0{ord(found[0]) & 0xFF:03o}", text.replace("\\", "\\\\"))
    return "'" + escaped.replace("'", "'\\''") + "'"


def _word(text: str) -> str:
    return f'"$(printf %b {_for_printf(text)})"' if _UNSAFE.search(text) else shlex.quote(text)
