"""What every image has in common: where its environment lies, how it starts, and what it tells the runtime."""

from __future__ import annotations

import json
from pathlib import Path

from gpuenv.cuda.toolkits import FIRST_MINOR_COMPATIBLE
from gpuenv.model.finding import InputError
from gpuenv.model.plan import Plan

FORMAT = 1
# Not /opt/gpuenv, where a site may have installed gpuenv itself.
ROOT = "/opt/gpuenv-image"
PREFIX = f"{ROOT}/env"
MANIFEST = f"{ROOT}/image.json"
# Runs its arguments, activated.
ENTRY = f"{ROOT}/run"
# Shell code for the environment's own variables and scripts. It is written where the packages are at hand.
ACTIVATION = f"{ROOT}/activation.sh"

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_ACTIVATE = f"""\
export CONDA_PREFIX={PREFIX}
case ${{PATH-}} in {PREFIX}/bin:*) ;; *) export PATH="{PREFIX}/bin:${{PATH:-{_PATH}}}" ;; esac
. {ACTIVATION} </dev/null >&2
"""
# `apptainer exec` passes over the entry point. --nv puts the driver here, and only a SIF knows that by itself.
_FOR_APPTAINER = """\
case :${LD_LIBRARY_PATH-}: in *:/.singularity.d/libs:*) ;; *)
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/.singularity.d/libs" ;;
esac
"""
APPTAINER_START = f"{_ACTIVATE}{_FOR_APPTAINER}"
APPTAINER_START_FILE = "/.singularity.d/env/99-zz-gpuenv.sh"


def require_linux(plan: Plan) -> None:
    if not plan.platform.startswith("linux"):
        raise InputError("not-exportable", f"an image is for Linux, not {plan.platform}", "give --platform linux-64.")


def own_files() -> dict[str, str]:
    """Text by absolute path."""
    frozen = {"message": "It is part of an image. Change its source, and make the image again."}
    return {
        MANIFEST: json.dumps({"format": FORMAT}) + "\n",
        ENTRY: f'#!/bin/bash\n{_ACTIVATE}exec "$@"\n',
        f"{PREFIX}/conda-meta/frozen": json.dumps(frozen) + "\n",
        APPTAINER_START_FILE: APPTAINER_START,
    }


def image_variables(plan: Plan) -> dict[str, str]:
    """None holds a user's text, since Apptainer expands an image's variables. Activation sets those."""
    found = {"PATH": f"{PREFIX}/bin:{_PATH}"}
    found |= {"CONDA_PREFIX": PREFIX, "NVIDIA_VISIBLE_DEVICES": "all", "NVIDIA_DRIVER_CAPABILITIES": "compute,utility"}
    if cuda := plan.cuda:
        oldest = f"{cuda.major}.0" if cuda.major >= FIRST_MINOR_COMPATIBLE else cuda.major_minor
        found["NVIDIA_REQUIRE_CUDA"] = f"cuda>={oldest}"
    return found


def image_labels(plan: Plan) -> dict[str, str]:
    version = {"com.nvidia.cuda.version": str(plan.cuda)} if plan.cuda else {}
    return {"com.nvidia.volumes.needed": "nvidia_driver", **version}


def below(folder: Path, path: str) -> Path:
    """An image's absolute path, in the folder that holds the image's files."""
    return folder / path.lstrip("/")
