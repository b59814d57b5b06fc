"""Reads Echidna's own tests from its Haskell source, and says where assay's verdicts differ from theirs."""

import json
import operator
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

# The first that a test allows is used.
COMPILERS = ("0.8.28", "0.7.5", "0.5.7", "0.4.25")
COMPARISONS = {">=": operator.ge, ">": operator.gt, "<": operator.lt, "==": operator.eq}
START = re.compile(r"\b(testContract(?:V|')?|testForgeStd|loadFails(?:V|With)?|checkConstructorConditions) +[\"(]")
EXPECTATION = re.compile(
    r'\b(solved|passed|notPresent|optimized|solvedUsing|solvedWithout NoCall) +"([^"]+)"(?: +(\d+))?'
)


@dataclass
class Test:
    """`expected` holds (what Echidna expects, of which function, and for an optimum, its least value)."""

    source: str
    contract: str | None
    config: str | None
    mode: str
    solc: str
    expected: list[tuple[str, str, str]]

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.source, self.contract, self.config)))


def compiler_for(text: str) -> str:
    bounds = re.findall(r"(>=|>|<|==) solcV \((\d+), *(\d+), *(\d+)\)", text)
    return next(
        version
        for version in COMPILERS
        if all(COMPARISONS[sign]([*map(int, version.split("."))], [*map(int, bound)]) for sign, *bound in bounds)
    )


def read_test(runner: str, text: str) -> Test | None:
    """None for a test of symbolic execution or ffi, and for one that expects no verdict."""
    heading = text.partition("[")[0]
    source, config = (re.search(rf'"([^"]+\.{ending})"', heading) for ending in ("sol", "yaml"))
    contract, mode = re.search(r'Just "(\w+)"', heading), re.search(r'Nothing "(property|optimization)"', heading)
    expected = [("refused", "", "")] if runner.startswith("load") else EXPECTATION.findall(text)
    if runner == "checkConstructorConditions":
        expected = [("clean", "", "")]
    if not source or not expected or "SymbolicWorker" in heading or "ffi" in source[1]:
        return None
    return Test(
        source[1],
        contract[1] if contract else None,
        config[1] if config else None,
        mode[1] if mode else "property",
        compiler_for(heading),
        expected,
    )


def read_tests(checkout: Path) -> list[Test]:
    tests = []
    for path in sorted((checkout / "src/test/Tests").glob("*.hs")):
        # Only the first definition of a file lists tests. The rest are its helpers.
        lines = re.sub(r"^\s*--.*", "", path.read_text(), flags=re.MULTILINE)
        listing = re.split(r"^\w+ ::.*", lines, flags=re.MULTILINE)[1]
        starts = list(START.finditer(listing))
        for start, end in zip(starts, [*(following.start() for following in starts[1:]), len(listing)], strict=False):
            tests.append(read_test(start[1], listing[start.start() : end]))
    return [test for test in tests if test]


def run(test: Test, folder: Path, assay: Path, options: list[str]) -> tuple[int, dict[str, list[dict[str, str]]], str]:
    """Echidna takes the contract that sorts first, unless one is named. A file's own pragma chooses its compiler."""
    text = (folder / test.source).read_text(errors="replace")
    contract = test.contract or min(re.findall(r"^\s*(?:abstract )?contract (\w+)", text, re.MULTILINE))
    flags = ["--config", test.config] if test.config else ["--mode", test.mode]
    if not re.search(r"pragma solidity \^?0\.[4-7]", text):
        flags += ["--solc", test.solc]
    with tempfile.TemporaryDirectory() as out:
        command = [str(assay), "fuzz", test.source, "--contract", contract, *flags, *options, "--out", out]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)
        path = Path(out, "report.json")
        return done.returncode, json.loads(path.read_text()) if path.exists() else {}, done.stderr


def disagreements(test: Test, checkout: Path, assay: Path, options: list[str]) -> list[str]:
    status, report, errors = run(test, checkout / "tests/solidity", assay, options)
    failed = {finding["function"] for finding in report.get("findings", [])}
    called = {function["function"] for function in report.get("functions", [])}
    optima = {optimum["function"]: int(optimum["value"]) for optimum in report.get("optima", [])}
    faults = []
    for verdict, function, least in test.expected:
        agrees = {
            "refused": status == 2,
            "clean": status == 0,
            "passed": status != 2 and function not in failed,
            "notPresent": status != 2 and function not in failed | called,
            "optimized": function in optima and optima[function] >= int(least or 0),
        }.get(verdict, function in failed)
        if not agrees:
            cause = f": {' '.join(errors.split())[-120:]}" if status == 2 else ""
            faults.append(f"Echidna expects {verdict} {function}, and assay exits {status}{cause}")
    return faults
