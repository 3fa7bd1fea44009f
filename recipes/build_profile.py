"""The build script of every gpuenv-* recipe here. It writes what the recipe's contents.json describes.

The hooks and scripts come from gpuenv's source, which lies around this folder. That part of it needs only Python.
"""

import json
import os
import runpy
import sys
from pathlib import Path

RECIPE, PREFIX, WORK = Path(os.environ["RECIPE_DIR"]).resolve(), Path(os.environ["PREFIX"]), Path.cwd()
# In a checkout, recipes/ lies beside src/; in an installed gpuenv, inside the package.
SOURCE = next(folder for folder in (RECIPE.parents[1] / "src/gpuenv", RECIPE.parents[1]) if (folder / "hooks").is_dir())
SCRIPTS = SOURCE / "channel/scripts"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def held_files(contents):
    sys.path.insert(0, str(SOURCE.parent))
    from gpuenv.hooks.files import hook_files
    from gpuenv.model.setup import Variable

    variables = [Variable(**fields) for fields in contents["hooks"]["variables"]]
    hooks = hook_files(**{**contents["hooks"], "variables": variables})
    return {**hooks, **{name: "".join(lines) for name, lines in contents["files"].items()}}


def build_toolkit(contents):
    label = os.environ["PKG_BUILD_STRING"].partition("_")[0]
    write(PREFIX, held_files(contents["toolkits"][label]))
    write(WORK, {f"toolkits/{label}/wheels.json": json.dumps(contents["toolkits"][label]["wheels"])})
    os.environ["RECIPE_DIR"] = str(WORK)
    runpy.run_path(str(SCRIPTS / "add_toolkit.py.txt"))


def build(contents):
    write(PREFIX, held_files(contents))
    test = (SCRIPTS / "run_checks.py.txt").read_text("utf-8")
    write(WORK, {"checks/run.py": test, "checks/wanted.json": json.dumps(contents["checks"])})


builder = build_toolkit if os.environ["PKG_NAME"].endswith("-toolkit") else build
builder(json.loads((RECIPE / "contents.json").read_bytes()))
