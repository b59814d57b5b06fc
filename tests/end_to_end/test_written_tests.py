"""The Foundry tests that assay writes, under real forge: each fails on the buggy code, and passes on the fixed."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import OLD, ROOT
from test_kinds import CASES, FOLDER, KINDS
from test_suites import SUITES

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

PLANTED = ["savings", "treasury", "kudos", "cafe", "subscription", "courier", "clearing", "ballot"]


def adopt(space, run):
    """Puts a run's tests in the project, and gives their findings by the names that they get there."""
    assert run.findings, run.stdout + run.stderr
    tests = {f"{run.out.name}-{Path(finding['test']).name}": finding for finding in run.findings}
    for name, finding in tests.items():
        space.write(f"test/{name}", (run.out / finding["test"]).read_text())
    return tests


def forge_verdicts(space):
    """For each written test, why it fails, or None."""
    (space.folder / "foundry.toml").touch()
    command = ["forge", "test", "--json", "-vvv", "--match-test", "^test_"]
    done = subprocess.run(command, cwd=space.folder, capture_output=True, text=True)
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    return {
        Path(suite.split(":")[0]).name: (result["reason"] or "") if result["status"] == "Failure" else None
        for suite, results in json.loads(done.stdout).items()
        for result in results["test_results"].values()
    }


def assert_fail_by_their_harm(space, tests):
    verdicts = forge_verdicts(space)
    assert {name: verdicts[name] for name in tests} == {
        name: f"{finding['kind']}: {finding['message']}" for name, finding in tests.items()
    }


def assert_pass(space, tests):
    verdicts = forge_verdicts(space)
    assert {name: verdicts[name] for name in tests} == dict.fromkeys(tests)


def test_planted_bugs_fail_until_their_twins_take_their_place(space):
    tests = {}
    for name in PLANTED:
        source = space.write(f"src/{name}.sol", (ROOT / f"bench/planted/{name}.sol").read_text())
        tests |= adopt(space, space.fuzz(source, contract="Target", calls=500_000, out=name))
    assert len({finding["kind"] for finding in tests.values()}) == len(PLANTED)
    assert_fail_by_their_harm(space, tests)
    for name in PLANTED:
        space.write(f"src/{name}.sol", (ROOT / f"bench/planted/{name}.fixed.sol").read_text())
    assert_pass(space, tests)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fails_by_its_harm(space, kind):
    source = space.source((FOLDER / f"{kind}.sol").read_text(), name=f"src/{kind}.sol")
    tests = {}
    for case in CASES:
        if case.kind == kind and any(severity != "info" for _, severity, _ in case.expected(is_old=False)):
            calls = 200_000 if kind in ("reentrancy", "token-leak") else 20_000
            tests |= adopt(
                space, space.fuzz(source, contract=case.contract, kinds=kind, calls=calls, out=case.contract)
            )
    assert_fail_by_their_harm(space, tests)


def test_old_source_and_bytecode_are_deployed_from_their_creation_code(space):
    source = space.source(
        """
        library Sums { function twice(uint x) public pure returns (uint) { return 2 * x; } }
        contract Old {
            uint limit;
            constructor(uint most) public { limit = most; }
            function override(uint x) public pure { assert(Sums.twice(x % 100) != 14); }
        }
        contract Bank {
            function deposit() public payable {}
            function receive() public { msg.sender.transfer(address(this).balance); }
        }
        """,
        OLD,
    )
    tests = adopt(space, space.fuzz(source, kinds="assertion,ether-leak"))
    tests |= adopt(space, space.fuzz(space.bytecode(source, "Bank", OLD), kinds="ether-leak", out="bin"))
    assert len(tests) == 3
    assert_fail_by_their_harm(space, tests)


def test_arguments_of_every_shape_are_typed(space):
    source = space.source(
        """
        contract Puppet {
            enum Side { Buy, Sell }
            struct Order { Side side; int16 price; bytes20 tag; string note; uint8[][2] lots; }
            constructor(Side side) payable { require(side == Side.Sell); }
            function place(Order[] calldata attacker, bytes calldata vm) external pure {
                if (attacker.length == 0 || vm.length == 0) return;
                Order calldata order = attacker[0];
                if (order.side == Side.Sell && order.price == -300 && order.tag != 0 && bytes(order.note).length > 0)
                    assert(order.lots[1].length == 0);
            }
        }
        """,
        name="src/Puppet.sol",
    )
    tests = adopt(space, space.fuzz(source, kinds="assertion", calls=200_000))
    (written,) = ((space.folder / "test" / name).read_text() for name in tests)
    assert "[0].price = -300;" in written and "[0].side = 1 /* Sell */;" in written and "callRaw" not in written
    assert_fail_by_their_harm(space, tests)


def test_a_contracts_strings_stay_text(space):
    source = space.write("src/awkward.sol", Path(__file__).with_name("awkward.sol").read_text())
    assert_fail_by_their_harm(space, adopt(space, space.fuzz(source)))


def test_names_in_an_abi_stay_text(space):
    code = space.bytecode(
        space.source("contract C { function() public { assert(msg.data.length != 36); } }", OLD), "C", OLD
    )
    inputs = [{"name": "x) external; } //", "type": "uint256"}]
    space.write(
        "C.abi", json.dumps([{"type": "function", "name": "f", "inputs": inputs, "stateMutability": "nonpayable"}])
    )
    (space.folder / code).rename(space.folder / 'a "* b.bin')
    assert_fail_by_their_harm(space, adopt(space, space.fuzz('a "* b.bin', abi="C.abi")))


def test_a_foundry_suites_findings_fail_after_its_own_set_up(space):
    shutil.copytree(SUITES / "foundry", space.folder, dirs_exist_ok=True)
    suites = ["EverythingFails", "InterfaceFails", "PanicFails", "AssertFails", "FlagFails", "StrictRevertFails"]
    suites += ["ItselfFails", "AfterRunFails", "StatelessFails"]
    runs = [space.fuzz(".", contract=suite, calls=5000, out=suite) for suite in suites]  # all on one build
    tests = {name: finding for run in runs for name, finding in adopt(space, run).items()}
    assert_fail_by_their_harm(space, tests)


def test_a_foundry_suites_finding_passes_once_it_is_fixed(space):
    space.write("foundry.toml", "")
    lamp = space.source(
        "contract Lamp { uint public level; function raise(uint by) public { level += by % 9; } }", name="src/Lamp.sol"
    )
    space.source(
        """
        import "../src/Lamp.sol";
        interface Vm { function startPrank(address) external; }
        contract Suite {
            Lamp lamp;
            function setUp() public {
                lamp = new Lamp();
                Vm(address(uint160(uint(keccak256("hevm cheat code"))))).startPrank(address(5));
            }
            function invariant_dim() public view { require(lamp.level() < 20, "too bright"); }
        }
        """,
        name="test/Suite.t.sol",
    )
    tests = adopt(space, space.fuzz("."))
    assert_fail_by_their_harm(space, tests)
    again = space.fuzz(".")
    assert again.stderr.count("Fuzzing ") == 1
    assert "test/out-" not in (again.out / "lcov.info").read_text()
    space.edit(lamp, "level += by % 9;", "level = by % 9;")
    assert_pass(space, tests)


def test_a_harness_is_deployed_as_its_configuration_says(space):
    source = space.source(
        """
        contract Harness {
            uint level;
            constructor() payable {}
            function raise() external { if (address(this) == address(0x1234) && address(this).balance == 5) level++; }
            function echidna_low() external view returns (bool) { return level < 2 || msg.sender != address(0xdef); }
            function echidna_revert_shut() external view returns (bool) { require(level > 0); return true; }
        }
        """,
        name="src/Harness.sol",
    )
    config = space.write("echidna.yaml", 'contractAddr: "0x1234"\nbalanceContract: 5\npsender: "0xdef"')
    tests = adopt(space, space.fuzz(source, config=config, contract="Harness"))
    assert len(tests) == 2
    assert_fail_by_their_harm(space, tests)
    space.edit(source, "level++", "level = 0")
    assert_pass(space, tests)


FORGES_ADDRESS, FORGES_SENDER = (
    "0x7FA9385bE102ac3EAc297483Dd6233D62b3e1496",
    "0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38",
)


def test_a_harness_has_the_surroundings_of_its_own_tool(space):
    source = space.write("src/surroundings.sol", (SUITES / "surroundings.sol").read_text())
    modes = dict.fromkeys(["LeftPranks", "Children", "Transient", "Hungry"], "property")
    modes |= dict.fromkeys(["MixedPranks", "Origins", "Unborn", "Mocked", "Linked", "Paid"], "assertion")
    modes |= dict.fromkeys(["CheatAssertion", "SenderRelay"], "assertion")
    config = space.write("echidna.yaml", f'contractAddr: "{FORGES_ADDRESS}"\ndeployer: "{FORGES_SENDER}"')
    tests = {}
    for contract, mode in modes.items():
        tests |= adopt(space, space.fuzz(source, config=config, contract=contract, mode=mode, calls=3000, out=contract))
    assert_fail_by_their_harm(space, tests)
    space.edit(source, "LIMIT = 2;", "LIMIT = 1000;")
    assert_pass(space, tests)


def test_a_harness_may_be_its_own_deployer(space):
    source = space.write("src/surroundings.sol", (SUITES / "surroundings.sol").read_text())
    config = space.write("echidna.yaml", f'contractAddr: "{FORGES_ADDRESS}"\ndeployer: "{FORGES_ADDRESS}"')
    tests = adopt(space, space.fuzz(source, config=config, contract="Children", calls=3000))
    assert_fail_by_their_harm(space, tests)


def test_medusas_contracts_get_their_arguments_places_and_blocks(space):
    source = space.source(
        """
        library Sums { function next(uint x) public pure returns (uint) { return x + 1; } }
        contract Clock { uint public born = block.number; }
        contract Harness {
            uint count;
            constructor(Clock clock, uint[] memory steps) payable {
                require(block.number > clock.born() && steps[1] == 7 && msg.value == 9 && msg.sender.code.length == 0);
                require(address(0xC10C).code.length > 0);
            }
            function bump() external { count = Sums.next(count); }
            function property_few() external view returns (bool) { return count < 2; }
        }
        contract Fixed { uint x; }
        """,
        name="src/Harness.sol",
    )
    fuzzing = {
        "targetContracts": ["Clock", "Harness"],
        "targetContractsBalances": ["0x0", "0x9"],
        "predeployedContracts": {"Fixed": "0xC10C", "Sums": "0x10"},
        "constructorArgs": {"Harness": {"clock": "DeployedContract:Clock", "steps": ["3", "7"]}},
        "deployerAddress": FORGES_ADDRESS,
    }
    config = space.write("medusa.json", json.dumps({"fuzzing": fuzzing}))
    tests = adopt(space, space.fuzz(source, config=config, contract="Harness", calls=300))
    assert_fail_by_their_harm(space, tests)
    space.edit(source, "Sums.next(count)", "Sums.next(0)")
    assert_pass(space, tests)


def test_a_foundry_suite_keeps_what_its_cheatcodes_left(space):
    space.write("foundry.toml", "")
    source = space.source(
        """
        interface Vm { function startPrank(address) external; function warp(uint) external; }
        Vm constant vm = Vm(address(uint160(uint(keccak256("hevm cheat code")))));
        contract Lamp { mapping(address => uint) public levels; function raise() public { levels[msg.sender]++; } }
        contract Suite {
            Lamp lamp;
            function targetContracts() public view returns (address[] memory all) {
                all = new address[](1);
                all[0] = address(this);
            }
            function setUp() public {
                require(address(this).balance > 0);
                lamp = new Lamp();
                vm.startPrank(address(5));
            }
            function raise() public { lamp.raise(); }
            function stumble() public { vm.warp(99); revert(); }
            function invariant_dim() public view { require(lamp.levels(address(5)) < 2, "too bright"); }
            function invariant_early() public view { require(block.timestamp < 99, "too late"); }
        }
        """,
        name="test/Suite.t.sol",
    )
    tests = adopt(space, space.fuzz(".", calls=1000))
    assert len(tests) == 2
    assert_fail_by_their_harm(space, tests)
    space.edit(source, "levels[msg.sender]++", "levels[msg.sender] = 1")
    space.edit(source, "warp(99)", "warp(9)")
    assert_pass(space, tests)


def test_a_test_knows_its_assertion_by_its_message(space):
    source = space.source(
        """
        contract Harness {
            event Log(string);
            function t(bool holds, string memory reason) internal { if (!holds) { emit Log(reason); assert(false); } }
            function check(uint8 x) external {
                t(x < 200, "large");
                t(x < 100, "not small");
            }
        }
        """,
        name="src/Harness.sol",
    )
    tests = adopt(space, space.fuzz(source, contract="Harness", mode="assertion", calls=2000))
    assert_fail_by_their_harm(space, tests)
    space.edit(source, "x < 200", "true")
    verdicts = forge_verdicts(space)
    assert {"large" in finding["message"]: verdicts[name] is None for name, finding in tests.items()} == {
        True: True,
        False: False,
    }


def test_a_test_says_when_forge_cannot_show_the_bug(space):
    space.write("foundry.toml", "")  # forge's block gas limit is 2**30, and no cheatcode changes it
    space.source(
        """
        interface Vm { function prank(address) external; }
        Vm constant vm = Vm(address(uint160(uint(keccak256("hevm cheat code")))));
        contract InSetUp {
            constructor() { require(block.gaslimit != 2**30); }
            function check() external pure { assert(false); }
        }
        contract InCall { function check() external view { assert(block.gaslimit == 2**30); } }
        contract InCheat { function check() external { vm.prank(address(5)); vm.prank(address(6)); assert(false); } }
        """,
        name="src/Harnesses.sol",
    )
    suites = ("InSetUp", "InCall", "InCheat")
    runs = [space.fuzz(".", contract=suite, mode="assertion", calls=100, out=suite) for suite in suites]
    tests = {name: finding for run in runs for name, finding in adopt(space, run).items()}
    verdicts = forge_verdicts(space)
    assert {name: (verdicts[name] or "").split(":")[0] for name in tests} == dict.fromkeys(tests, "inconclusive")


def test_a_test_and_a_replay_follow_a_child_that_an_edit_moves(space):
    source = space.source(
        """
        contract Factory { function make() external payable { new Safe{salt: bytes32(uint(7)), value: msg.value}(5); } }
        contract Safe {
            Box box;
            constructor(uint) payable { box = new Box{value: msg.value}(); }
        }
        contract Box {
            constructor() payable {}
            function sweep() external { payable(msg.sender).transfer(address(this).balance); }
        }
        """,
        name="src/Factory.sol",
    )
    run = space.fuzz(source, contract="Factory", kinds="ether-leak")
    tests = adopt(space, run)
    space.edit(source, "Box box;", "Box box; // a comment changes the metadata, and so the address")
    assert_fail_by_their_harm(space, tests)
    assert space.replay(run.saved(run.only_finding())).status == 1
    space.edit(source, "payable(msg.sender)", "payable(address(9999))")
    assert_pass(space, tests)
    assert space.replay(run.saved(run.only_finding())).status == 0


def test_fixes_that_do_not_revert_pass_and_other_edits_do_not(space):
    source = space.source(
        """
        interface IERC20 {
            function transfer(address, uint) external returns (bool);
            function transferFrom(address, address, uint) external returns (bool);
        }
        contract Rescue {
            IERC20 token;
            mapping(address => uint8) points;
            constructor(IERC20 given) { token = given; }
            function put(uint amount) external { require(token.transferFrom(msg.sender, address(this), amount)); }
            function take(uint amount) external { require(token.transfer(msg.sender, amount)); }
            function score(uint8 more) external { unchecked { points[msg.sender] = more * 3; } }
        }
        """,
        name="src/Rescue.sol",
    )
    tests = adopt(space, space.fuzz(source, kinds="token-leak,integer-overflow", calls=100_000))
    assert {finding["kind"] for finding in tests.values()} == {"token-leak", "integer-overflow"}
    space.edit(source, "IERC20 token;", "uint moves; IERC20 token;")
    assert_fail_by_their_harm(space, tests)
    space.edit(source, "token.transfer(msg.sender,", "token.transfer(address(9999),")
    space.edit(source, "more * 3;", "more > 85 ? 255 : more * 3;")
    assert_pass(space, tests)
