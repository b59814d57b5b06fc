"""What a CI job relies on: the exit status, baselines, regressions, and the files that other programs read."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

SHOP = """
    contract Shop {
        uint8 stock;
        function restock(uint8 more) external {
            unchecked { stock += more; }
        }
        function audit(uint code) external pure {
            assert(code != 12);
            assert(code != 34);
        }
        function secret(uint key) external {
            if (keccak256(abi.encode(key)) == 0) {
                stock = 0;
            }
        }
    }
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not in PATH; scripts/test installs it")


def fingerprints(run):
    return sorted(finding["fingerprint"] for finding in run.findings)


@pytest.fixture
def shop(space):
    return space.source(SHOP)


@pytest.fixture
def awkward(space):
    shutil.copy(Path(__file__).with_name("awkward.sol"), space.folder / 'a <&"> é.sol')
    return space.fuzz('a <&"> é.sol')


@pytest.mark.parametrize(("least", "status"), [("info", 1), ("low", 1), ("medium", 1), ("high", 0), ("never", 0)])
def test_fail_on_sets_the_exit_status_and_hides_nothing(space, shop, least, status):
    run = space.fuzz(shop, fail_on=least)
    assert (run.status, {finding["severity"] for finding in run.findings}) == (status, {"medium"})
    assert "3 findings:" in run.stdout


def test_fail_on_refuses_other_words(space, shop):
    space.fuzz(shop, fail_on="critical").assert_refused("--fail-on", "critical")


def test_a_baseline_survives_edits_and_accepts_nothing_new(space, shop):
    first = space.fuzz(shop)
    assert len(set(fingerprints(first))) == 3
    assert space.run("accept", "out/report.json", "--reason", "known").status == 0
    space.edit(shop, "uint8 stock;", "// A function of note.\nuint8 stock;\nfunction first() external { stock = 2; }\n")
    space.edit(shop, "stock += more;", "stock /* all */\n  +=   more;")
    space.edit(shop, "assert(code != 12);", "if (code == 5) return;\nassert(code != 12);")
    moved = space.fuzz(shop, baseline="assay-baseline.json", out="moved")
    assert (moved.status, fingerprints(moved)) == (0, fingerprints(first))
    assert "No new findings." in moved.stdout and "accepts 3 findings" in moved.stdout

    space.edit(shop, "assert(code != 34);", "assert(code != 34);\ncode ^= 1;\nassert(code != 34);")
    worse = space.fuzz(shop, baseline="assay-baseline.json", out="worse")
    assert worse.status == 1
    assert [finding["line"] for finding in worse.findings if not finding["accepted"]] == [
        space.line_of(shop, "^= 1") + 1
    ]


def test_a_finding_that_has_become_more_severe_is_not_accepted(space, shop):
    run = space.fuzz(shop, kinds="integer-overflow")
    assert space.run("accept", run.saved(run.only_finding()), "--baseline=known.json").status == 0
    assert space.fuzz(shop, kinds="integer-overflow", baseline="known.json").status == 0
    space.edit("known.json", '"medium"', '"low"')
    assert space.fuzz(shop, kinds="integer-overflow", baseline="known.json").status == 1


def test_fingerprints_are_those_of_stored_baselines(space, shop):
    assert fingerprints(space.fuzz(shop)) == ["38f7e60e7e913a36", "d78bd3e6e8a0101c", "e33ef440bc24a1b6"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"format": 1}', "not a baseline"),
        ('{"format": 9, "accepted": {}}', "newer assay"),
        ('{"format": 1, "accepted": {"abc": {}}}', "abc"),
    ],
)
def test_a_bad_baseline_is_refused_and_left_alone(space, shop, text, cause):
    run = space.fuzz(shop)
    space.write("bad.json", text)
    space.run("accept", run.saved(run.findings[0]), "--baseline=bad.json").assert_refused("bad.json", cause)
    space.fuzz(shop, baseline="bad.json").assert_refused("bad.json", cause)
    assert (space.folder / "bad.json").read_text() == text


def test_accept_refuses_what_is_no_finding(space):
    space.run("accept", space.write("other.json", "{}")).assert_refused("other.json", "not a saved finding")
    assert not (space.folder / "assay-baseline.json").exists()


def test_saved_findings_are_regression_tests_whatever_the_budget(space, shop):
    first = space.fuzz(shop)
    saved = {finding["replay"] for finding in first.findings}
    shutil.rmtree(space.folder / "out/corpus")
    space.edit(shop, "unchecked { stock += more; }", "stock += more;")
    again = space.fuzz(shop, calls=2)
    assert again.status == 1
    assert again.report["saved"] == {"showing": 2, "gone": 1}
    assert {finding["replay"] for finding in again.findings} < saved


@pytest.mark.parametrize("newcomer", ["Aa", "Zed"])
def test_a_projects_saved_findings_survive_contracts_that_come_and_go(space, newcomer):
    space.source(SHOP, name="src/Shop.sol")
    space.source("contract Other { uint x; function f() external { x++; } }", name="src/Other.sol")
    first = space.fuzz("src")
    shutil.rmtree(space.folder / "out/corpus")
    (space.folder / "src/Other.sol").unlink()
    for name in (newcomer, f"{newcomer}2"):
        space.source(f"contract {name} {{ constructor(uint) {{}} function g() external {{}} }}", name=f"src/{name}.sol")
    again = space.fuzz("src", calls=4)
    assert (again.report["saved"], fingerprints(again)) == ({"showing": 3, "gone": 0}, fingerprints(first))


def test_contracts_of_one_name_have_their_own_fingerprints(space):
    for version in ("v1", "v2"):
        space.source(SHOP, name=f"src/{version}/Shop.sol")
    runs = [space.fuzz("src", contract=f"{version}/Shop.sol:Shop", out=version) for version in ("v1", "v2")]
    assert len({*fingerprints(runs[0]), *fingerprints(runs[1])}) == 6


def sarif_of(run):
    jsonschema = pytest.importorskip("jsonschema")
    if "ASSAY_SARIF_SCHEMA" not in os.environ:
        pytest.skip("scripts/test fetches SARIF's schema")
    log = json.loads((run.out / "report.sarif").read_text())
    schema = json.loads(Path(os.environ["ASSAY_SARIF_SCHEMA"]).read_text())
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    return log["runs"][0]


def test_sarif_has_what_code_scanning_needs(space):
    (space.folder / ".git").mkdir()
    source = space.source(SHOP, name="contracts/my shop.sol")
    space.folder /= "contracts"
    log = sarif_of(space.fuzz(Path(source).name))
    assert len(log["results"]) == 3
    for result in log["results"]:
        rule = log["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"] and 4 <= float(rule["properties"]["security-severity"]) < 7
        assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
        assert result["partialFingerprints"]["primaryLocationLineHash"]
    overflow = log["results"][0]
    place = overflow["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "contracts/my%20shop.sol"
    line = (space.folder / "my shop.sol").read_text().splitlines()[place["region"]["startLine"] - 1]
    assert line[place["region"]["startColumn"] - 1 : place["region"]["endColumn"] - 1] == "stock += more"
    assert overflow["codeFlows"][0]["threadFlows"][0]["locations"]


def alert_keys(run):
    """By the line of each result."""
    keys = {}
    for result in sarif_of(run)["results"]:
        line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
        keys.setdefault(line, []).append(result["partialFingerprints"])
    return keys


# The hashes below are what src/fingerprints.ts of github/codeql-action gives for this text.
ALERTS = (
    "contract Alerts {\r\n"
    "\tfunction one(uint x) external pure { assert(x != 1); } // \u00e9\U0001f600\r\n"
    "  function two(uint x) external pure { assert(x != 2); assert(x != 3); }\n"
    + "".join(f"function {name}(uint x) external pure {{\n assert(x != 4); // {'-' * 100}\n}}\n" for name in "ab")
    + "function last(uint x) external pure { assert(x != 5); } }"
)


def test_sarif_has_githubs_line_hash_and_keeps_two_findings_of_a_line_apart(space):
    run = space.fuzz(space.write("Test.sol", f"pragma solidity 0.8.28;\n{ALERTS}"))
    keys = alert_keys(run)
    assert {key["assayFingerprint/v1"] for line in keys.values() for key in line} == set(fingerprints(run))
    first, second = keys.pop(4)
    assert first != second
    for key in (first, second):
        assert key["primaryLocationLineHash"] == f"5556beb7e6598627:1:{key['assayFingerprint/v1']}"
    assert {line: key["primaryLocationLineHash"] for line, (key,) in keys.items()} == {
        3: "915ba728f2e3196:1",
        6: "53d0e7c3a29d7a53:1",
        9: "53d0e7c3a29d7a53:2",
        11: "91f87095f7dd75a3:1",
    }


def test_sarif_of_bytecode_and_of_awkward_strings(space, shop, awkward):
    assert "\\[a\\](b) {{0}}" in sarif_of(awkward)["results"][0]["message"]["text"]
    results = sarif_of(space.fuzz(space.bytecode(shop, "Shop"), out="bin"))["results"]
    assert {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results} == {"Shop.bin"}
    assert len({(each["ruleId"], each["partialFingerprints"]["primaryLocationLineHash"]) for each in results}) == len(
        results
    )


def junit_of(run):
    """What became of each case."""
    (suite,) = ElementTree.parse(run.out / "junit.xml").getroot()
    cases = {case.get("name"): case[0].tag if len(case) else "passed" for case in suite}
    outcomes = list(cases.values())
    counted = [len(outcomes), *map(outcomes.count, ("failure", "error", "skipped"))]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")] == counted
    return cases


def test_junit_has_a_case_for_each_property(space):
    source = space.source(
        """
        contract Suite {
            uint x;
            function set(uint y) external { x = y; }
            function echidna_small() external view returns (bool) { return x < 9; }
            function echidna_any() external view returns (bool) { return x >= 0; }
        }
        """
    )
    assert junit_of(space.fuzz(source, mode="property")) == {
        "echidna_small()": "failure",
        "echidna_any()": "passed",
    }
    assert junit_of(space.fuzz(source, mode="property", fail_on="never"))["echidna_small()"] == "skipped"


def test_junit_passes_nothing_that_was_not_tested(space):
    run = space.fuzz(space.source("contract Shut { function f() external { revert(); } }"))
    assert (run.status, junit_of(run)) == (2, {"the run": "error"})
    assert sarif_of(run)["invocations"][0]["executionSuccessful"] is False


def test_junit_keeps_awkward_strings_as_text(awkward):
    (failure,) = ElementTree.parse(awkward.out / "junit.xml").iter("failure")
    assert failure.get("message") == f"medium: {awkward.only_finding()['message']}"


@needs("genhtml")
def test_lcov_has_the_lines_and_branches_that_ran(space, shop):
    records = (space.fuzz(shop).out / "lcov.info").read_text().splitlines()
    assert "SF:Test.sol" in records
    assert [record for record in records if record.startswith("DA:") and record.endswith(",0")] == [
        f"DA:{space.line_of(shop, 'stock = 0')},0"
    ]
    assert {"BRF:6", "BRH:5"} <= set(records)
    command = ["genhtml", "--branch-coverage", "--output-directory", "html", "out/lcov.info"]
    done = subprocess.run(command, cwd=space.folder, capture_output=True, text=True, check=True)
    assert "5 of 6 branches" in done.stdout and done.stderr == ""


def test_a_silent_refusal_is_named_by_its_line(space):
    source = space.source(
        """
        contract Gate {
            uint x;
            function open() external { x++; }
            function enter(uint key) external {
                require(key % 16 != 0, "multiple");
                require(keccak256(abi.encode(key)) == 0);
                x = 0;
            }
        }
        """
    )
    run = space.fuzz(source)
    (enter,) = (row for row in run.report["functions"] if row["function"] == "enter")
    silent = f"no reason given (Test.sol:{space.line_of(source, 'keccak256')})"
    assert [reason["reason"] for reason in enter["reasons"][:2]] == [silent, '"multiple"']
    assert 0.9 < sum(reason["share"] for reason in enter["reasons"]) < 1.001
    assert f"Gate.enter: {silent}" in run.stdout
