#!/usr/bin/env python3
"""Turns each component of the search off in turn, and prints what the suites find at equal calls.

The budgets are a small part of what the suites' own times give, since at full time most components make up for one
another. They count calls, so the figures repeat exactly and do not depend on the machine's load.
"""

import argparse
import statistics
from collections.abc import Callable
from pathlib import Path

import score

COMPONENTS = "dictionary distance operands states swarm elite crossover scheduling phases planner energy solver".split()
NO_TIME_LIMIT = 600


def found(bench: score.Bench, cases: list[score.Case]) -> float:
    runs = bench.fuzz_all(cases, NO_TIME_LIMIT)
    return sum(len({case.key(f) for f in report["findings"]} & case.labels) for case, report in runs if report)


def branches(bench: score.Bench) -> float:
    runs = bench.fuzz_all(score.coverage_cases(bench), NO_TIME_LIMIT)
    counts = [report["coverage"][0]["branches"] if report else (0, 1) for _, report in runs]
    return float(statistics.mean(100 * covered / total for covered, total in counts))


def planted(bench: score.Bench) -> float:
    return found(bench, [case for case in score.planted_cases(score.HERE / "planted") if case.labels])


# The calls for each contract, and the measure.
SUITES: dict[str, tuple[int, Callable[[score.Bench], float]]] = {
    "coverage": (300_000, branches),
    "overflow": (100_000, lambda bench: found(bench, score.overflow_cases(bench))),
    "planted": (500_000, planted),
    "mazes": (1_500_000, lambda bench: found(bench, score.maze_cases(bench))),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("components", nargs="*", default=["", *COMPONENTS], help='"" is the whole search')
    parser.add_argument("--assay", default="build/assay")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    score.REPLAYS_PER_RUN = 0
    print("| Off |", " | ".join(SUITES), "|")
    print("|---" * (len(SUITES) + 1) + "|")
    for component in args.components:
        means = []
        for calls, measure in SUITES.values():
            flags = ["--calls", str(calls), *(["--disable", component] if component else [])]
            benches = [score.Bench(args.assay, args.data, seed=seed + 1, flags=flags) for seed in range(args.seeds)]
            means.append(statistics.mean(measure(bench) for bench in benches))
        print(f"| {component or 'nothing'} |", " | ".join(f"{mean:.1f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    main()
