"""Print how the time and the memory of `spillsim alloc` grow when a generated kernel has ten times the instructions."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

SHAPES = ("one-block", "many-blocks", "deep-loops", "high-pressure")
SIZES = (20_000, 200_000)
SEEDS = (1, 2, 3)
RUNS = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def allocate(program: Path, kernel: Path) -> Cost:
    """The time of allocation alone, and the peak memory of the whole process."""
    with subprocess.Popen([program, "alloc", kernel, "--json", "-"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        figures = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    return Cost(figures["alloc_microseconds"] / 1e6, usage.ru_maxrss / 1024)


def measure(program: Path, shape: str, size: int, kernel: Path) -> Cost:
    """The geometric mean, over the seeds, of each kernel's best run."""
    costs = []
    for seed in SEEDS:
        settings = f"--seed {seed} --platform tgllp --shape {shape} --instructions {size}".split()
        subprocess.run([program, "gen", *settings, "-o", kernel], check=True)
        costs.append(min(allocate(program, kernel) for _ in range(RUNS)))
    return Cost(*(statistics.geometric_mean(column) for column in zip(*costs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spillsim", type=Path)
    program = parser.parse_args().spillsim
    print(f"\nFrom {SIZES[0]:,} to {SIZES[1]:,} generated instructions")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            small, large = (measure(program, shape, size, Path(folder) / "kernel.g4") for size in SIZES)
            print(
                f"{shape:14} {small.seconds:5.2f} to {large.seconds:5.2f} s, {large.seconds / small.seconds:4.1f} times;"
                f" {small.megabytes:3.0f} to {large.megabytes:3.0f} MB, {large.megabytes / small.megabytes:3.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
