"""A failed assertion is shown at the user's own line, however the compiler has arranged the code."""

import re
import shutil

import pytest
from test_suites import SUITES

COMPILERS = {"plain": {}, "optimised": {"optimise": True}, "via IR": {"optimise": True, "via_ir": True}}


def marked(text):
    return sorted(
        (mark[1], number)
        for number, line in enumerate(text.splitlines(), 1)
        if (mark := re.search(r"[;(] // (\w+)$", line))
    )


def placed(run):
    return sorted((finding["function"], finding["line"]) for finding in run.findings)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_assertion_is_a_finding_at_its_own_line(space, compiler):
    text = (SUITES / "places.sol").read_text()
    source = space.write("places.sol", text)
    built = space.write("places.json", space.compiler_output([source], "0.8.28", **COMPILERS[compiler]))
    run = space.fuzz(built, contract="Places", mode="assertion", calls=60_000)
    assert placed(run) == marked(text), run.stderr
    assert len({finding["replay"] for finding in run.findings}) == len(run.findings)


@pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")
def test_a_foundry_suites_failures_are_shown_outside_its_libraries(space):
    space.write("foundry.toml", "[profile.default]\noptimizer = true\n")
    space.source(
        """
        interface Vm {
            function store(address, bytes32, bytes32) external;
            function assertEq(uint, uint) external pure;
        }
        Vm constant vm = Vm(address(uint160(uint(keccak256("hevm cheat code")))));
        abstract contract Checks {
            event log(string);
            bool failed;
            function fail() internal {
                vm.store(address(vm), "failed", bytes32(uint(1)));
                failed = true;
            }
            function softly(bool holds) internal { if (!holds) { emit log("Error"); fail(); } }
            function same(uint a, uint b) internal pure { if (a != b) vm.assertEq(a, b); }
            function demand(bool holds, string memory why) internal pure { require(holds, why); }
        }
        """,
        name="test/Checks.sol",
    )
    space.source(
        """
        library Theirs { function halve(uint x) internal pure returns (uint) { assert(x != 9); return x / 2; } }
        """,
        name="lib/theirs/Theirs.sol",
    )
    suite = space.source(
        """
        import "./Checks.sol";
        import "lib/theirs/Theirs.sol";
        contract Suite is Checks {
            uint level;
            function setUp() public {}
            function targetContracts() public view returns (address[] memory all) {
                all = new address[](1);
                all[0] = address(this);
            }
            function raise(uint8 x) public {
                softly(x != 1); // raise
                softly(x != 2); // raise
                level = Theirs.halve(x); // raise
                softly(true);
            }
            function invariant_soft() public {
                softly(level < 200);
                softly(level < 100); // invariant_soft
            }
            function invariant_same() public view {
                same(level / 200, 0);
                same(level / 100, 0); // invariant_same
            }
            function invariant_demand() public view {
                demand(level < 200, "huge");
                demand(level < 100, "large"); // invariant_demand
            }
            error Large();
            function invariant_custom() public view {
                if (level >= 200) revert Large();
                if (level >= 100) revert Large(); // invariant_custom
            }
            function invariant_plain() public view {
                require(level < 200, "huge");
                require(level < 100, "large"); // invariant_plain
            }
        }
        """,
        name="test/Suite.t.sol",
    )
    run = space.fuzz(".")
    assert placed(run) == marked((space.folder / suite).read_text()), run.stderr
    assert {finding["file"] for finding in run.findings} == {suite}
