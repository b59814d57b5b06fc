"""What an audit from a set-up reports and what it lets pass, each on a small system beside the project in set_up/."""

import json
import re
import shutil
from pathlib import Path

import pytest
from test_written_tests import adopt, assert_fail_by_their_harm

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

CALLS = 100_000


@pytest.fixture(autouse=True)
def project(space):
    shutil.copytree(Path(__file__).with_name("set_up"), space.folder, dirs_exist_ok=True)


POOL = """pragma solidity 0.8.28;
contract Pool {
    address owner;
    uint fee;
    function initialize(address first) external { require(owner == address(0)); owner = first; }
    function setFee(uint to) external { require(msg.sender == owner); fee = to; }
}
contract Factory {
    Pool immutable template;
    constructor(Pool pool) { template = pool; }
    function clone() external returns (address made) {
        bytes memory code = abi.encodePacked(
            hex"3d602d80600a3d3981f3363d3d373d3d3d363d73", template, hex"5af43d82803e903d91602b57fd5bf3");
        assembly { made := create(0, add(code, 32), mload(code)) }
        Pool(made).initialize(msg.sender);
    }
}
"""
POOL_SET_UPS = """pragma solidity 0.8.28;
import "../src/Pool.sol";
contract Alone { function setUp() external { new Pool(); } }
contract Cloned { function setUp() external { new Factory(new Pool()); } }
"""


def test_an_empty_owner_matters_unless_the_contract_is_a_template(space):
    space.write("src/Pool.sol", POOL)
    space.write("test/Pool.t.sol", POOL_SET_UPS)
    assert "takes an empty place" in space.fuzz(".", setup="Alone", calls=CALLS, out="alone").only_finding()["message"]
    space.fuzz(".", setup="Cloned", calls=CALLS).assert_clean()


UPGRADABLE = """pragma solidity 0.8.28;
contract Other {
    function poke(uint) external {}
    function push(uint) external {}
    function prod(uint) external {}
}
contract Logic {
    uint stage;
    function poke(uint key) external { if (key == 1234567) stage = 1; }
    function push(uint key) external { if (stage == 1 && key == 7654321) stage = 2; }
    function prod(uint key) external { assert(stage < 2 || key != 555555); stage = 0; }
}
contract Proxy {
    uint unused;
    address owner = msg.sender;
    address logic;
    constructor(address first) { logic = first; }
    function upgradeTo(address next) external { require(msg.sender == owner); logic = next; }
    fallback() external { (bool ok, bytes memory said) = logic.delegatecall(msg.data);
        if (!ok) assembly { revert(add(said, 32), mload(said)) } }
}
"""
FEES = """pragma solidity 0.8.28;
contract Till {
    address owner = msg.sender;
    address feeTo = msg.sender;
    mapping(address => uint) public credit;
    function setFeeTo(address to) external { require(msg.sender == owner); feeTo = to; }
    function pay() external payable { credit[feeTo] += msg.value; }
    function collect() external { send(msg.sender); }
    // As a pool pays out for the shares that it holds itself.
    function burn() external { send(address(this)); }
    function send(address whose) internal {
        uint amount = credit[whose];
        credit[whose] = 0;
        payable(msg.sender).transfer(amount);
    }
}
"""


def set_up_for(space, source, statements):
    space.write("src/System.sol", source)
    start = f"contract Start {{ function setUp() external {{ {statements} }} receive() external payable {{}} }}"
    imports = 'import "../src/System.sol";\nimport {MockToken, vm} from "./Support.sol";'
    space.write("test/System.t.sol", f"pragma solidity 0.8.28;\n{imports}\n{start}")


def test_a_call_through_a_proxy_is_named_by_the_code_that_ran(space):
    set_up_for(space, UPGRADABLE, "new Other(); new Proxy(address(new Logic()));")
    first = space.fuzz(".", setup="Start", calls=CALLS, kinds="assertion")
    witness = json.loads(first.saved(first.only_finding()).read_text())["calls"]
    misnamed = [call | {"contract": "Other"} for call in witness]
    (corpus,) = first.out.glob("corpus/*")
    space.write(f"again/corpus/{corpus.name}", json.dumps(misnamed) + "\n")
    again = space.fuzz(".", setup="Start", calls=1, kinds="assertion", out="again")
    assert json.loads(again.saved(again.only_finding()).read_text())["entry_contract"] == "Logic"


def test_fees_that_the_owner_sends_to_a_contract_of_the_system_are_no_theft(space):
    set_up_for(space, FEES, "new Till();")
    run = space.fuzz(".", setup="Start", calls=CALLS, kinds="ether-leak")
    run.assert_clean()
    assert any(each["function"] == "burn" for each in run.report["findings"])


LENDER = """pragma solidity 0.8.28;
contract Lender {
    mapping(address => uint) owed;
    mapping(address => uint) since;
    constructor() payable {}
    function supply() external payable {
        require(owed[msg.sender] == 0);
        (owed[msg.sender], since[msg.sender]) = (msg.value, block.timestamp);
    }
    function withdraw(uint amount) external {
        require(amount <= owed[msg.sender] * (100 + (block.timestamp > since[msg.sender] ? 1 : 0)) / 100);
        owed[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}
"""


def assert_only_interest(space):
    run = space.fuzz(".", setup="Start", calls=CALLS, kinds="ether-leak")
    run.assert_clean()
    assert [each["rule"] for each in run.report["findings"]] == ["ether-leak/interest"]


def test_interest_is_no_theft_though_the_same_withdrawal_would_fail_at_once(space):
    set_up_for(space, LENDER, "new Lender{value: 100 ether}();")
    assert_only_interest(space)


MISDIRECTED = """pragma solidity 0.8.28;
contract Logic { function work() external {} }
contract Proxy {
    address admin = msg.sender;
    address logic = address(new Logic());
    function changeAdmin(address next) external { require(msg.sender == admin); admin = next; }
    function upgradeTo(address next) external { require(msg.sender == admin); logic = next; }
    fallback() external { (bool ok,) = logic.delegatecall(msg.data); require(ok); }
}
contract Helper {
    function upgrade(Proxy proxy, address next) external { proxy.upgradeTo(next); }
}
contract Teller {
    mapping(address => uint) credit;
    uint loose;
    function pay() external payable { credit[msg.sender] += msg.value; }
    function collect(address recipient) external {
        uint amount = credit[msg.sender];
        credit[msg.sender] = 0;
        if (recipient == address(0)) loose += amount;
        else payable(msg.sender).transfer(amount);
    }
    function sweep() external { uint amount = loose; loose = 0; payable(msg.sender).transfer(amount); }
}
contract NamelessTeller {
    mapping(address => uint) credit;
    uint loose;
    function pay() external payable { credit[msg.sender] += msg.value; }
    function collect(address) external {
        uint amount = credit[msg.sender];
        credit[msg.sender] = 0;
        if (abi.decode(msg.data[4:], (address)) == address(0)) loose += amount;
        else payable(msg.sender).transfer(amount);
    }
    function sweep() external { uint amount = loose; loose = 0; payable(msg.sender).transfer(amount); }
}
contract Shell {
    address logic;
    address owner = msg.sender;
    constructor(address logic_) { logic = logic_; }
    fallback() external { (bool ok,) = logic.delegatecall(msg.data); require(ok); }
}
contract Guarded {
    address logic;
    address owner;
    uint count;
    function proxiableUUID() external pure {}
    function add() external { count++; }
    function upgradeTo(address next) external { require(msg.sender == owner && next.code.length > 0); logic = next; }
}
contract Unguarded {
    address logic;
    function upgradeTo(address next) external { logic = next; }
}
"""


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("new Proxy(); new Helper();", "delegatecall"),
        ("new Teller();", "ether-leak"),
        ("new NamelessTeller();", "ether-leak"),
        ("new Shell(address(new Guarded())); new Unguarded();", "delegatecall"),
    ],
)
def test_what_follows_from_naming_a_wrong_account_is_info(space, start, kind):
    set_up_for(space, MISDIRECTED, start)
    run = space.fuzz(".", setup="Start", calls=3 * CALLS, kinds=kind)
    run.assert_clean()
    assert any("wrong account" in " ".join(each["assumes"]) for each in run.report["findings"])


CUSTODY = """pragma solidity 0.8.28;
interface Coin {
    function balanceOf(address) external view returns (uint);
    function transferFrom(address, address, uint) external returns (bool);
}
contract Fund {
    Coin coin;
    address keep;
    mapping(address => uint) shares;
    uint supply;
    constructor(address coin_, address keep_) { coin = Coin(coin_); keep = keep_; }
    function assets() public view returns (uint) { return coin.balanceOf(keep); }
    function deposit(uint amount) external {
        require(coin.transferFrom(msg.sender, keep, amount));
        shares[msg.sender] += amount;
        supply += amount;
    }
    function withdraw(uint amount, address to) external {
        uint paid = amount * assets() / supply;
        shares[msg.sender] -= amount; // the debit
        supply -= amount;
        require(coin.transferFrom(keep, to, paid));
    }
}
"""


def set_up_custody(space, has_events):
    if not has_events:
        support = space.folder / "test/Support.sol"
        support.write_text(re.sub(r"emit Transfer\(.*?\);", "", support.read_text()))
    start = """MockToken coin = new MockToken();
        Fund fund = new Fund(address(coin), address(0xC0FFEE));
        vm.prank(address(0xC0FFEE));
        coin.approve(address(fund), type(uint).max);"""
    set_up_for(space, CUSTODY, start)


@pytest.mark.parametrize("has_events", [True, False])
def test_an_account_that_keeps_the_systems_funds_is_given_none_and_does_not_act(space, has_events):
    set_up_custody(space, has_events)
    space.fuzz(".", setup="Start", calls=CALLS).assert_clean()


@pytest.mark.parametrize("has_events", [True, False])
def test_theft_shows_whether_or_not_a_mock_token_emits_events(space, has_events):
    set_up_custody(space, has_events)
    space.edit("src/System.sol", "shares[msg.sender] -= amount; // the debit", "")
    run = space.fuzz(".", setup="Start", calls=CALLS, kinds="token-leak")
    assert run.only_finding()["function"] == "withdraw"
    assert_fail_by_their_harm(space, adopt(space, run))


GATE = """pragma solidity 0.8.28;
contract Gate {
    address owner;
    bool isOpen;
    constructor(address owner_) payable { owner = owner_; }
    function open(bool next) external { require(msg.sender == owner); isOpen = next; }
    function enter() external view { assert(!isOpen); }
}
"""


def test_an_owner_at_a_precompiles_address_acts(space):
    set_up_for(space, GATE, "Gate gate = new Gate(address(3)); vm.prank(address(3)); gate.open(false);")
    run = space.fuzz(".", setup="Start", calls=CALLS, kinds="assertion")
    assert run.only_finding()["function"] == "enter"


SWEEPER = """pragma solidity 0.8.28;
interface Coin { function balanceOf(address) external view returns (uint); }
contract Sweeper {
    Coin coin;
    uint rounds;
    uint[] notes;
    constructor(address coin_) { coin = Coin(coin_); }
    function report() external {
        rounds++;
        if (coin.balanceOf(address(this)) > 0) for (uint i = 1; i < 9; i++) notes.push(i);
    }
}
"""


def test_a_call_that_only_lacks_the_gas_for_a_gift_is_not_jammed(space):
    set_up_for(space, SWEEPER, "new Sweeper(address(new MockToken()));")
    space.write("calls.txt", "attacker: MockToken.transfer(Sweeper, 1)\nattacker: Sweeper.report{gas: 80000}()\n")
    assert space.run("run", ".", "calls.txt", "--setup=Start", "--save", "--out=led").status == 0
    space.fuzz(".", setup="Start", calls=CALLS, kinds="locked-funds", out="led").assert_clean()


SAVINGS = """pragma solidity 0.8.28;
interface Coin {
    function transfer(address, uint) external returns (bool);
    function transferFrom(address, address, uint) external returns (bool);
}
contract Savings {
    Coin cash;
    Coin pledge;
    uint opened = block.timestamp;
    mapping(address => uint) saved;
    constructor(address cash_, address pledge_) { cash = Coin(cash_); pledge = Coin(pledge_); }
    function save(uint amount) external {
        cash.transferFrom(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
    }
    function buyOverdue(uint amount) external {
        require(block.timestamp > opened + 1 days);
        cash.transferFrom(msg.sender, address(this), amount);
        pledge.transfer(msg.sender, amount);
    }
    function take(uint amount) external {
        require(amount <= saved[msg.sender] * (block.timestamp > opened + 1 days ? 5 : 1));
        saved[msg.sender] = 0;
        cash.transfer(msg.sender, amount);
    }
}
"""


@pytest.mark.parametrize("aside", ["Savings.buyOverdue(1e18)", "Savings.take(1e30)"])
def test_interest_is_no_theft_though_a_call_on_the_way_fails_without_the_wait(space, aside):
    start = """MockToken cash = new MockToken();
        MockToken pledge = new MockToken();
        vm.label(address(cash), "Cash");
        address savings = address(new Savings(address(cash), address(pledge)));
        cash.mint(savings, 1e24);
        pledge.mint(savings, 1e24);"""
    set_up_for(space, SAVINGS, start)
    calls = ["Cash.approve(Savings, 1e20)", "Savings.save(2e18)", aside, "Savings.take(1e19)"]
    lines = [f"attacker: {call}" for call in calls]
    space.write("calls.txt", "\n".join([*lines[:2], "(after 2 days)", *lines[2:]]))
    run = space.run("run", ".", "calls.txt", "--setup=Start", "--kinds=token-leak")
    assert run.status == 0 and "saved[attacker]: 2e18 → 0" in run.stdout, run.stdout + run.stderr


ACCRUING = """pragma solidity 0.8.28;
contract Bond {
    mapping(address => uint) owed;
    mapping(address => uint) since;
    mapping(address => uint) earned;
    constructor() payable {}
    function lend() external payable {
        require(owed[msg.sender] == 0);
        owed[msg.sender] = msg.value;
        since[msg.sender] = block.timestamp;
    }
    function leave() external {
        uint amount = owed[msg.sender];
        earned[msg.sender] += amount * (block.timestamp - since[msg.sender]) / 3650 days;
        owed[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
    function collect(uint amount) external { earned[msg.sender] -= amount; payable(msg.sender).transfer(amount); }
}
"""


def test_interest_is_no_theft_though_it_is_collected_apart(space):
    set_up_for(space, ACCRUING, "new Bond{value: 100 ether}();")
    assert_only_interest(space)


FORWARDED = """pragma solidity 0.8.28;
interface Feed { function price() external view returns (uint); }
interface Coin { function transferFrom(address, address, uint) external returns (bool); }
contract Forwarder {
    function forward(address target, bytes calldata data) external { (bool ok,) = target.call(data); require(ok); }
}
contract Router is Forwarder {
    function tip(Coin coin, uint amount) external { coin.transferFrom(msg.sender, msg.sender, amount); }
}
contract OpenFeed is Feed {
    uint public price = 5;
    function setPrice(uint next) external { price = next; }
}
contract Fund {
    address owner = msg.sender;
    Feed feed;
    uint pings;
    constructor(Feed first) payable { feed = first; }
    function ping() external { pings++; }
    function pay(address to) external { require(msg.sender == owner); payable(to).transfer(1 ether); }
    function claim() external { if (feed.price() == 0) payable(msg.sender).transfer(1 ether); }
}
"""
FORWARDED_TEST = """pragma solidity 0.8.28;
import "../src/System.sol";
import {MockToken} from "./Support.sol";
contract MockFeed is Feed {
    uint public price = 5;
    function setPrice(uint next) external { price = next; }
}
contract Start {
    Fund fund;
    function setUp() external { %s }
    function testPay(address to) external { fund.pay(to); require(to != address(7)); }
}
"""


def audit_forwarder(space, start, kinds):
    space.write("src/System.sol", FORWARDED)
    space.write("test/System.t.sol", FORWARDED_TEST % start)
    return space.fuzz(".", setup="Start", calls=5 * CALLS, kinds=kinds)


@pytest.mark.parametrize(
    "fund", ["new Fund{value: 9 ether}(new MockFeed());", "fund = new Fund{value: 9 ether}(Feed(address(0)));"]
)
def test_a_forwarders_call_to_a_mock_or_the_test_is_info(space, fund):
    run = audit_forwarder(space, f"new Forwarder(); {fund}", "ether-leak")
    run.assert_clean()
    assert any("mock" in " ".join(each["assumes"]) for each in run.report["findings"])
    assert "Start" not in {each["contract"] for each in run.report["blocked"]}


def test_an_open_feed_of_the_projects_own_is_no_mock(space):
    run = audit_forwarder(space, "new Forwarder(); new Fund{value: 9 ether}(new OpenFeed());", "ether-leak")
    assert run.only_finding()["severity"] == "high"


def test_an_approval_of_a_spender_that_has_no_use_for_it_is_a_mistake(space):
    run = audit_forwarder(space, "new Forwarder(); new MockToken();", "token-leak,user-loss")
    run.assert_clean()
    assert run.report["findings"]


def test_an_approval_of_a_spender_that_needs_it_is_no_mistake(space):
    run = audit_forwarder(space, "new Router(); new MockToken();", "token-leak,user-loss")
    assert "high" in {each["severity"] for each in run.findings}


IN_PARTS = """pragma solidity 0.8.28;
contract Account {
    mapping(address => uint) paid;
    mapping(address => uint) taken;
    mapping(address => uint) since;
    mapping(address => uint) ready;
    constructor() payable {}
    function save() external payable {
        require(paid[msg.sender] == 0 && msg.value == 1 ether);
        (paid[msg.sender], since[msg.sender]) = (msg.value, block.timestamp);
    }
    function take() external {
        uint principal = paid[msg.sender];
        uint years_ = (block.timestamp - since[msg.sender]) / 365 days;
        %s
        payable(msg.sender).transfer(principal);
    }
}
"""


@pytest.mark.parametrize(
    ("check", "rule"),
    [
        ("require(++taken[msg.sender] <= 1 + years_);", "interest"),
        ("require(block.timestamp >= ready[msg.sender]); ready[msg.sender] = block.timestamp + 1 days;", "theft"),
    ],
)
def test_a_second_withdrawal_is_interest_unless_it_only_waits_out_a_pause(space, check, rule):
    set_up_for(space, IN_PARTS % check, "new Account{value: 100 ether}();")
    run = space.fuzz(".", setup="Start", calls=CALLS, kinds="ether-leak")
    assert [each["rule"] for each in run.report["findings"]] == [f"ether-leak/{rule}"]
