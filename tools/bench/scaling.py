"""Print how the work and the memory of `spillsim` grow when its input is ten times the size.

Work is counted in machine instructions, by Valgrind, so it is the same in every run. Exits with 1 if either
grows more than 15 times.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import shapes

FACTOR = 10
MOST_GROWTH = 15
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
    Case("color", "g_random", 10_000),
    *(Case("alloc", shape, 5_000, True) for shape in ("one-block", "many-blocks", "deep-loops", "high-pressure")),
)


class Cost(NamedTuple):
    instructions: int
    megabytes: float


def errors_of(command: list[str]) -> str:
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    # That refusal comes after all the work.
    if done.returncode != 0 and TOO_LARGE_FOR_THE_MACHINE not in done.stderr:
        sys.exit(f"{' '.join(command)} failed: {done.stderr}")
    return done.stderr


def write_input(program: str, case: Case, size: int, path: Path) -> None:
    if case.generated:
        command = f"gen --seed 1 --platform tgllp --forms common --shape {case.shape} --instructions {size}".split()
        subprocess.run([program, *command, "-o", path], check=True)
    else:
        path.write_text(shapes.make(case.shape, size))


def measure(program: str, case: Case, size: int, path: Path) -> Cost:
    """Of the whole process. GNU time starts it, because a child of Python would inherit Python's own peak memory."""
    write_input(program, case, size, path)
    command = [program, *case.command.split(), str(path)]
    counted = errors_of(["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null", *command])
    instructions = re.findall(r"I +refs: +([\d,]+)", counted)[-1].replace(",", "")
    return Cost(int(instructions), int(errors_of(["time", "--format", "%M", *command]).split()[-1]) / 1024)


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
            small, large = (measure(arguments.spillsim, case, by * case.size, Path(folder) / "input") for by in (1, FACTOR))
            work, memory = large.instructions / small.instructions, large.megabytes / small.megabytes
            worst = max(worst, work, memory)
            print(
                f"{case.command:14} {case.shape:13} {case.size:6,}"
                f" {small.instructions / 1e6:5.0f} to {large.instructions / 1e6:6.0f} million instructions, {work:4.1f} times;"
                f" {small.megabytes:3.0f} to {large.megabytes:3.0f} MB, {memory:4.1f} times",
                flush=True,
            )
    sys.exit(1 if worst > MOST_GROWTH else 0)


if __name__ == "__main__":
    main()
