import shutil
from xml.etree import ElementTree

import pytest
from support import Workspace

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

CONFIG = """
[invariant]
runs = 40
depth = 25
"""

COUNTER = """
    contract Counter {
        uint public count;
        function bump() public {
            require(msg.sender == address(0xbeef) && block.timestamp == 12345);
            count++;
        }
        function wreck() public { count = 100; }
    }
"""

SUITES = """
    import "../src/Counter.sol";
    interface Vm {
        function prank(address) external;
        function warp(uint) external;
        function load(address, bytes32) external view returns (bytes32);
        function toString(uint) external pure returns (string memory);
        function parseUint(string calldata) external pure returns (uint);
    }
    Vm constant vm = Vm(address(uint160(uint(keccak256("hevm cheat code")))));

    contract Handler {
        Counter counter;
        constructor(Counter target) { counter = target; }
        function bump() public {
            if (counter.count() == 3) return;
            vm.warp(12345);
            vm.prank(address(0xbeef));
            counter.bump();
        }
    }
    abstract contract Base {
        Counter counter;
        address[] targets;
        function setUp() public {
            counter = new Counter();
            targets.push(address(new Handler(counter)));
        }
        function targetContracts() public view returns (address[] memory) { return targets; }
    }
    contract Broken is Base {
        function invariant_belowThree() public view { require(counter.count() < 3, "reached three"); }
    }
    contract Sound is Base {
        function invariant_belowFour() public view { require(counter.count() < 4); }
    }
    contract Indirect is Base {
        function invariant_asText() public view { require(vm.parseUint(vm.toString(counter.count())) < 3); }
        function invariant_asSlot() public view { require(vm.parseUint(vm.toString(slot())) < 3); }
        function slot() private view returns (uint) { return uint(vm.load(address(counter), 0)); }
    }
    contract Unready {
        function setUp() public pure { revert("not ready"); }
        function invariant_nothing() public view {}
    }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("foundry"))
    space.write("foundry.toml", CONFIG)
    space.source(COUNTER, name="src/Counter.sol")
    space.source(SUITES, name="test/Counter.t.sol")
    return space.folder


def test_a_broken_invariant_is_found_through_its_handler(space, project):
    run = space.fuzz(project, contract="Broken")
    finding = run.only_finding()
    assert (finding["kind"], finding["function"]) == ("property", "invariant_belowThree")
    assert finding["line"] == space.line_of(project / "test/Counter.t.sol", "reached three")
    assert "reached three" in finding["message"]
    assert [step.split(": ")[1] for step in finding["steps"]] == ["Handler.bump()"] * 3
    assert space.replay(run.saved(finding)).status == 1


def test_an_invariant_that_reads_through_cheatcodes_is_checked_again(space, project):
    run = space.fuzz(project, contract="Indirect")
    assert {finding["function"] for finding in run.findings} == {"invariant_asText", "invariant_asSlot"}


def test_a_suite_chooses_its_targets_and_its_limit(space, project):
    run = space.fuzz(project, contract="Sound", calls=None)
    run.assert_clean()
    assert run.report["calls"] == 40 * 25
    assert [(row["contract"], row["function"]) for row in run.report["functions"]] == [("Handler", "bump")]


def test_a_failing_set_up_gives_its_reason(space, project):
    space.fuzz(project, contract="Unready").assert_refused("setUp", "not ready")


SKIPPING = """
    interface Vm { function skip(bool) external; function assume(bool) external; }
    Vm constant vm = Vm(address(uint160(uint(keccak256("hevm cheat code")))));
    contract Skips {
        function setUp() public { vm.skip(true); }
        function invariant_never() public pure { revert(); }
    }
    contract Runs {
        bool public IS_TEST = true;
        function setUp() public {}
        function testFuzz_holds(uint) public {}
        function testFuzz_discards(uint) public { vm.assume(false); }
    }
"""


def test_what_never_ran_does_not_pass(space):
    space.write("foundry.toml", CONFIG)
    space.source(SKIPPING, name="test/Skipping.t.sol")
    run = space.fuzz(".", calls=200)
    run.assert_refused("Runs.testFuzz_discards(uint256) was not tested")
    assert "Skips: its setUp() calls vm.skip()" in run.stdout
    cases = list(ElementTree.parse(run.out / "junit.xml").iter("testcase"))
    assert {case.get("name") for case in cases if case.find("error") is not None} == {"Runs.testFuzz_discards(uint256)"}
    space.fuzz(".", contract="Skips").assert_refused("vm.skip() in setUp()")
