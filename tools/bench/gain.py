#!/usr/bin/env python3
"""Builds the kernels of tests/kernels/today with the ocloc on the PATH, optimises each, and sums up the gain.

Cycles are IGC's own estimate. A kernel that is left as it was counts as 1. One that does not spill, or that has stack
calls, does not count.
"""
import argparse
import csv
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

KERNELS = Path(__file__).resolve().parents[2] / "tests/kernels/today"
LARGE_SPILL_BYTES = 4096


def run(command: list[str], folder: Path | None = None) -> tuple[str, float]:
    start = time.monotonic()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{shlex.join(command)}:\n{result.stdout}{result.stderr}")
    return result.stdout, time.monotonic() - start


def measure(spillsim: str, name: str, command: str, work: Path) -> list[tuple[int, float]]:
    """The spill bytes before, and the cycles after over those before, for each kernel that counts."""
    _, build_seconds = run([*shlex.split(command), "-out_dir", str(work)], KERNELS)
    output, seconds = run([spillsim, "optimize", f"{work / name}.bin", "-o", str(work / "out.bin"), "--json", "-"])
    results = []
    for report in map(json.loads, output.splitlines()):
        if report["spill_bytes_before"] == 0 or report["reason"] == "it has stack calls":
            continue
        ratio = report["cycles_after"] / report["cycles_before"] if report["replaced"] else 1.0
        results.append((report["spill_bytes_before"], ratio))
        print(
            f"{name:32}{report['name']:20}{ratio:7.2f}{report['spill_bytes_before']:8}{report['spill_bytes_after']:8}"
            f"{seconds / build_seconds:8.1f}  {report['reason'] or ''}",
            flush=True,
        )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spillsim")
    parser.add_argument("--only", default="", help="a part of the modules' names")
    args = parser.parse_args()
    with open(KERNELS / "commands.tsv") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if args.only in row["name"]]
    print(f"{'module':32}{'kernel':20}{'cycles':>7}{'spill bytes':>16}{'builds':>8}")
    with tempfile.TemporaryDirectory() as work:
        results = [each for row in rows for each in measure(args.spillsim, row["name"], row["command"], Path(work))]
    for group, least in ("All that spill", 0), ("Those that spill 4 KB or more", LARGE_SPILL_BYTES):
        if ratios := [ratio for size, ratio in results if size >= least]:
            print(
                f"{group}: {len(ratios)} kernels take {geometric_mean(ratios):.2f} of IGC's cycles, with a median of"
                f" {median(ratios):.2f}; {sum(ratio < 0.95 for ratio in ratios)} gain over 5%."
            )


if __name__ == "__main__":
    main()
