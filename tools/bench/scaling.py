"""Print how the CPU time and the memory of `spillsim` grow when its input is ten times the size.

Exits with 1 if either grows more than 15 times.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import shapes

FACTOR = 10
MOST_GROWTH = 15
ROUNDS = 5
SEEDS = (1, 2, 3)
TOO_LARGE_FOR_THE_MACHINE = "bytes of scratch for each thread"


class Case(NamedTuple):
    command: str
    shape: str
    size: int
    generated: bool = False  # by `spillsim gen`, and not by shapes.py


CASES = (
    Case("alloc --verify", "flags", 250),
    Case("alloc --verify", "live", 700),
    Case("alloc --verify", "subchain", 500),
    Case("alloc --verify", "liveblocks", 700),
    Case("alloc --verify", "addr", 1_000),
    Case("alloc --verify", "loops", 20),
    Case("alloc", "subs", 3_000),
    Case("alloc", "nest", 700),
    Case("alloc", "subchain", 1_000),
    Case("alloc", "aliasrev", 10_000),
    Case("color", "g_random", 25_000),
    *(Case("alloc", shape, 20_000, True) for shape in ("one-block", "many-blocks", "deep-loops", "high-pressure")),
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str]) -> Cost:
    """The CPU time and the peak memory of the whole process.

    GNU time starts it, because a child of Python would inherit Python's own peak memory.
    """
    timed = ["time", "--format", "%M", *command]
    with subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    # That refusal comes after all the work.
    if status != 0 and TOO_LARGE_FOR_THE_MACHINE not in errors:
        sys.exit(f"{' '.join(command)} failed: {errors}")
    return Cost(usage.ru_utime + usage.ru_stime, int(errors.split()[-1]) / 1024)


def write_input(program: str, case: Case, size: int, seed: int, path: Path) -> None:
    if case.generated:
        command = f"gen --seed {seed} --platform tgllp --forms common --shape {case.shape} --instructions {size}".split()
        subprocess.run([program, *command, "-o", path], check=True)
    else:
        path.write_text(shapes.make(case.shape, size))


def average(mean: Callable[[list[float]], float], costs: list[Cost]) -> Cost:
    return Cost(mean([cost.seconds for cost in costs]), mean([cost.megabytes for cost in costs]))


def measure(program: str, case: Case, folder: Path) -> tuple[Cost, Cost]:
    """The mean cost of each size. For generated kernels, the geometric mean of that over the seeds.

    The sizes take turns, and get about the same time, so that both meet the same load on a shared machine.
    """
    small: list[Cost] = []
    large: list[Cost] = []
    for seed in SEEDS if case.generated else SEEDS[:1]:
        write_input(program, case, case.size, seed, folder / "small")
        write_input(program, case, FACTOR * case.size, seed, folder / "large")
        command = [program, *case.command.split()]
        small_runs, large_runs = [], []
        for _ in range(1 if case.generated else ROUNDS):
            small_runs += [run([*command, str(folder / "small")]) for _ in range(FACTOR // 2)]
            large_runs.append(run([*command, str(folder / "large")]))
            small_runs += [run([*command, str(folder / "small")]) for _ in range(FACTOR // 2)]
        small.append(average(statistics.fmean, small_runs))
        large.append(average(statistics.fmean, large_runs))
    return average(statistics.geometric_mean, small), average(statistics.geometric_mean, large)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spillsim")
    parser.add_argument("shapes", nargs="*", help="measure only these")
    arguments = parser.parse_args()
    worst = 0.0
    print(f"\nFrom each size to {FACTOR} times that")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            if arguments.shapes and case.shape not in arguments.shapes:
                continue
            small, large = measure(arguments.spillsim, case, Path(folder))
            time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
            worst = max(worst, time, memory)
            print(
                f"{case.command:14} {case.shape:13} {case.size:6,}"
                f" {small.seconds:6.3f} to {large.seconds:6.3f} s, {time:4.1f} times;"
                f" {small.megabytes:3.0f} to {large.megabytes:3.0f} MB, {memory:4.1f} times",
                flush=True,
            )
    sys.exit(1 if worst > MOST_GROWTH else 0)


if __name__ == "__main__":
    main()
