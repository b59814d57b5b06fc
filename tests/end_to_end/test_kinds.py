"""The contracts in kinds/KIND.sol, each fuzzed for that kind alone.

A line that ends in `// FUNCTION: SEVERITY` must be reported so, and nothing else may be, not even as `info`. With
`, old SEVERITY` it ranks otherwise unless it is known to be Solidity 0.8.
A contract without such a line is a near twin.
"""

import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import CURRENT, OLD, Workspace

FOLDER = Path(__file__).with_name("kinds")
MARK = re.compile(r"// (\w+): (\w+)(?:, old (\w+))?$")
OLD_SPELLINGS = {
    r"\bunchecked \{": "{",
    r"\bpayable\(": "address(",
    r"\(bool ok, \)": "bool ok",
    r"\.call\{value: (.*?)\}": r".call.value(\1)",
    r"(constructor\(.*?\))": r"\1 public",
    r" calldata\b": "",
}


@dataclass
class Case:
    kind: str
    contract: str
    lines: range

    def expected(self, is_old):
        """The function, severity and line of each finding. The pragma is a line of its own."""
        text = source_of(self.kind, CURRENT).splitlines()
        marks = [(MARK.search(text[index]), index + 2) for index in self.lines]
        return {(m[1], m[3] if m[3] and is_old else m[2], line) for m, line in marks if m}


def source_of(kind, solc):
    text = (FOLDER / f"{kind}.sol").read_text()
    for new, old in OLD_SPELLINGS.items() if solc == OLD else ():
        text = re.sub(new, old, text)
    return text


def cases_in(path):
    lines = path.read_text().splitlines()
    for first, line in enumerate(lines):
        if line.startswith("contract "):
            yield Case(path.stem, line.split()[1], range(first, lines.index("}", first)))


CASES = [case for path in sorted(FOLDER.glob("*.sol")) for case in cases_in(path)]
KINDS = sorted({case.kind for case in CASES})
BUILDS = {
    "old": {"solc": OLD},
    "old-optimised": {"solc": OLD, "optimise": True},
    "current": {"solc": CURRENT},
    "current-optimised": {"solc": CURRENT, "optimise": True},
    "current-ir": {"solc": CURRENT, "optimise": True, "via_ir": True},
}
MAPPED_LOOSELY_VIA_IR = {"integer-overflow", "frozen-ether"}  # solc gives their instructions no line of their own
CALLS = {"reentrancy": 200_000, "token-leak": 100_000}  # these need a victim to act first
CALLS |= {"integer-overflow": 60_000, "order-dependency": 400_000}


@pytest.fixture(scope="module")
def output_of(tmp_path_factory):
    """The compiler's output for one kind's file. It runs once for each build, on all the files."""

    @functools.cache
    def compile_all(build):
        space, solc = Workspace(tmp_path_factory.mktemp(build)), BUILDS[build]["solc"]
        names = [space.source(source_of(kind, solc), solc, f"{kind}.sol") for kind in KINDS]
        return json.loads(space.compiler_output(names, **BUILDS[build]))

    def output_of(kind, build):
        name = f"{kind}.sol"
        return {part: {name: compile_all(build)[part][name]} for part in ("sources", "contracts")}

    return output_of


def fuzz(space, case, target, **flags):
    run = space.fuzz(target, kinds=case.kind, calls=CALLS.get(case.kind, 20_000), **flags)
    assert run.status != 2, run.stderr
    assert run.report["calls"] > run.report["reverts"]
    assert {finding["kind"] for finding in run.report["findings"]} <= {case.kind}
    return run


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.contract)
@pytest.mark.parametrize("build", ["old", "current", "current-ir"])
def test_with_source(space, output_of, case, build):
    solc = BUILDS[build]["solc"]
    space.source(source_of(case.kind, solc), solc, f"{case.kind}.sol")
    artifact = space.write("output.json", json.dumps(output_of(case.kind, build)))
    run = fuzz(space, case, artifact, contract=case.contract)
    findings = run.report["findings"]
    found, expected = {(f["function"], f["severity"], f["line"]) for f in findings}, case.expected(solc == OLD)
    if build == "current-ir" and case.kind in MAPPED_LOOSELY_VIA_IR:
        assert all(line - 2 in case.lines for _, _, line in found)
        found, expected = ({mark[:2] for mark in marks} for marks in (found, expected))
    assert found == expected, run.stdout
    if findings:
        assert space.replay(run.saved(findings[0])).status == 1


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.contract)
@pytest.mark.parametrize("build", ["old-optimised", "current-optimised"])
def test_as_bytecode(space, output_of, case, build):
    built = output_of(case.kind, build)["contracts"][f"{case.kind}.sol"][case.contract]
    run = fuzz(space, case, space.write_bytecode(case.contract, built))
    found = {(f["function"], f["severity"]) for f in run.report["findings"]}
    assert found == {(function, severity) for function, severity, _ in case.expected(is_old=True)}, run.stdout
