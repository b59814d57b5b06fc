"""`assay harness` with no model."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import OLD, Workspace

BARE = Path(__file__).parent / "bare"
needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")


def write(space, target, *words):
    run = space.run("harness", target, "--format=json", *words)
    return run, json.loads(run.stdout)


def forge(space, suite):
    command = ["forge", "test", "--match-contract", suite, "--fuzz-seed=1"]
    return subprocess.run(command, cwd=space.folder, capture_output=True, text=True)


def handler(text, name):
    return re.search(rf"function {name}\(.*?\n    }}", text, re.DOTALL).group()


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    space = Workspace(shutil.copytree(BARE, tmp_path_factory.mktemp("desk") / "bare"))
    run, result = write(space, ".")
    assert run.status == 0, run.stderr
    return space, result, (space.folder / result["file"]).read_text()


@needs_forge
class TestAProjectsOwnSetUp:
    def test_each_entry_point_has_a_handler_or_a_reason(self, desk):
        _, result, _ = desk
        assert (result["file"], result["suite"]) == ("test/DeskInvariants.t.sol", "DeskInvariants")
        reasons = {each["name"]: each["reason"] for each in result["handlers"]}
        assert {f"desk_{name}" for name in ("list", "setFee", "deposit", "withdraw", "choose")} < reasons.keys()
        assert {name: reason for name, reason in reasons.items() if reason} == {"desk_open": '"wrong word"'}
        assert result["left_out"] == [
            {"what": "Receipt.mint", "why": "it succeeded only when another contract called it"}
        ]

    def test_bounds_and_approvals_are_learnt_from_the_code(self, desk):
        _, _, text = desk
        deposit = handler(text, "desk_deposit")
        assert "allowTokens(address(token), address(desk));" in deposit
        assert "bound(amount, 1, beyond(token.balanceOf(actor)))" in deposit
        assert "deadline = block.timestamp + bound(" in deposit
        assert "beyond(desk.deposited(actor))" in handler(text, "desk_withdraw")
        assert "asRole(admin)" in handler(text, "desk_setFee") and "beyond(500)" in handler(text, "desk_setFee")
        assert "uint256 paid = 25e16;" in handler(text, "desk_choose")

    def test_its_handlers_succeed_under_forge_too(self, desk):
        space, result, _ = desk
        done = forge(space, "DeskInvariants")
        assert done.returncode == 0, done.stdout + done.stderr
        rows = re.findall(r"\| (\w+) +\| (\d+) +\| (\d+) +\| \d+ +\|", done.stdout)
        succeeded = {name for name, calls, reverts in rows if int(calls) > int(reverts)}
        assert succeeded == {each["name"] for each in result["handlers"] if each["succeeds"]}

    def test_no_draft_is_left_and_no_file_is_written_over(self, desk):
        space, result, text = desk
        assert not (space.folder / ".assay").exists()
        space.run("harness", ".").assert_refused("test/DeskInvariants.t.sol exists already", "--file")
        space.run("harness", ".", "--file=src/Desk.sol").assert_refused("src/Desk.sol exists already")
        assert (space.folder / result["file"]).read_text() == text

    def test_it_catches_a_bug_that_comes_later(self, desk, tmp_path):
        space = Workspace(shutil.copytree(desk[0].folder, tmp_path / "later"))
        space.edit("src/Token.sol", "        totalSupply += amount;\n", "")
        finding = space.fuzz(".", contract="DeskInvariants").only_finding()
        assert finding["function"] == "invariant_receipt_supplyCoversBalances"


VAULT = """
interface IToken {
    function transferFrom(address, address, uint256) external returns (bool);
    function transfer(address, uint256) external returns (bool);
}

contract Pot {
    IToken public token;
    string public name;
    mapping(address => uint256) public held;

    constructor(IToken token_, string memory name_) { (token, name) = (token_, name_); }
    function put(uint256 amount) external {
        token.transferFrom(msg.sender, address(this), amount);
        held[msg.sender] += amount;
    }
    function take(uint256 amount) external { held[msg.sender] -= amount; token.transfer(msg.sender, amount); }
}
"""


@needs_forge
def test_without_a_set_up_it_deploys_the_contract_and_stands_in_for_a_token(space):
    run, result = write(space, space.source(VAULT, name="src/Pot.sol"), "--calls=20000")
    assert run.status == 0, run.stderr
    assert result["file"] == "src/PotInvariants.t.sol"
    assert all(each["succeeds"] for each in result["handlers"]) and len(result["handlers"]) == 3
    assert 'new Pot(IToken(payable(d.standIn)), "name")' in (space.folder / result["file"]).read_text()
    space.write("foundry.toml", "[invariant]\nruns = 2\n")
    done = forge(space, "PotInvariants")
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr


SHELF = """
contract Shelf {
    uint256 public sold;
    function count(address owner) public pure returns (uint256) { return 3 + uint160(owner) % 50; }
    function buy(uint256 index, address owner) external { require(index < count(owner)); sold++; }
}
"""


def test_a_view_that_bounds_an_argument_may_take_a_later_one(space):
    run, result = write(space, space.source(SHELF, name="src/Shelf.sol"), "--calls=20000")
    assert run.status == 0, run.stderr
    assert result["left_out"] == []
    assert "beyond(shelf.count(owner))" in handler((space.folder / result["file"]).read_text(), "shelf_buy")


STAKING = """
import {Token} from "./Token.sol";
struct Deployment { uint128 amount; uint32 lock; }
contract Coin is Token { constructor() { balanceOf[msg.sender] = totalSupply = 1e24; } }
contract Staking {
    Token public token;
    mapping(address => uint256) public staked;
    mapping(address => uint256) public until;
    constructor(Token token_) { token = token_; }
    function stake(Deployment calldata order) external {
        require(order.amount > 0 && order.lock <= 30 days);
        token.transferFrom(msg.sender, address(this), order.amount);
        staked[msg.sender] += order.amount;
        until[msg.sender] = block.timestamp + order.lock;
    }
    function unstake(uint256 amount) external {
        require(amount > 0 && block.timestamp >= until[msg.sender]);
        staked[msg.sender] -= amount;
        token.transfer(msg.sender, amount);
    }
}
"""


@needs_forge
def test_the_actors_get_a_share_of_a_token_that_only_the_set_up_holds(space):
    space.write("foundry.toml", "")
    space.write("src/Token.sol", (BARE / "src/Token.sol").read_text())
    space.source(STAKING, name="src/Staking.sol")
    set_up = """
    import "../src/Staking.sol";
    contract StakingTest {
        Staking staking;
        function setUp() public { staking = new Staking(new Coin()); }
        function test_nothing() public {}
    }"""
    space.source(set_up, name="test/Staking.t.sol")
    run, result = write(space, ".", "--calls=40000")
    assert run.status == 0, run.stderr
    suite = (space.folder / result["file"]).read_text()
    assert "staking_unstake(uint256 actorSeed" in suite and "bound(order.lock, 0, beyond(2592000))" in suite
    assert all(each["succeeds"] for each in result["handlers"])


COIN = (
    (BARE / "src/Token.sol").read_text()
    + """
contract Coin is Token {
    constructor() { balanceOf[msg.sender] = totalSupply = 1e24; }
    function burn(uint256 amount) external { totalSupply -= amount; }
}
"""
)


def test_a_standards_property_that_fails_is_shown_as_plain_calls(space):
    run = space.run("harness", space.write("Coin.sol", COIN), "--contract=Coin", "--calls=20000")
    assert run.status == 1, run.stderr
    assert "FAILS  invariant_coin_supplyCoversBalances" in run.stdout
    assert re.search(r"1\. (alice|bob|attacker): Coin.burn\(", run.stdout), run.stdout
    assert "  CoinInvariants.t.sol:" in run.stdout


@needs_forge
def test_a_secret_of_the_set_up_is_not_written(tmp_path):
    space = Workspace(shutil.copytree(BARE, tmp_path / "bare"))
    key = "8b3a350cf5c34c9194ca85829a2df0ec3153be0318b5e2d3348e872092edffba"
    space.write(".env", f"PRIVATE_KEY=0x{key}\n")
    cheats = """
        function envUint(string calldata) external view returns (uint256);
        function addr(uint256) external returns (address);
        function deal(address, uint256) external;"""
    space.edit("test/Desk.t.sol", "function warp(uint256) external;", f"function warp(uint256) external; {cheats}")
    space.edit(
        "test/Desk.t.sol", "vm.prank(admin);", 'vm.deal(vm.addr(vm.envUint("PRIVATE_KEY")), 1 ether); vm.prank(admin);'
    )
    run, result = write(space, ".", "--calls=20000")
    assert run.status == 0, run.stderr
    text = (space.folder / result["file"]).read_text()
    assert "d.alice = 0x9965507D1a55bcC2695C58ba16FB37d819B0A4dc" in text
    assert key not in text.lower() and str(int(key, 16)) not in text and "d.aliceKey =" not in text


def test_what_it_cannot_write_for_is_refused_with_the_cause(space):
    old = space.source("contract Old { uint x; function f() public { x++; } }", OLD, "Old.sol")
    space.run("harness", old).assert_refused("no harness can be written for Old", "Solidity 0.8")
    space.run("harness", "Missing.sol").assert_refused("no such file")
    space.run("harness", old, "--model=m").assert_refused("needs --llm")


@needs_forge
def test_a_file_that_the_project_skips_is_not_built_and_warnings_do_not_hide_an_error(space):
    space.write("foundry.toml", '[profile.default]\nskip = ["*/Broken.sol"]\n')
    space.source("contract Broken { function f() external { uint256 unused; } uint8 x = 256; }", name="src/Broken.sol")
    counter = """
    contract Counter {
        uint256 public count;
        string constant LOOKUP = "getCode(string)"; // any contract may be asked for, so all are built
        function add(uint256 unused) external { count++; }
    }"""
    space.source(counter, name="src/Counter.sol")
    run, result = write(space, ".", "--calls=2000")
    assert run.status == 0 and result["handlers"], run.stderr
    space.edit("src/Counter.sol", "count++;", "count++; } function f(uint8 a) external { uint8 a; a = true;")
    run = space.run("fuzz", ".")
    assert run.status == 2 and "Error (7407)" in run.stderr and "Warning (" not in run.stderr, run.stderr
