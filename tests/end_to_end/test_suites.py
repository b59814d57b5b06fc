"""Suites in each dialect, and a project that has none. Foundry's verdicts are compared with real forge's."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import Workspace

SUITES = Path(__file__).parent / "suites"
FOUNDRY_SOURCES = "".join(path.read_text() for path in sorted((SUITES / "foundry/test").iterdir()))
FOUNDRY_SUITES = re.findall(r"^contract (\w+) is", FOUNDRY_SOURCES, re.M)
needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")


def failed(run):
    return {finding["function"] for finding in run.findings}


@pytest.fixture(scope="module")
def foundry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    shutil.copytree(SUITES / "foundry", folder, dirs_exist_ok=True)
    return Workspace(folder)


@pytest.fixture(scope="module")
def forge_failures(foundry):
    command = ["forge", "test", "--json", "--fuzz-seed", "1"]
    results = json.loads(subprocess.run(command, cwd=foundry.folder, capture_output=True, text=True).stdout)
    return {
        name.split(":")[1]: any(test["status"] == "Failure" for test in suite["test_results"].values())
        for name, suite in results.items()
    }


@needs_forge
@pytest.mark.parametrize("suite", FOUNDRY_SUITES)
def test_verdict_is_forges(foundry, forge_failures, suite):
    run = foundry.fuzz(".", contract=suite, calls=5000, out=suite)
    assert forge_failures[suite] == suite.endswith("Fails")
    assert run.status == forge_failures[suite], run.stdout + run.stderr
    for finding in run.findings:
        assert foundry.replay(run.saved(finding)).status == 1


@needs_forge
def test_every_suite_runs_within_its_own_limit(foundry):
    run = foundry.run("fuzz", ".", "--jobs=1", "--seed=1", "--out=all", out="all")
    assert run.status == 1
    assert {subject["name"].split("'")[0] for subject in run.report["subjects"]} == set(FOUNDRY_SUITES)
    assert run.report["errors"] == []
    assert run.report["calls"] <= len(FOUNDRY_SUITES) * 60 * 30


@pytest.fixture
def harness(space):
    shutil.copy(SUITES / "harnesses/Harness.sol", space.folder)

    def fuzz(contract, config, name="config.yaml", **flags):
        return space.fuzz("Harness.sol", contract=contract, config=space.write(name, config), **flags)

    return fuzz


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("testMode: property", {"echidna_low"}),
        ("allContracts: true", {"echidna_low", "echidna_child_whole"}),
        ("multi-abi: true\nfilterFunctions: ['Properties.raise(uint256)']", {"echidna_child_whole"}),
        ("checkAsserts: true", {"echidna_low"}),
        ("prefix: custom_", {"custom_low"}),
        ("seqLen: 1", set()),
    ],
)
def test_echidna_properties(harness, config, expected):
    assert failed(harness("Properties", config)) == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("testMode: assertion", {"viewed", "logged"}),
        ("checkAsserts: true", {"viewed", "logged"}),
        ("testMode: overflow", {"overflows"}),
        ("testMode: exploration", set()),
    ],
)
def test_echidna_modes(space, harness, config, expected):
    run = harness("Assertions", config)
    assert failed(run) == expected
    for finding in run.findings:
        assert space.replay(run.saved(finding)).status == 1


def test_a_failed_assertion_quotes_its_helpers_event(space):
    source = space.source("""contract Helped {
        event AssertEqFail(string why);
        function check(uint256 x) external { if (x == 7) { emit AssertEqFail("seven"); assert(false); } }
    }""")
    finding = space.fuzz(source, mode="assertion").only_finding()
    assert finding["message"] == 'An assertion fails after AssertEqFail("seven").'


def test_optimised_properties_keep_their_own_lines(space):
    properties = "\n".join(f"function echidna_{n}() external view returns (bool) {{ return x != {n}; }}" for n in "123")
    source = space.source(
        f"contract Three {{ uint256 x;\nfunction set(uint256 y) external {{ x = y; }}\n{properties} }}"
    )
    run = space.fuzz(space.compile(source, optimise=True))
    lines = {finding["function"]: finding["line"] for finding in run.findings}
    assert lines == {f"echidna_{n}": space.line_of(source, f"echidna_{n}") for n in "123"}


def test_echidna_addresses_and_balances(harness):
    config = 'contractAddr: "0x1234"\nbalanceContract: 5\nsender: ["0xabc"]\npsender: "0xdef"\n'
    harness("World", config).assert_clean()
    assert failed(harness("World", config.replace("0xabc", "0xabd"), out="other")) == {"echidna_as_configured"}


def medusa(**fuzzing):
    return json.dumps({"fuzzing": fuzzing})


def test_optimisation(harness):
    for index, (name, config) in enumerate([("e.yaml", "testMode: optimization"), ("m.json", medusa())]):
        run = harness("Climb", config, name, out=f"out{index}")
        assert run.status == 0
        assert [optimum["value"] for optimum in run.report["optima"]] == ["34"]
        assert "reached 34" in run.stdout


def test_medusa_deploys_with_its_arguments(harness):
    arguments = {"Limited": {"given": "DeployedContract:Child", "most": "4"}}
    run = harness("Limited", medusa(targetContracts=["Child", "Limited"], constructorArgs=arguments), "m.json")
    assert failed(run) == {"property_below_limit"}
    assert len(run.only_finding()["steps"]) == 4


def test_medusa_names_a_missing_argument(harness):
    harness("Limited", medusa(targetContracts=["Limited"]), "m.json").assert_refused("Limited", "given")


def test_medusa_ignores_events_and_counts_the_panics_asked_for(harness):
    assert failed(harness("Assertions", medusa(), "m.json")) == {"viewed"}
    testing = {"assertionTesting": {"panicCodeConfig": {"failOnArithmeticUnderflow": True}}}
    assert failed(harness("Assertions", medusa(testing=testing), "m.json", out="more")) == {"viewed", "overflows"}


def test_a_project_without_a_suite_is_wired_and_initialised(space):
    shutil.copytree(SUITES / "plain", space.folder / "project")
    run = space.fuzz("project", calls=200_000)
    leaks = [finding for finding in run.findings if finding["kind"] == "ether-leak" and not finding["assumes"]]
    # Only the real registry lets the attacker in without an assumption, and the deployer has already initialised.
    assert [leak["function"] for leak in leaks] == ["sweep"]
    assert "deployer: new Bank(Registry)" in leaks[0]["steps"]
    assert "Unbuildable.constructor" in run.stdout
    assert space.replay(run.saved(leaks[0])).status == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"mode": "property"}, "starts with echidna_"),
        ({"mode": "optimization"}, "returns int256"),
        ({"config": "other.yaml"}, "starts with crytic_"),
        ({"kinds": "property"}, "starts with"),
        ({"kinds": "assertion", "mode": "property"}, "leave no kind"),
        ({"skip_kinds": "all"}, "leave no kind"),
    ],
)
def test_run_in_which_nothing_could_fail_is_refused(space, flags, cause):
    space.source("contract Bad { uint n; function set(uint x) public { n = x; assert(x != 7); } }")
    space.write("other.yaml", "prefix: crytic_\n")
    space.fuzz("Test.sol", contract="Bad", **flags).assert_refused("nothing to check in Bad", cause)


def test_kinds_that_are_off_are_neither_passed_nor_kept_quiet(space):
    space.source("""
        contract H {
            uint n;
            function set(uint x) public { n = x; }
            function echidna_a() public pure returns (bool) { return true; }
        }""")
    run = space.fuzz("Test.sol", calls=100, mode="property")
    assert 'name="assertion"' not in (run.out / "junit.xml").read_text()
    left_out = space.fuzz("Test.sol", calls=100, kinds="reentrancy").report["left_out"]
    assert left_out == [{"what": "H.echidna_a()", "why": "the kind `property` is left out"}]
