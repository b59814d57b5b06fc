#!/usr/bin/env python3
"""Measures what a run costs, beyond the calls per second of `score.py speed`. Give it an idle machine.

instructions   nanoseconds per EVM instruction, beside forge
workers        two workers beside one, and beside two processes
memory         the peak of a run, and of one ten times as long
start          the wait before the README's example is fuzzed
race           the time to each planted property and assertion bug, beside forge
"""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import score
from score import Bench, Report, Verdict

ROUNDS = 3


@dataclass
class Run:
    """An assay that has been started."""

    process: subprocess.Popen[bytes]
    out: tempfile.TemporaryDirectory[str]
    peak_megabytes: float = 0

    def report(self) -> Report:
        self.peak_megabytes = score.wait_for_peak(self.process)
        with self.out as out:
            report: Report = json.loads(Path(out, "report.json").read_text())
        return report

    def rate(self) -> float:
        report = self.report()
        return float(report["calls"] / report["seconds"])


def start(bench: Bench, *words: str | Path | float) -> Run:
    out = tempfile.TemporaryDirectory()
    command = [bench.assay, "fuzz", "--seed", str(bench.seed), "--out", out.name, *map(str, words), *bench.flags]
    return Run(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), out)


def workloads(bench: Bench) -> dict[str, list[str | Path]]:
    """The words that name each workload, which is built by now."""
    project = score.install_workloads(bench)
    start(bench, project, "--contract", score.WORKLOADS[0], "--calls", 100).report()
    return {suite: [project, "--contract", suite] for suite in score.WORKLOADS if bench.only in suite}


def instructions(bench: Bench) -> Verdict:
    build = Path(bench.assay).parent
    subprocess.run(["cmake", "--build", build, "--target", "instructions"], check=True, capture_output=True)
    costs = []
    for suite, target in workloads(bench).items():
        count = int(subprocess.run([build / "instructions", target[0], suite], check=True, capture_output=True).stdout)
        pairs = [
            (
                score.forge_rate(Path(target[0]), suite, bench.seed),
                start(bench, *target, "--jobs", 1, "--time", 4).rate(),
            )
            for _ in range(ROUNDS)
        ]
        theirs, ours = sorted(pairs, key=lambda pair: pair[1] / pair[0])[ROUNDS // 2]
        costs.append(1e9 / ours / count)
        print(
            f"{suite}: {count} instructions per call; assay {ours:,.0f} calls/s, {costs[-1]:.2f} ns; "
            f"forge {theirs:,.0f} calls/s, {1e9 / theirs / count:.1f} ns; {ours / theirs:.1f}x"
        )
    return max(costs) < 2, f"at most {max(costs):.2f} ns per instruction (target: below 2)"


def workers(bench: Bench) -> Verdict:
    gains, shares = [], []
    for suite, target in workloads(bench).items():
        timed = [*target, "--time", str(bench.time or 4)]
        for _ in range(ROUNDS):
            one, two = (start(bench, *timed, "--jobs", jobs).rate() for jobs in (1, 2))
            apart = sum(run.rate() for run in [start(bench, *timed, "--jobs", 1) for _ in range(2)])
            gains.append(two / one)
            shares.append(two / apart)
            print(f"{suite}: one worker {one:,.0f} calls/s, two {two:,.0f}, two processes {apart:,.0f}")
    gain, share = statistics.median(gains), statistics.median(shares)
    figure = f"{gain:.2f}x one worker, {share:.0%} of two processes, as medians"
    return gain >= 1.85 or share >= 0.95, f"{figure} (target: 1.85x, or 95%)"


def memory(bench: Bench) -> Verdict:
    peaks = []
    for suite, target in workloads(bench).items():
        seconds = bench.time or 4
        runs = [start(bench, *target, "--jobs", 1, "--time", times * seconds) for times in (1, 10)]
        for run in runs:
            run.report()
        short, long = (run.peak_megabytes for run in runs)
        peaks.append((short, long / short))
        print(f"{suite}: {short:.0f} MB in {seconds:g} s, {long:.0f} MB in {10 * seconds:g} s")
    most, growth = map(max, zip(*peaks, strict=True))
    return most < 100 and growth <= 2, f"at most {most:.0f} MB, and {growth:.2f}x that (target: 100 MB, 2x)"


def start_up(bench: Bench) -> Verdict:
    """A whole run of 100 calls, less their own time, so it includes writing the reports."""
    waits = []
    for _ in range(10):
        began = time.monotonic()
        report = start(bench, score.HERE.parent / "examples" / "Crowdsale.sol", "--calls", 100).report()
        waits.append(time.monotonic() - began - report["seconds"])
    wait = statistics.median(waits[1:])
    return wait <= 0.3, f"{wait:.3f} s, the median with a warm cache (target: 0.3 s)"


RACE_SUITE = """pragma solidity ^0.8.0;
import "../src/{name}.sol";
contract {name}Race {{
    Target target;
    function setUp() external {{ target = new Target(); }}
    // Some of the bugs need a call from the owner, which is this contract.
    function targetSenders() external view returns (address[] memory all) {{
        all = new address[](4);
        (all[0], all[1], all[2], all[3]) = (address(this), address(0x10000), address(0x20000), address(0x30000));
    }}
    function invariant_holds() external view {{ {check} }}
}}
"""
RACE_SETTINGS = """[invariant]
runs = 100000000
depth = 100
timeout = {seconds}
shrink_run_limit = 0
max_time_delay = 604800
"""


def forge_race(project: Path, suite: str, seed: int) -> float | None:
    shutil.rmtree(project / "cache" / "invariant", ignore_errors=True)
    command = ["forge", "test", "--threads", "1", "--fuzz-seed", str(seed), "--match-contract", suite]
    text = subprocess.run(command, cwd=project, capture_output=True, text=True).stdout
    return score.forge_seconds(text) if "[FAIL" in text else None


def assay_race(bench: Bench, project: Path, suite: str, seed: int, seconds: float) -> float | None:
    run = start(bench, project, "--contract", suite, "--jobs", 1, "--time", seconds, "--seed", seed)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not any(Path(run.out.name).glob("findings/*.json")):
        time.sleep(0.1)
    os.kill(run.process.pid, signal.SIGINT)
    return min((finding["seconds"] for finding in run.report()["findings"]), default=None)


def race(bench: Bench) -> Verdict:
    """Both tools run the same suite: it deploys the contract, and its invariant calls the property if there is one."""
    score.install_workloads(bench)
    seconds, misses = int(bench.time or 20), 0
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        for name, kind, function, _ in score.rows(score.HERE / "planted" / "labels.csv")[1:]:
            if kind not in ("property", "assertion") or bench.only not in name:
                continue
            for part in ("src", "test"):
                shutil.rmtree(project / part, ignore_errors=True)
                (project / part).mkdir()
            shutil.copy(score.HERE / "planted" / f"{name}.sol", project / "src")
            check = f"require(target.{function}());" if kind == "property" else ""
            (project / "test" / f"{name}.t.sol").write_text(RACE_SUITE.format(name=name, check=check))
            (project / "foundry.toml").write_text(RACE_SETTINGS.format(seconds=seconds))
            start(bench, project, "--calls", 100).report()
            seeds = range(1, ROUNDS + 1)
            ours = [assay_race(bench, project, f"{name}Race", seed, seconds) for seed in seeds]
            theirs = [forge_race(project, f"{name}Race", seed) for seed in seeds]
            misses += ours.count(None)
            cells = (", ".join("missed" if t is None else f"{t:.2g}" for t in times) for times in (ours, theirs))
            print("{} ({}): assay {}; forge {}".format(name, kind, *cells))
    return not misses, f"assay missed {misses} times, in {seconds} s each"


SUITES: dict[str, Callable[[Bench], Verdict]] = {
    "instructions": instructions,
    "workers": workers,
    "memory": memory,
    "start": start_up,
    "race": race,
}

if __name__ == "__main__":
    sys.exit(score.main(SUITES, __doc__))
