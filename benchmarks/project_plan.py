"""A warm `gpuenv plan .` beside `uv pip compile`, on the same requirements.

uv is told the Python that gpuenv chose. gpuenv also solves the conda side and judges the framework for the GPU.
Usage: python benchmarks/project_plan.py [ROUNDS]
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import interleaved, seconds
from uv import find_uv_bin

PROJECTS = {
    "pinned": ["torch==2.4.1", "torchvision==0.19.1", "transformers==4.44.2", "numpy==1.26.4", "einops", "tqdm"],
    "open": ["torch", "torchvision", "transformers", "datasets", "accelerate", "scikit-learn", "matplotlib", "wandb"],
}
TARGET = ["--gpu", "H100", "--driver", "575"]


def compare(folder, env, rounds):
    plan = [sys.executable, "-m", "gpuenv", "plan", folder, *TARGET, "--json"]
    planned = json.loads(subprocess.run(plan, env=env, capture_output=True, check=True).stdout)
    python = next(package["version"] for package in planned["packages"] if package["name"] == "python")
    compile_ = [find_uv_bin(), "pip", "compile", folder / "requirements.txt", "--python-version", python]
    seconds(compile_, env)
    trials = {"gpuenv": partial(seconds, plan, env), "uv": partial(seconds, compile_, env)}
    return len(planned["wheels"]), interleaved(trials, rounds)


def main(rounds=7):
    print("| Project | Wheels | gpuenv | uv | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        env = {**os.environ, "UV_CACHE_DIR": f"{scratch}/uv", "UV_SYSTEM_CERTS": "1", "UV_PYTHON_DOWNLOADS": "never"}
        for name, lines in PROJECTS.items():
            (folder := Path(scratch, name)).mkdir()
            (folder / "requirements.txt").write_text("\n".join(lines))
            count, times = compare(folder, env, int(rounds))
            own, peer = times["gpuenv"], times["uv"]
            print(f"| {name} | {count} | {own:.2f} s | {peer:.2f} s | {own / peer:.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
