#!/usr/bin/env python3
"""Allocate the project's own kernels at every budget, and count the steps at which one more register costs cycles."""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[2] / "tests/kernels"
BUDGETS = range(64, 129)
TOLERANCE = 1.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spillsim", type=Path)
    program = parser.parse_args().spillsim
    files = sorted([*KERNELS.glob("own/*.g4"), *KERNELS.glob("common/*.visaasm")])
    results: dict[str, dict[int, dict[str, float]]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        for budget in BUDGETS:
            # A few kernels do not fit the smallest budgets, and have no line.
            command = [program, "alloc", *files, "--budget", str(budget), "--out-dir", folder, "-j", "0", "--json", "-"]
            for line in subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines():
                figures = json.loads(line)
                results[figures["name"]][budget] = figures
    for key in ("estimated_cycles", "weighted_traffic_rows"):
        steps = sorted(
            ((each[budget][key] + 1) / (each[budget - 1][key] + 1), name, budget)
            for name, each in results.items()
            for budget in each
            if budget - 1 in each
        )
        dearer = sum(step[0] > TOLERANCE for step in steps)
        ratio, name, budget = steps[-1]
        print(f"{key}: {dearer} of {len(steps)} steps add over 5%; at worst {ratio:.2f} times, for {name} at {budget}")


if __name__ == "__main__":
    main()
