#!/usr/bin/env python3
"""Measures the suites that `assay harness` writes, and a language model's part in them.

projects   with no model, on public projects of audits.csv: how many handlers succeed, and whether forge passes
puzzles    with the model at --llm, on bugs that search alone misses: what each method finds, and alarms on the twins
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import proofs
import score

METHODS = ("harness", "seeds", "scores", "agents")
PAPER_TOKENS = 30_000
SEARCH_SECONDS, ALONE_SECONDS = 10, 30
NO_TIME_LIMIT = 86_400
LEAST_SHARE = 0.8


def run_forge(folder: Path, suite: Path, row: dict[str, str], scratch: Path) -> tuple[bool, int, int]:
    """Whether it passes, and how many handlers forge's own fuzzer made succeed, of those that it called."""
    flags = row["flags"].split()
    settings = {
        "FOUNDRY_SOLC": proofs.write_solc(scratch / "solc.cjs", flags[flags.index("--solc") + 1]),
        "FOUNDRY_OUT": str(scratch / "out"),
        "FOUNDRY_CACHE_PATH": str(scratch / "cache"),
        "FOUNDRY_INVARIANT_FAILURE_PERSIST_DIR": str(scratch / "failures"),
        "FOUNDRY_INVARIANT_RUNS": "64",
        "FOUNDRY_INVARIANT_DEPTH": "500",
        "FOUNDRY_INVARIANT_SHOW_METRICS": "true",
    }
    command = ["forge", "test", "--offline", "--match-path", str(suite.relative_to(folder)), "--fuzz-seed=1"]
    done = subprocess.run(command, cwd=folder, env=environment_of(row) | settings, capture_output=True, text=True)
    rows = re.findall(r"^\| \w+ +\| (\w+) +\| (\d+) +\| (\d+) +\| \d+ +\|$", done.stdout, re.MULTILINE)
    if not rows:
        print(done.stdout[-1500:], done.stderr[-1500:], file=sys.stderr)
    succeeded = {name for name, calls, reverts in rows if int(calls) > int(reverts)}
    return done.returncode == 0 and bool(rows), len(succeeded), len({name for name, _, _ in rows})


def environment_of(row: dict[str, str]) -> dict[str, str]:
    return os.environ | dict(setting.split("=") for setting in row["environment"].split())


def check_project(assay: str, data: Path, row: dict[str, str]) -> bool:
    folder = data / row["folder"]
    command = [assay, "harness", ".", *row["flags"].split(), "--format=json"]
    done = subprocess.run(command, cwd=folder, env=environment_of(row), capture_output=True, text=True)
    result = json.loads(done.stdout)
    if "file" not in result:
        print(f"{row['name']}: {result['errors'][0][:600]}", flush=True)
        return False
    suite = folder / result["file"]
    try:
        with tempfile.TemporaryDirectory() as scratch:
            passes, under_forge, called = run_forge(folder, suite, row, Path(scratch))
    finally:
        suite.unlink()
    good, count = sum(handler["succeeds"] for handler in result["handlers"]), len(result["handlers"])
    broken = [each["name"] for each in result["properties"] if not each["holds"]]
    print(
        f"{row['name']}: {good} of {count} handlers succeed ({good / count:.0%}), {len(result['left_out'])} left out;",
        f"{len(result['properties'])} properties, broken: {broken or 'none'};",
        f"forge {'passes' if passes else 'FAILS'}, and there {under_forge} of {called} succeed",
        flush=True,
    )
    return passes and good >= LEAST_SHARE * count


def projects(assay: str, data: Path, only: list[str]) -> bool:
    with (score.HERE / "audits.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["name"] in only]
    return sum(check_project(assay, data, row) for row in rows) >= min(5, len(rows))


@dataclass
class Puzzle:
    name: str
    source: Path
    kind: str  # that is expected; "" for a fixed twin


@dataclass
class Measurer:
    assay: str
    model: list[str]  # the flags that name it
    work: Path

    def fuzz(self, folder: Path, *flags: str) -> score.Report:
        command = [self.assay, "fuzz", "Contract.sol", "--contract=Target", "--seed=1", "--jobs=1", *flags]
        with (folder / "log.txt").open("a") as log:
            subprocess.run(command, cwd=folder, stdout=log, stderr=log)
        report: score.Report = json.loads((folder / ".assay" / "report.json").read_text())
        return report

    def flags_for(self, method: str) -> list[str]:
        others = ",".join(other for other in METHODS if other != method)
        return [*self.model, f"--disable={others}", "--llm-cache=answers", f"--llm-timeout={NO_TIME_LIMIT}"]

    def ask(self, puzzle: Puzzle, method: str) -> score.Report | None:
        """With mutation off, so that the wait for the model is no time for the search. No name tells a twin."""
        folder = self.work / method / puzzle.name
        shutil.rmtree(folder / ".assay", ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(puzzle.source, folder / "Contract.sol")
        if method == "none":
            return None
        limit = [] if method == "harness" else [f"--llm-tokens={PAPER_TOKENS}"]
        only = ["--llm-only", f"--time={NO_TIME_LIMIT}", "--llm-log=exchange.jsonl", *limit]
        return self.fuzz(folder, *self.flags_for(method), *only)

    def measure(self, puzzle: Puzzle, method: str, asked: score.Report | None) -> tuple[set[str], int]:
        """The kinds that are found, at once or by a search from there with the same answers; and the tokens."""
        kinds = kinds_of(asked) if asked else set()
        if puzzle.kind not in kinds:
            cached = [*self.flags_for(method), "--llm-requests=1"] if asked and method != "harness" else []
            seconds = SEARCH_SECONDS if asked else ALONE_SECONDS
            kinds |= kinds_of(self.fuzz(self.work / method / puzzle.name, f"--time={seconds}", *cached))
        spent = asked["model"]["methods"][method] if asked else {}
        return kinds, spent.get("prompt_tokens", 0) + spent.get("answer_tokens", 0)


def kinds_of(report: score.Report) -> set[str]:
    return {finding["kind"] for finding in report["findings"] if finding["severity"] != "info"}


def list_puzzles(folder: Path, method: str, half: int | None) -> list[Puzzle]:
    """A half has one version of each contract, so that whoever answers for it cannot compare the two."""
    found = []
    for index, (name, kind, *_) in enumerate(score.rows(folder / "labels.csv")[1:]):
        sources = {folder / f"{name}.sol": kind, folder / f"{name}.fixed.sol": ""}
        versions = [Puzzle(path.stem, path, label) for path, label in sources.items()]
        if method != "harness":
            found.append(versions[0])
        else:
            found += versions if half is None else [versions[(index + half) % 2]]
    return found


def puzzles(measurer: Measurer, chosen: list[Puzzle], method: str) -> bool:
    with ThreadPoolExecutor(len(chosen)) as pool:
        answers = list(pool.map(lambda puzzle: measurer.ask(puzzle, method), chosen))
    found = alarms = most = 0
    for puzzle, asked in zip(chosen, answers, strict=True):
        kinds, tokens = measurer.measure(puzzle, method, asked)
        found += bool(puzzle.kind and kinds)
        alarms += bool(not puzzle.kind and kinds)
        most = max(most, tokens)
        print(
            f"{puzzle.name}: {', '.join(sorted(kinds)) or 'nothing'} (label: {puzzle.kind or 'none'}),",
            f"{tokens:,} tokens",
            flush=True,
        )
    bugs = sum(bool(puzzle.kind) for puzzle in chosen)
    print(
        f"{method}: {found} of {bugs} found, alarms on {alarms} of {len(chosen) - bugs} twins, at most {most:,} tokens"
    )
    return not alarms


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=("projects", "puzzles"))
    parser.add_argument("names", nargs="*", help="of the projects")
    parser.add_argument("--assay", type=Path, default="build/assay")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--llm", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--model", default="relay")
    parser.add_argument("--set", type=Path, default=score.HERE / "puzzles-blind")
    parser.add_argument("--method", choices=(*METHODS, "none"), default="harness")
    parser.add_argument("--half", type=int, choices=(0, 1), help="only one version of each contract")
    parser.add_argument("--work", type=Path, help="keep each run, with its prompts and answers, in this folder")
    args = parser.parse_intermixed_args()
    assay = str(args.assay.resolve())
    if args.task == "projects":
        return 0 if projects(assay, args.data, args.names) else 1
    with tempfile.TemporaryDirectory() as scratch:
        measurer = Measurer(assay, [f"--llm={args.llm}", f"--model={args.model}"], args.work or Path(scratch))
        return 0 if puzzles(measurer, list_puzzles(args.set, args.method, args.half), args.method) else 1


if __name__ == "__main__":
    sys.exit(main())
