#!/usr/bin/env python3
"""Compare spillsim's cycles, spill traffic and allocation time with Intel's allocator.

The project's own kernels run beside Debian's GenX_IR. If the reference corpus is beside the checkout, its kernels are
compared with the figures recorded for them, and with the optimum of the eviction problem.
"""

import argparse
import csv
import json
import math
import re
import statistics
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optimum import least_rows
from plot import Point, scatter

ROOT = Path(__file__).resolve().parents[2]
OWN = ROOT / "tests/kernels/own"
CORPUS = ROOT.parent / "shared/corpus"
FLOOR = 0.05  # keeps a kernel with no traffic from sending a geometric mean to zero
RUNS = 3
SOLVER_SECONDS = 30


@dataclass
class Peer:
    microseconds: float
    scratch_bytes: int
    spill_messages: int


def spillsim(program: Path, *arguments: object) -> dict[str, Any]:
    done = subprocess.run([program, *map(str, arguments), "--json", "-"], capture_output=True, text=True, check=True)
    figures: dict[str, Any] = json.loads(done.stdout)
    return figures


def library_times(program: Path) -> dict[str, float]:
    """The microseconds of a new Allocator with default options, for each of the project's kernels."""
    command = [str(program.with_name("spillway_bench")), "--benchmark_filter=^Own/", "--benchmark_format=json"]
    runs = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)["benchmarks"]
    return {run["name"].split("/")[1]: run["real_time"] / 1000 for run in runs}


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
    times = library_times(program)
    speedups: dict[bool, list[float]] = {True: [], False: []}
    messages = []
    for row in read_table(OWN / "peer.tsv"):
        ours = spillsim(program, "alloc", OWN / f"{row['name']}.g4")
        peer = run_peer(OWN / f"{row['name']}.visaasm", row["platform"], row["options"].split())
        cells = [
            f"{ours['spill_messages'] + ours['fill_messages']} / {peer.spill_messages}",
            f"{ours['scratch_bytes_per_thread']} / {peer.scratch_bytes}",
            f"{times[row['name']]:.0f} / {peer.microseconds:.0f}",
        ]
        print(f"{row['name']:34} {cells[0]:>15} {cells[1]:>15} {cells[2]:>17}")
        speedups[peer.spill_messages > 0].append(peer.microseconds / times[row["name"]])
        if peer.spill_messages > 0:
            messages.append(max(FLOOR, (ours["spill_messages"] + ours["fill_messages"]) / peer.spill_messages))
    print(f"Spill messages, ours over IGC's: {spread(messages)}")
    for spills, ratios in speedups.items():
        print(f"Speed-up on the {len(ratios)} where IGC {'spills' if spills else 'does not'}: {geomean(ratios):.1f}")


def spread(ratios: list[float]) -> str:
    return f"mean {geomean(ratios):.3f}, median {statistics.median(ratios):.3f}, worst {max(ratios):.2f}"


def report_optimum(program: Path, rows: list[dict[str, str]], ours: dict[str, dict[str, Any]], folder: Path) -> None:
    solved = []
    for row in rows:
        subprocess.run([program, "problem", CORPUS / f"kernels/{row['name']}.g4", "-o", folder / "problem.json"], check=True)
        least = least_rows(json.loads((folder / "problem.json").read_text()), SOLVER_SECONDS)
        if least is not None:
            solved.append((ours[row["name"]]["weighted_traffic_rows"], int(row["rows"]), least, row["name"]))
    biting = [each for each in solved if each[2] >= 1]
    print(f"\nThe optimum is found for {len(solved)} of {len(rows)} kernels, and is a row or more for {len(biting)}. Against it:")
    print(f"  ours: {spread([max(FLOOR, each[0] / each[2]) for each in biting])}; below it on {sum(each[0] < each[2] for each in biting)}")
    print(f"  IGC:  {spread([each[1] / each[2] for each in biting])}")
    for ours_rows, igc_rows, least, name in sorted(solved, key=lambda each: float(each[2] - each[0]))[:5]:
        print(f"  most left: {name}: ours {ours_rows:.0f}, IGC {igc_rows}, optimum {least:.0f}")


def report_group(program: Path, members: list[dict[str, str]], ours: dict[str, dict[str, Any]], folder: Path) -> None:
    cycles, conflicts = [], []
    for row in members:
        mine, theirs = (spillsim(program, "stats", each / f"{row['name']}.g4") for each in (folder, folder / "igc"))
        cycles.append(mine["estimated_cycles"] / theirs["estimated_cycles"])
        conflicts.append((mine["weighted_bank_conflicts"] + 1) / (theirs["weighted_bank_conflicts"] + 1))
    print(f"  {'estimated_cycles':28}{spread(cycles)}\n  {'weighted_bank_conflicts':28}{spread(conflicts)}")
    # Every function moves one row for its frame descriptor.
    moving = [row for row in members if int(row["rows"]) > (row["group"] == "calls")]
    keys = {"rows": "weighted_traffic_rows", "messages": "weighted_traffic_messages", "scratch_bytes": "scratch_bytes_per_thread"}
    for column, key in keys.items() if moving else ():
        print(f"  {key:28}{spread([max(FLOOR, ours[row['name']][key] / max(1, int(row[column]))) for row in moving])}")
    for row in members:
        if ours[row["name"]]["weighted_traffic_rows"] > int(row["rows"]):
            print(f"  more rows: {row['name']}: ours {ours[row['name']]['weighted_traffic_rows']:.0f}, IGC {row['rows']}")


def compare_corpus(program: Path, plot: Path | None) -> None:
    rows = read_table(CORPUS / "igc.tsv")
    points = []
    with tempfile.TemporaryDirectory() as name, tarfile.open(CORPUS / "igc.tar.xz") as archive:
        archive.extractall(name)
        ours = {row["name"]: spillsim(program, "alloc", CORPUS / f"kernels/{row['name']}.g4", "--out-dir", name) for row in rows}
        for group in ("spills", "calls", "fits"):
            members = [row for row in rows if row["group"] == group]
            print(f"\n{group}, ours / IGC")
            report_group(program, members, ours, Path(name))
            points += [Point(row["name"], group, int(row["rows"]), ours[row["name"]]["weighted_traffic_rows"]) for row in members]
        report_optimum(program, [row for row in rows if row["group"] == "spills"], ours, Path(name))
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
