"""Adding one small package to a large environment, beside micromamba. Prints a Markdown row.

Usage: python benchmarks/install.py MICROMAMBA WORK_FOLDER [ROUNDS] [PROFILE]
"""

import sys
from functools import partial
from pathlib import Path

from measuring import interleaved, seconds
from tools import Gpuenv, Micromamba

PACKAGE = "tabulate"
TARGET = ["--gpu", "H100", "--driver", "575"]


def add(tool, flags, taking_out):
    before = tool.installed()
    spent = seconds(
        [tool.program, "install", "-y", "-q", "-p", tool.prefix, *tool.channels(), *flags, PACKAGE], tool.env
    )
    if len(moved := tool.installed() ^ before) != 1:
        raise SystemExit(f"{tool.program} changed {sorted(moved)}")
    seconds([tool.program, taking_out, "-y", "-q", "-p", tool.prefix, *flags, PACKAGE], tool.env)
    return spent


def main(micromamba, work, rounds=7, profile="tf-gpu"):
    work = Path(work).absolute()
    ours, theirs = Gpuenv(work), Micromamba(Path(micromamba).absolute(), work)
    # gpuenv makes both, so that they hold the same packages.
    for tool in (ours, theirs):
        tool.forget()
        seconds([ours.program, "create", profile, *TARGET, *ours.channels(), "-p", tool.prefix, "--no-check"], ours.env)
    trials = {
        "gpuenv": partial(add, ours, ["--no-check"], "uninstall"),
        "micromamba": partial(add, theirs, [], "remove"),
    }
    interleaved(trials, 1)  # fills the caches
    times = interleaved(trials, int(rounds))
    print("| Work | gpuenv | micromamba | Ratio |\n|---|---|---|---|")
    cells = f"{times['gpuenv']:.2f} s | {times['micromamba']:.2f} s | {times['gpuenv'] / times['micromamba']:.2f}"
    print(f"| `install {PACKAGE}` into `{profile}`, {len(ours.installed())} packages | {cells} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
