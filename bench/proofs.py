#!/usr/bin/env python3
"""Runs the Foundry tests that assay writes for a suite's findings under real forge.

Each must fail with its finding's own message. For `planted`, each must also pass once the fixed twin is in its place.
`protocols` runs each of the five protocols in three ways, and copies the tests into a scratch copy of the project.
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
PROTOCOL_RUNS = {
    "echidna": ["--contract", "CryticTester", "--config", "echidna.yaml"],
    "medusa": ["--contract", "CryticTester", "--config", "medusa.json"],
    "foundry": ["--contract", "CryticToFoundry"],
}
# These leave out the unit tests and scripts, which take minutes to build and need more submodules.
PROTOCOL_FOLDERS = {
    "aave-v4-scfuzzbench": {"FOUNDRY_TEST": "tests/recon"},
    "superform-v2-periphery-scfuzzbench": {"FOUNDRY_TEST": "test/recon", "FOUNDRY_SCRIPT": "none"},
}


def forge_failures(project: Path, *flags: str, environment: dict[str, str] | None = None) -> dict[str, str]:
    """The reason of each test that fails, by its file's name."""
    command = ["forge", "test", "--json", *flags]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    if not done.stdout.startswith("{"):
        print(f"{project.name}: forge ran no test: {(done.stdout + done.stderr)[-2000:]}")
        return {}
    return {
        Path(suite.split(":")[0]).name: result["reason"] or ""
        for suite, results in json.loads(done.stdout).items()
        for result in results["test_results"].values()
        if result["status"] == "Failure"
    }


def fault_of(finding: score.Finding, failure: str | None) -> str | None:
    if failure is None:
        return "does not fail on the buggy code"
    return None if failure == f"{finding['kind']}: {finding['message']}" else f"fails with {failure!r}"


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
        fault = fault_of(finding, failures.get(name))
        fault = fault or ("fails on the fixed code" if name in failures_once_fixed else None)
        if fault:
            print(f"{case.name} {name}: {fault}")
        results.append((kind, not fault))
    if twin.exists() and not case.labels & {case.key(finding) for finding in findings}:
        print(f"{case.name}: its bug was not found")
        results.append(("not found", False))
    return results


def write_solc(path: Path, version: str) -> str:
    """A program that runs the compiler which assay has installed, for forge to use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    build = json.dumps(str(cache / "assay" / "solc" / f"soljson-{version}.cjs"))
    bridge = (score.HERE.parent / "src" / "project" / "solidity" / "solc_bridge.js").read_text()
    path.write_text(f"#!/usr/bin/env -S node --no-warnings --stack-size=4000\nprocess.argv[1] = {build};\n{bridge}")
    path.chmod(0o755)
    return str(path)


def check_protocol(bench: score.Bench, name: str, solc: str, copy: Path) -> list[tuple[str, bool]]:
    """Gives for each test the run that wrote it, and whether it did as it should."""
    original = bench.data / "real" / name
    environment = os.environ | PROTOCOL_FOLDERS.get(name, {})
    del environment["FOUNDRY_SOLC"]
    shutil.copytree(original, copy, symlinks=True, dirs_exist_ok=True)
    tests = Path(environment.get("FOUNDRY_TEST", "test"), "findings")
    shutil.rmtree(copy / tests, ignore_errors=True)
    (copy / tests).mkdir()
    findings, results = {}, []
    for run, flags in PROTOCOL_RUNS.items():
        out = copy / f".assay-{run}"
        shutil.rmtree(out, ignore_errors=True)
        command = [bench.assay, "fuzz", ".", *flags, "--solc", solc, f"--seed={bench.seed}", "--jobs=1", f"--out={out}"]
        done = subprocess.run(command + bench.flags, cwd=original, env=environment, capture_output=True, text=True)
        if done.returncode != 1:
            print(f"{name} {run}: exits {done.returncode}: {done.stderr[-300:]}")
            results.append(("no finding", False))
            continue
        for finding in json.loads((out / "report.json").read_text())["findings"]:
            if finding["test"]:
                file = f"{run}-{Path(finding['test']).name}"
                shutil.copyfile(out / finding["test"], copy / tests / file)
                findings[file] = run, finding
    environment["FOUNDRY_SOLC"] = write_solc(copy / "solc.cjs", solc)
    failures = forge_failures(copy, "--match-path", f"{tests}/*", environment=environment)
    for file, (run, finding) in findings.items():
        if fault := fault_of(finding, failures.get(file)):
            print(f"{name} {file}: {fault}")
        results.append((f"{name} {run}", not fault))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=[*SUITES, "protocols"])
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
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folder = (args.keep or Path(temporary)).resolve()
        if args.suite == "protocols":
            chosen = [(name, solc) for name, solc, _ in score.PROTOCOLS if args.only in name]
            checks = [pool.submit(check_protocol, bench, name, solc, folder / name) for name, solc in chosen]
        else:
            cases = [case for case in SUITES[args.suite](bench) if args.only in case.name]
            checks = [pool.submit(check, bench, case, folder / case.name) for case in cases]
        results = [one for some in checks for one in some.result()]
    right = Counter(kind for kind, is_right in results if is_right)
    for kind, total in Counter(kind for kind, _ in results).most_common():
        print(f"{kind}: {right[kind]} of {total}")
    print(f"{args.suite}: {right.total()} of {len(results)} tests do as they should under forge")
    return 0 if right.total() == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
