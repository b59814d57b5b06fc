#!/usr/bin/env python3
"""Turns each component of the search off in turn, and prints what the suites find at equal calls.

The budgets are a small part of what the suites' own times give, since at full time most components make up for one
another. They count calls, so the figures do not depend on the machine's load. Each is a mean over the seeds, with its
standard error.
"""

import argparse
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import score

COMPONENTS = ["dictionary", "distance", "operands", "states", "swarm", "elite", "crossover", "scheduling"]
COMPONENTS += ["phases", "planner", "energy", "solver", "trimming", "rarity"]
FLAGS = {"nothing": ["--enable", "all"], "defaults": []}  # of the rows that name no component
NO_TIME_LIMIT = 600
Runs = list[tuple[score.Case, score.Report]]


def found(runs: Runs) -> float:
    return sum(len({case.key(f) for f in report["findings"]} & case.labels) for case, report in runs)


def branches(runs: Runs) -> float:
    counts = [report["coverage"][0]["branches"] for _, report in runs]
    return float(statistics.mean(100 * covered / total for covered, total in counts))


def planted_cases(_: score.Bench) -> list[score.Case]:
    return [case for case in score.planted_cases(score.HERE / "planted") if case.labels]


@dataclass
class Suite:
    cases: Callable[[score.Bench], list[score.Case]]
    calls: int  # for each contract
    kinds: str  # only those that it judges: proving the others would take most of so short a run
    measure: Callable[[Runs], float] = found

    def run(self, assay: str, data: Path, seed: int, flags: list[str]) -> float:
        bench = score.Bench(assay, data, seed=seed, flags=["--calls", str(self.calls), "--kinds", self.kinds, *flags])
        runs = bench.fuzz_all(self.cases(bench), NO_TIME_LIMIT)
        finished = [(case, report) for case, report in runs if report]
        if len(finished) < len(runs):
            raise SystemExit("a run failed, so the figures could not be compared")
        return self.measure(finished)


SUITES = {
    "coverage": Suite(score.coverage_cases, 80_000, "assertion", branches),
    "overflow": Suite(score.overflow_cases, 60_000, "integer-overflow"),
    "leaks": Suite(score.leak_cases, 40_000, "ether-leak,selfdestruct"),
    "planted": Suite(planted_cases, 200_000, "all"),
    "mazes": Suite(score.maze_cases, 800_000, "assertion"),
}


def cell(figures: list[float]) -> str:
    error = f" ± {statistics.stdev(figures) / math.sqrt(len(figures)):.1f}" if len(figures) > 1 else ""
    return f"{statistics.mean(figures):.1f}{error}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=[*FLAGS, *COMPONENTS], help="what to turn off; default: each")
    parser.add_argument("--assay", default="build/assay")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    args = parser.parse_args()
    score.REPLAYS_PER_RUN = 0
    print("| Off |", " | ".join(args.suites), "|")
    print("|---" * (len(args.suites) + 1) + "|")
    for row in args.rows:
        flags = FLAGS.get(row, ["--enable", "all", "--disable", row])
        seeds = range(1, args.seeds + 1)
        cells = [cell([SUITES[name].run(args.assay, args.data, seed, flags) for seed in seeds]) for name in args.suites]
        print(f"| {row} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
