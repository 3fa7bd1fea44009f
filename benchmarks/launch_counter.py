"""What `gpuenv run --require-gpu` costs beside plain `gpuenv run`: per training step, and to start a program.

It needs a GPU that nothing else uses.
Usage: python benchmarks/launch_counter.py ENV [ROUNDS], where ENV holds a CUDA build of PyTorch
"""

import json
import os
import statistics
import subprocess
import sys
import time

from measuring import interleaved, seconds

# The transformer keeps the GPU busy. The tiny network waits on the CPU for every launch, which is the worst case.
TRAINING = """
import json, statistics, time, torch
from torch import nn
def step_seconds(model, batch, steps):
    optimizer, times = torch.optim.AdamW(model.cuda().parameters()), []
    for _ in range(11):
        began = time.perf_counter()
        for _ in range(steps):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - began) / steps)
    return statistics.median(times[1:])
torch.manual_seed(0)
transformer = nn.TransformerEncoder(nn.TransformerEncoderLayer(512, 8, batch_first=True), 6)
tiny = nn.Sequential(nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 1))
print(json.dumps({
    "6-layer transformer": step_seconds(transformer, torch.randn(32, 256, 512, device="cuda"), 3),
    "tiny network": step_seconds(tiny, torch.randn(8, 32, device="cuda"), 200),
}))
"""
RUN = [sys.executable, "-m", "gpuenv", "run"]
MODES = {"plain": RUN, "counted": [*RUN, "--require-gpu"]}


def step_times(prefix, rounds):
    times = {}
    for turn in range(rounds):
        for mode in sorted(MODES, reverse=turn % 2):
            output = subprocess.check_output([*MODES[mode], prefix, "python", "-c", TRAINING])
            for model, spent in json.loads(output).items():
                times.setdefault(model, {}).setdefault(mode, []).append(spent * 1000)
    return times


def seconds_to_start(command):
    began = time.time()
    return float(subprocess.run([*command, "date", "+%s.%N"], capture_output=True).stdout) - began


def main(prefix, rounds="5"):
    print("| Step of | Plain, ms | Counted, ms | Overhead |\n" + "|---" * 4 + "|")
    for model, times in step_times(prefix, int(rounds)).items():
        plain, counted = (statistics.median(times[mode]) for mode in MODES)
        cells = [f"{statistics.median(times[m]):.3f} ({min(times[m]):.3f} to {max(times[m]):.3f})" for m in MODES]
        print(f"| {model} | {' | '.join(cells)} | {counted / plain - 1:+.2%} |", flush=True)
    starts = interleaved({mode: lambda c=[*run, prefix]: seconds_to_start(c) for mode, run in MODES.items()}, 3)
    print("Seconds until the program starts:", starts)
    empty = {mode: [*run, prefix, "python", "-c", "pass"] for mode, run in MODES.items()}
    whole = interleaved({mode: lambda c=c: seconds(c, os.environ, None) for mode, c in empty.items()}, 3)
    print("Seconds for `python -c pass`:", whole)


if __name__ == "__main__":
    main(*sys.argv[1:])
