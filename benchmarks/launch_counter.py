"""What `gpuenv run --require-gpu` costs beside plain `gpuenv run`: to start a program, and per training step.

Several copies of one training program stay alive, half of them counted, and take turns on the GPU, so that a busy
moment hits both halves alike. It needs a GPU that nothing else uses.
Usage: python benchmarks/launch_counter.py ENV [ROUNDS], where ENV holds a CUDA build of PyTorch
"""

import statistics
import subprocess
import sys
import time
from functools import partial

from measuring import interleaved

# The transformer keeps the GPU busy. The tiny network waits on the CPU for every launch, which is the worst case.
TRAINING = """
import sys, time, torch
from torch import nn
torch.manual_seed(0)
def trainer(model, shape, steps):
    optimizer, batch = torch.optim.AdamW(model.to("cuda").parameters()), torch.randn(shape, device="cuda")
    def step_seconds():
        began = time.perf_counter()
        for _ in range(steps):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
        torch.cuda.synchronize()
        return (time.perf_counter() - began) / steps
    step_seconds()
    return step_seconds
layer = nn.TransformerEncoderLayer(512, 8, batch_first=True)
trainers = {
    "transformer": trainer(nn.TransformerEncoder(layer, 6), (32, 256, 512), 2),
    "tiny network": trainer(nn.Sequential(nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 1)), (8, 32), 100),
}
print("ready", flush=True)
for line in sys.stdin:
    print(trainers[line.strip()](), flush=True)
"""
RUN = [sys.executable, "-m", "gpuenv", "run"]
MODES = {"plain": RUN, "counted": [*RUN, "--require-gpu"]}
COPIES = 3


def seconds_to_start(command):
    began = time.time()
    return float(subprocess.run([*command, "date", "+%s.%N"], capture_output=True).stdout) - began


def milliseconds_a_step(program, model):
    print(model, file=program.stdin, flush=True)
    return float(program.stdout.readline()) * 1000


def compare(programs, model, rounds):
    medians = interleaved({key: partial(milliseconds_a_step, each, model) for key, each in programs.items()}, rounds)
    plain, counted = ([medians[mode, copy] for copy in range(COPIES)] for mode in MODES)
    cells = [f"{statistics.median(each):.3f} ({min(each):.3f} to {max(each):.3f})" for each in (plain, counted)]
    overhead = statistics.median(counted) / statistics.median(plain) - 1
    print(f"| {model} | {' | '.join(cells)} | {overhead:+.2%} |", flush=True)


def main(prefix, rounds="12"):
    starts = interleaved({mode: partial(seconds_to_start, [*run, prefix]) for mode, run in MODES.items()}, 3)
    print("Seconds until the program starts:", starts, flush=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    programs = {
        (mode, copy): subprocess.Popen([*run, prefix, "python", "-c", TRAINING], **pipes)
        for copy in range(COPIES)
        for mode, run in MODES.items()
    }
    if not all(program.stdout.readline() == "ready\n" for program in programs.values()):
        sys.exit("a training program did not start")
    print("| Step of | Plain, ms | Counted, ms | Overhead |\n" + "|---" * 4 + "|")
    for model in ("transformer", "tiny network"):
        compare(programs, model, int(rounds))
    for program in programs.values():
        program.communicate()


if __name__ == "__main__":
    main(*sys.argv[1:])
