"""Cheatcodes. The contracts in cheatcodes/ must end the same way under real forge and under assay."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import Workspace

PROJECT = Path(__file__).parent / "cheatcodes"
CHECKS = ["Pranks", "World", "Asserts", "Expectations", "Lasting", "Sequences"]
CHECKS += ["Survivors", "Spanning", "PausedInSetUp", "Chronicle"]
needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cheatcodes")
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHEATS_NUMBER", "42")
        patch.setenv("CHEATS_LIST", "-1, 2")
        yield Workspace(folder)


@pytest.fixture(scope="module")
def forge(project):
    """For each contract, each test's result."""
    done = subprocess.run(["forge", "test", "--json"], cwd=project.folder, capture_output=True, text=True)
    return {
        name.split(":")[1]: {test.split("(")[0]: result for test, result in suite["test_results"].items()}
        for name, suite in json.loads(done.stdout).items()
    }


def fuzz(project, contract):
    return project.fuzz(".", contract=contract, calls=5000, out=f"runs/{contract}")


@needs_forge
@pytest.mark.parametrize("contract", CHECKS)
def test_checks_pass_under_both(project, forge, contract):
    assert {result["status"] for result in forge[contract].values()} == {"Success"}, forge[contract]
    run = fuzz(project, contract)
    run.assert_clean()
    succeeded = {row["function"] for row in run.report["functions"] if row["calls"] > row["reverts"]}
    assert succeeded >= {name for name in forge[contract] if name.startswith("test")}


@needs_forge
@pytest.mark.parametrize("contract", ["Unmet", "Caught"])
def test_an_unmet_expectation_fails_with_forges_text(project, forge, contract):
    messages = {finding["function"]: finding["message"] for finding in fuzz(project, contract).findings}
    assert messages.keys() == forge[contract].keys()
    for name, result in forge[contract].items():
        # forge names an event's parameters only if its cache of signatures has the event.
        is_named = "param mismatch at" in result["reason"]
        assert ("log mismatch at param" if is_named else result["reason"]) in messages[name]


@needs_forge
@pytest.mark.parametrize(
    ("contract", "name"),
    [
        ("Lacking", "lacks the cheatcode isImplicitlyApproved(address)"),
        ("AskedTwice", "call vm.record() again first"),
        ("Invented", "lacks the cheatcode 0x12345678"),
    ],
)
def test_a_lacking_cheatcode_is_named(project, contract, name):
    fuzz(project, contract).assert_refused(name)


@needs_forge
def test_bad_arguments_only_revert(project):
    fuzz(project, "Misused").assert_clean()


@needs_forge
def test_a_label_names_its_address_as_plain_text(project):
    run = fuzz(project, "Labelled")
    assert "my\\x1b[2Jsuite.test_fails(" in run.only_finding()["steps"][0]
    assert "\x1b" not in run.stdout


HARNESS = """
    interface Vm {
        function warp(uint) external;
        function startPrank(address) external;
        function assertEq(uint, uint) external;
    }
    contract Harness {
        Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
        function warpAndRevert() public { vm.warp(2**100); revert(); }
        function seeTime() public view { assert(block.timestamp < 2**100); }
        function leavePrank() public { vm.startPrank(address(0xbad)); }
        function sender() public view returns (address) { return msg.sender; }
        function seeSender() public view { assert(this.sender() == address(this)); }
        function compare(bool same) public { vm.assertEq(1, same ? 1 : 2); }
    }
"""


@pytest.mark.parametrize(
    ("name", "config", "reason"),
    [
        ("echidna.yaml", "testMode: assertion", "assertion failed: 1 != 2"),
        ("medusa.json", '{"fuzzing": {"targetContracts": ["Harness"]}}', r"Panic\(0x01\)"),
    ],
)
def test_other_dialects_undo_warps_and_pranks_and_see_asserts(space, name, config, reason):
    run = space.fuzz(space.source(HARNESS), contract="Harness", config=space.write(name, config))
    finding = run.only_finding()
    assert finding["function"] == "compare"
    assert re.search(reason, space.replay(run.saved(finding)).stdout)
