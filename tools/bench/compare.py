#!/usr/bin/env python3
"""Compare spillsim's spill traffic and allocation time with Intel's allocator.

The project's own kernels run beside Debian's GenX_IR. If the reference corpus is beside the checkout, its kernels are
compared with the figures recorded for them, and with the lower bound of one simulated run.
"""

import argparse
import csv
import json
import math
import re
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plot import Point, scatter

ROOT = Path(__file__).resolve().parents[2]
OWN = ROOT / "tests/kernels/own"
CORPUS = ROOT.parent / "shared/corpus"
FLOOR = 0.05  # keeps a kernel with no traffic from sending a geometric mean to zero
RUNS = 3


@dataclass
class Peer:
    microseconds: float
    scratch_bytes: int
    spill_messages: int


def spillsim(program: Path, *arguments: object) -> dict[str, Any]:
    done = subprocess.run([program, *map(str, arguments), "--json", "-"], capture_output=True, text=True, check=True)
    figures: dict[str, Any] = json.loads(done.stdout)
    return figures


def best_of_runs(program: Path, kernel: Path, *arguments: object) -> dict[str, Any]:
    runs = [spillsim(program, "alloc", kernel, *arguments) for _ in range(RUNS)]
    return min(runs, key=lambda run: float(run["alloc_microseconds"]))


def run_peer(visaasm: Path, platform: str, options: list[str]) -> Peer:
    """GenX_IR's best Total_RA time, and the spill code in its listing."""
    times = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "k.visaasm").write_bytes(visaasm.read_bytes())
        for _ in range(RUNS):
            command = ["GenX_IR", "k.visaasm", "-platform", platform, "-timestats", "-output", *options]
            subprocess.run(command, cwd=folder, capture_output=True, check=False)
            times += re.findall(r"Total_RA:(\S+)", (folder / "timers.k").read_text())
        listing = "".join(path.read_text() for path in folder.glob("*.asm"))
    size = re.search(r"//\.spill size (\d+)", listing)
    messages = len(re.findall(r"send.*(?:scratch space (?:spill|fill)|spill to|fill from)", listing))
    return Peer(1e6 * min(map(float, times)), int(size[1]) if size else 0, messages)


def geomean(values: list[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def compare_own(program: Path) -> None:
    print(f"{'ours / GenX_IR':34} {'spill messages':>15} {'scratch bytes':>15} {'microseconds':>17}")
    for row in read_table(OWN / "peer.tsv"):
        ours = best_of_runs(program, OWN / f"{row['name']}.g4")
        peer = run_peer(OWN / f"{row['name']}.visaasm", row["platform"], row["options"].split())
        cells = [
            f"{ours['spill_messages'] + ours['fill_messages']} / {peer.spill_messages}",
            f"{ours['scratch_bytes_per_thread']} / {peer.scratch_bytes}",
            f"{ours['alloc_microseconds']:.0f} / {peer.microseconds:.0f}",
        ]
        print(f"{row['name']:34} {cells[0]:>15} {cells[1]:>15} {cells[2]:>17}")


def report_bound(program: Path, rows: list[dict[str, str]], folder: Path) -> None:
    with tarfile.open(CORPUS / "igc.tar.xz") as archive:
        archive.extractall(folder)
    runs = []
    for row in rows:
        source = CORPUS / f"kernels/{row['name']}.g4"
        ours = spillsim(program, "stats", folder / f"{row['name']}.g4", "--input", source)
        try:
            theirs = spillsim(program, "stats", folder / f"igc/{row['name']}.g4", "--input", source)
        except subprocess.CalledProcessError:
            continue  # the simulator rejects that output
        runs.append((ours["run_traffic_rows"], theirs["run_traffic_rows"], ours["run_bound_rows"], row["name"]))
    bounded = [run for run in runs if run[2] >= 1]
    print(f"\nOne run against its lower bound, on the {len(bounded)} of {len(runs)} kernels whose bound is a row or more:")
    print(f"  ours {geomean([run[0] / run[2] for run in bounded]):.2f}, IGC {geomean([run[1] / run[2] for run in bounded]):.2f}")
    for ours_rows, igc_rows, bound, name in sorted(runs, key=lambda run: float(run[2] - run[0]))[:5]:
        print(f"  most left: {name}: ours {ours_rows:.0f}, IGC {igc_rows:.0f}, bound {bound:.0f}")


def compare_corpus(program: Path, plot: Path | None) -> None:
    rows = read_table(CORPUS / "igc.tsv")
    points = []
    print(f"\n{'corpus, ours / IGC':20} {'rows':>6} {'messages':>9} {'scratch':>8} {'worse':>6}")
    with tempfile.TemporaryDirectory() as name:
        ours = {row["name"]: spillsim(program, "alloc", CORPUS / f"kernels/{row['name']}.g4", "--out-dir", name) for row in rows}
        for group in ("spills", "calls", "fits"):
            members = [row for row in rows if row["group"] == group]
            # Every function moves one row for its frame descriptor.
            moving = [row for row in members if int(row["rows"]) > (group == "calls")]
            keys = {"rows": "weighted_traffic_rows", "messages": "weighted_traffic_messages", "scratch_bytes": "scratch_bytes_per_thread"}
            means = [
                f"{geomean([max(FLOOR, ours[row['name']][key] / max(1, int(row[column]))) for row in moving]):.3f}" if moving else "-"
                for column, key in keys.items()
            ]
            worse = sum(ours[row["name"]]["weighted_traffic_rows"] > int(row["rows"]) for row in members)
            print(f"{group:20} {means[0]:>6} {means[1]:>9} {means[2]:>8} {worse:>6}")
            points += [Point(row["name"], group, int(row["rows"]), ours[row["name"]]["weighted_traffic_rows"]) for row in members]
        report_bound(program, [row for row in rows if row["group"] == "spills"], Path(name))
    if plot:
        plot.write_text(scatter(points))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spillsim", type=Path)
    parser.add_argument("--plot", type=Path, help="write an SVG of every corpus kernel against IGC")
    arguments = parser.parse_args()
    compare_own(arguments.spillsim)
    if CORPUS.exists():
        compare_corpus(arguments.spillsim, arguments.plot)
    else:
        print("\nThe corpus is not beside this checkout, so it is skipped.")


if __name__ == "__main__":
    main()
