#!/usr/bin/env python3
"""Fuzzes the five protocols with several seeds, and prints the time to each broken property, and the memory.

With rows, it prints an ablation instead: the properties and branches with each of those components switched. It runs
one target on each core, so give it an idle machine. bench/README.md says how to lay the protocols out.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import score

OFF_BY_DEFAULT = {"elite"}


@dataclass
class Run:
    times: dict[str, float]  # to the first finding in each function
    branches: int
    megabytes: float


def fuzz(options: argparse.Namespace, name: str, solc: str, seed: int, flags: list[str]) -> Run:
    folder = options.data / "real" / name
    with tempfile.TemporaryDirectory() as out:
        command = [options.assay, "fuzz", folder, "--contract=CryticTester", "--config", folder / "echidna.yaml"]
        command += [f"--solc={solc}", "--jobs=1", f"--seed={seed}", f"--out={out}", *flags]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            megabytes = score.wait_for_peak(process)
        report = json.loads(Path(out, "report.json").read_text())
    findings = sorted(report["findings"], key=lambda finding: -finding["seconds"])
    times = {finding["function"].split("_ASSERTION")[0]: finding["seconds"] for finding in findings}
    return Run(times, sum(contract["branches"][0] for contract in report["coverage"]), megabytes)


def fuzz_all(options: argparse.Namespace, rows: list[list[str]], seeds: int) -> Iterator[dict[str, list[Run]]]:
    """The runs of each protocol, for each row of flags in turn."""
    targets = [(name, solc) for name, solc, _ in score.PROTOCOLS if re.search(options.only, name)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:

        def start(name: str, solc: str, flags: list[str]) -> list[Future[Run]]:
            return [pool.submit(fuzz, options, name, solc, seed, flags) for seed in range(1, seeds + 1)]

        for row in [{name: start(name, solc, flags) for name, solc in targets} for flags in rows]:
            yield {name: [run.result() for run in runs] for name, runs in row.items()}


def switch(row: str) -> list[str]:
    return [] if row == "defaults" else [f"--{'enable' if row in OFF_BY_DEFAULT else 'disable'}={row}"]


def print_times(name: str, runs: list[Run]) -> None:
    counts = ", ".join(str(len(run.times)) for run in runs)
    print(f"{name}: {counts} broken, in at most {max(run.megabytes for run in runs):.0f} MB")
    functions = {function for run in runs for function in run.times}
    times = {function: [run.times.get(function, math.inf) for run in runs] for function in functions}
    for function in sorted(functions, key=lambda function: statistics.median(times[function])):
        print(f"  {function}:", ", ".join("missed" if math.isinf(time) else f"{time:.1f}" for time in times[function]))


def cell(runs: list[Run]) -> str:
    broken, branches = statistics.mean(len(run.times) for run in runs), statistics.mean(run.branches for run in runs)
    return f"{broken:.1f} / {branches:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", help="components to switch from their defaults, or `defaults`")
    parser.add_argument("--assay", default="build/assay")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", type=float, default=600)
    parser.add_argument("--only", default="", help="a pattern for the names of the protocols to run")
    options = parser.parse_args()
    # A build that is not cached would count towards the memory.
    next(fuzz_all(options, [["--calls=100"]], 1))
    limit = f"--time={options.time:g}"
    if not options.rows:
        for name, runs in next(fuzz_all(options, [[limit]], options.seeds)).items():
            print_times(name, runs)
    rows = [[limit, *switch(row)] for row in options.rows]
    for row, results in zip(options.rows, fuzz_all(options, rows, options.seeds), strict=True):
        print(f"| {row} |", " | ".join(map(cell, results.values())), "|", flush=True)


if __name__ == "__main__":
    main()
