#!/usr/bin/env python3
"""Runs the Foundry tests that assay writes for a suite's findings under real forge.

Each must fail with its finding's own message. For `planted`, each must also pass once the fixed twin is in its place.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import score

SUITES: dict[str, Callable[[score.Bench], list[score.Case]]] = {
    "planted": lambda _: [case for case in score.planted_cases(score.HERE / "planted") if case.labels],
    "leaks": score.leak_cases,
    "overflow": score.overflow_cases,
    "coverage": score.coverage_cases,
}


def forge_failures(project: Path) -> dict[str, str]:
    """The reason of each test that fails, by its file's name."""
    done = subprocess.run(["forge", "test", "--json"], cwd=project, capture_output=True, text=True)
    if not done.stdout.startswith("{"):
        print(f"{project.name}: forge ran no test: {done.stdout}{done.stderr}")
        return {}
    return {
        Path(suite.split(":")[0]).name: result["reason"] or ""
        for suite, results in json.loads(done.stdout).items()
        for result in results["test_results"].values()
        if result["status"] == "Failure"
    }


def check(bench: score.Bench, case: score.Case, project: Path) -> list[tuple[str, bool]]:
    """Fuzzes the case in a Foundry project of its own. Gives each test's kind, and whether it did as it should."""
    (project / "src").mkdir(parents=True)
    (project / "foundry.toml").write_text('[profile.default]\ntest = ".assay/tests"\n')
    twin = Path(case.target[0]).with_suffix(".fixed.sol")
    source = shutil.copy(case.target[0], project / "src") if twin.exists() else case.target[0]
    command = [bench.assay, "fuzz", source, *case.target[1:], f"--seed={bench.seed}", "--jobs=1", *bench.flags]
    subprocess.run(command, cwd=project, capture_output=True)
    findings = [f for f in json.loads((project / ".assay/report.json").read_text())["findings"] if f["test"]]
    failures = forge_failures(project) if findings else {}
    failures_once_fixed = {}
    if twin.exists():
        shutil.copyfile(twin, source)
        failures_once_fixed = forge_failures(project)
    results = []
    for finding in findings:
        name, kind = Path(finding["test"]).name, finding["kind"]
        fault = None if failures.get(name, "").startswith(kind) else failures.get(name, "passes on the buggy code")
        fault = fault or ("fails on the fixed code" if name in failures_once_fixed else None)
        if fault:
            print(f"{case.name} {name}: {fault}")
        results.append((kind, not fault))
    if twin.exists() and not case.labels & {case.key(finding) for finding in findings}:
        print(f"{case.name}: its bug was not found")
        results.append(("not found", False))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--assay", type=Path, default="build/assay")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--calls", type=int, default=1_000_000, help="for each contract")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the Foundry projects")
    args = parser.parse_args()
    flags = [f"--calls={args.calls}"]
    bench = score.Bench(str(args.assay.resolve()), args.data.resolve(), seed=args.seed, only=args.only, flags=flags)
    score.install_workloads(bench)
    cases = [case for case in SUITES[args.suite](bench) if args.only in case.name]
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folder = (args.keep or Path(temporary)).resolve()
        results = [one for some in pool.map(lambda case: check(bench, case, folder / case.name), cases) for one in some]
    right = Counter(kind for kind, is_right in results if is_right)
    for kind, total in Counter(kind for kind, _ in results).most_common():
        print(f"{kind}: {right[kind]} of {total}")
    print(f"{args.suite}: {right.total()} of {len(results)} tests do as they should under forge")
    return 0 if right.total() == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
