"""`assay run`: sequences that a person writes."""

import json

import pytest
from support import Workspace

SOURCE = """
    contract Box {
        enum Mode { Shut, Ajar }
        struct Note { string text; uint8[] marks; }
        Mode public mode;
        uint public total;
        uint immutable born = block.timestamp;
        function fill(uint amount) external payable { total += amount + msg.value; }
        function set(Mode next, address who, Note calldata note) external { mode = next; }
        function unlock(string calldata word) external {
            require(keccak256(bytes(word)) == 0x41b1a0649752af1b28b3dc29a1556eee781e4a4c3a1f7f53f90fa834de098c4d, "no");
            mode = Mode.Ajar;
            total = 2**200;
        }
        function late() external { require(block.timestamp > born + 2 days, "early"); total = 1; }
        function deep(uint8 x) external view { assert(x != 77 || total != 2**200); }
    }
"""
CLEAN = 'alice: Box.fill{value: 1 ether}(5)\nbob: Box.set(Mode.Ajar, alice, ("a, (b) // c", [1, 2]))\n'


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("box"))
    space.source(SOURCE)
    return space


def run(box, text, *flags):
    (box.folder / "calls.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return box.run("run", "Test.sol", "calls.txt", "--kinds=assertion", *flags)


def test_it_traces_each_call(box):
    done = run(box, CLEAN + "alice: Box.late()\n")
    assert done.status == 0, done.stderr
    assert "Box.total: 0 → 1000000000000000005" in done.stdout and '"a, (b) // c"' in done.stdout
    assert 'reverts: "early"' in done.stdout


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.rstrip(),
        "// a comment\n\n  1. " + CLEAN.replace("\nbob", "  // why\n  2. bob"),
    ],
)
def test_a_file_as_people_save_it_runs_the_same(box, saved):
    assert run(box, saved).stdout == run(box, CLEAN).stdout != ""


def test_a_finding_is_shown_and_gives_status_1(box):
    done = run(box, 'alice: Box.unlock("foo")\nbob: Box.deep(77)\n', "--format=json")
    assert done.status == 1, done.stderr
    assert [finding["kind"] for finding in json.loads(done.stdout)["findings"]] == ["assertion"]


def test_what_a_finding_prints_runs_as_it_is(space):
    source = """
        contract Timed {
            uint immutable born = block.timestamp;
            uint paid;
            constructor(uint8 unused) {}
            function pay(bytes calldata data) external payable { if (data.length == 2) paid = msg.value; }
            function check() external { assert(block.timestamp < born + 3 days || paid == 0); }
        }
    """
    found = space.fuzz(space.source(source), kinds="assertion")
    found.only_finding()
    space.write("calls.txt", next(part for part in found.stdout.split("\n\n") if "1. deployer" in part))
    done = space.run("run", "Test.sol", "calls.txt")
    assert done.status == 1, done.stdout + done.stderr


def test_the_search_goes_on_from_a_saved_sequence(box):
    box.fuzz("Test.sol", out="led", kinds="assertion").assert_clean()
    assert run(box, 'alice: Box.unlock("foo")\n', "--save", "--out=led").status == 0
    assert box.fuzz("Test.sol", calls=300_000, out="led", kinds="assertion").only_finding()["kind"] == "assertion"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("alice: Box.nothing()", "nothing"),
        ("alice: Crate.fill(1)", "Crate"),
        ("zed: Box.fill(1)", "zed"),
        ("alice: Box.fill()", "fill"),
        ("alice: Box.deep(256)", "256"),
        ("alice: Box.fill(1", "fill"),
    ],
)
def test_a_mistake_is_named_with_its_line(box, line, cause):
    run(box, CLEAN + line).assert_refused("calls.txt:3", cause)


def test_a_file_without_calls_is_refused(box):
    run(box, CLEAN.encode("utf-16")).assert_refused("UTF-16")
    run(box, "// nothing\n").assert_refused("calls.txt")


def test_overloads_are_never_guessed(space):
    space.source("contract H { function f(int8) external {} function f(uint8) external { assert(false); } }")
    run(space, "H.f(77)").assert_refused("f(int8)(...)", "f(uint8)(...)")
    assert [run(space, f"H.f{call}").status for call in ("(int8)(77)", "(uint8)(77)", "(-1)", "(200)")] == [0, 1, 0, 1]


def test_a_view_is_read_through_a_proxy(space):
    source = """
        contract Logic { uint public total; function add(uint amount) external { total += amount; } }
        contract Proxy {
            address immutable logic = address(new Logic());
            fallback(bytes calldata data) external returns (bytes memory out) { (, out) = logic.delegatecall(data); }
        }
        contract Suite {
            Logic proxy = Logic(address(new Proxy()));
            function add() external { proxy.add(4321); }
        }
    """
    space.source(source)
    done = run(space, "add()\nProxy.total()", "--contract=Suite", "--mode=assertion")
    assert done.status == 0, done.stderr
    assert "4321" in done.stdout.split("Proxy.total()", 1)[1]


FORMULAS = r"""
    contract Desk {
        struct Op { uint8 version; bytes data; }
        uint public constant stock = 1001;
        int public constant debt = -7;
        mapping(address => uint) public credit;
        function pay() external payable { credit[msg.sender] += msg.value; }
        function open() external returns (uint id, Op memory op) { credit[address(0)]++; return (77, Op(2, "ab")); }
        function title() external pure returns (string memory) { return "desk (a)"; }
        function clock() external view returns (uint) { return block.timestamp; }
        function number(uint a, uint b) external pure { require(a == b); }
        function whole(int a, int b) external pure { require(a == b); }
        function text(string calldata a, string calldata b) external pure { data(bytes(a), bytes(b)); }
        function data(bytes calldata a, bytes calldata b) public pure { require(keccak256(a) == keccak256(b)); }
        function op(Op calldata given) external pure { require(given.version == 2); }
        function digest(bytes32 given) external view {
            uint8[] memory marks = new uint8[](2);
            marks[1] = 9;
            bytes32 inner = keccak256(abi.encode(this, block.chainid, -1, "x", Op(2, hex"beef"), marks, true));
            require(given == keccak256(abi.encodePacked("\x19a,)", inner, uint16(5), msg.sender, hex"0102", marks)));
        }
        function split(uint salt, uint8 v, bytes32 r, bytes32 s) public view {
            require(ecrecover(keccak256(abi.encode(salt)), v, r, s) == tx.origin);
        }
        function joined(bytes memory sig) public view {
            (bytes32 r, bytes32 s) = abi.decode(sig, (bytes32, bytes32));
            split(1, uint8(sig[64]), r, s);
        }
        function wrapped(bytes calldata envelope) external {
            (, bytes memory inner) = abi.decode(envelope, (uint, bytes));
            (bool done,) = address(this).call(inner);
            require(done);
        }
    }
"""
INNER = 'keccak256(abi.encode(Desk, block.chainid, -1, "x", (2, bytes(0xbeef)), [0, 9], true))'


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("desk"))
    space.source(FORMULAS)
    return space


def test_formulas_come_to_what_solidity_makes_of_them(desk):
    lines = [
        "open()",
        "pay{value: Desk.stock() * 2, gas: 100000}()",
        "number(Desk.balance / 4 + 1, 501)",
        "number(credit(alice) * 3 / 7 % 100, 58)",
        "number((address(Desk).balance - 2) / 10**(1 + 2), 2)",
        "number($1.id + $1[0], 154)",
        "number(uint8(Desk.stock()), 233)",
        "whole(Desk.debt() * 2 / -7 - 3, -1)",
        "number((2**256 - 1) / 2 - 1 + 1, type(int).max)",
        "number((1 - stock()) * -2, 2000)",
        "whole(1 ether - 2 ether, credit(bob) - 1e18)",
        "op($1.op)",
        "data($1.op.data, 'ab')",
        "text(string(Desk.title()), desk (a))",
        "data(stock(), abi.encodeWithSignature('stock()'))",
        "data(Desk.number(1, stock()), abi.encodeWithSelector(keccak256('number(uint256,uint256)'), 1, 1001))",
        f'digest(keccak256(abi.encodePacked("\\x19a,)", {INNER}, uint16(5), alice, 0x0102, [uint8(0), 9])))',
        "(after 2 days)\nnumber(clock() - block.timestamp, 0)",
        "bob: split(5, signature, signature, signature)",
        "split(5, signature.v, signature.r, signature.s)",
        "joined(signature)",
        "wrapped(abi.encode(1, wrapped(abi.encode(2, joined(signature)))))",
    ]
    done = run(desk, "\n".join(lines), "--format=json")
    assert done.status == 0, done.stdout + done.stderr
    assert [step["step"] for step in json.loads(done.stdout)["steps"] if step["failure"]] == []


def test_a_share_is_saved_as_a_recipe_where_one_says_the_same(desk):
    lines = "pay{value: Desk.stock() / 2}()\npay{value: Desk.balance * 3 / 4 - 1}()\npay{value: Desk.balance / 3}()"
    assert run(desk, lines, "--save", "--out=shares").status == 0
    calls = json.loads((desk.folder / "shares/corpus/Desk.jsonl").read_text().splitlines()[-1])
    recipes = [[(each["kind"], each["share"], each.get("plus")) for each in call.get("recipes", [])] for call in calls]
    assert recipes == [[], [("view", 5000, None)], [("balance", 7500, -1)], []]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("number($2, 1)", "$2 is no earlier call"),
        ("number($1, 1)", "returned nothing"),
        ("number(stock() / 0, 1)", "divides by zero"),
        ("number(stock() - 2000, 1)", "not a valid uint256"),
        ("number(1 ether - 2 ether, 1)", '"1 ether - 2 ether" is not a valid uint256: it is below zero'),
        ("pay{value: 1 ether - 2 ether}()", "below zero"),
        ("number(credit(bob) - 1, 1)", "-1 is not a valid uint256: it is below zero"),
        ("number(2**8 - 2**9, 1)", "-256 is not a valid uint256"),
        ("number(stock() - type(uint).max, 1)", "too large"),
        ("number(stock() + type(uint).max, 1)", "too large"),
        ("number(2**256, 1)", "too large"),
        ("number(2**256 - 0, 1)", "too large"),
        ("number(stock()**99, 1)", "too large"),
        ("whole(type(int).max + stock(), 1)", "not a valid int256"),
        ("number(stock() stock(), 1)", "stock()"),
        ("op((stock(), 0x))", "1001 is not a valid uint8"),
        ("digest(keccak256(signature))", "cannot be hashed"),
        ("split(signature, signature, signature, 0x)", "in that order"),
        (f"number({'(' * 99}1{')' * 99} * 1, 1)", "nested too deeply"),
        (f"data(abi.encode({'1, ' * 40_000}1), 0x)", "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_formula_is_refused(desk, line, cause):
    run(desk, "pay()\n" + line).assert_refused("calls.txt:2", cause)


BY_PROXY = """
    contract Coin {
        mapping(address => uint) public balanceOf;
        event Transfer(address indexed from, address indexed to, uint amount);
        function transfer(address to, uint amount) external returns (bool) { return move(msg.sender, to, amount); }
        function move(address from, address to, uint amount) internal returns (bool) {
            if (from != address(0)) balanceOf[from] -= amount;
            balanceOf[to] += amount;
            emit Transfer(from, to, amount);
            return true;
        }
    }
    contract Shop is Coin {
        constructor() { move(address(0), address(this), 1e24); }
        function buy(address to) external payable { move(address(this), to, msg.value); }
        function open() external { new Fund(this, msg.sender); }
    }
    contract Fund is Coin {
        Shop shop;
        address owner;
        constructor(Shop shop_, address owner_) { (shop, owner) = (shop_, owner_); }
        function join() external payable { require(msg.sender == owner); move(address(0), owner, msg.value); }
        function spend() external { shop.buy{value: address(this).balance}(owner); }
    }
"""


def test_what_the_attackers_own_contract_pays_for_is_no_leak(space):
    calls = """
        attacker: Shop.buy{value: 1 ether}(attacker)
        attacker: Shop.transfer(bob, 5)
        attacker: Shop.open()
        attacker: Fund.join{value: 9 ether}()
        attacker: Fund.spend()
    """
    done = space.run(
        "run", space.source(BY_PROXY), space.write("calls.txt", calls), "--contract=Shop", "--kinds=token-leak"
    )
    assert done.status == 0 and "Fund.spend()" in done.stdout, done.stdout + done.stderr


def with_attackers_numbers(ether, loan, size):
    return f"""
        (after the attacker borrows {loan} units of Box)
        (after {ether} is forced into Box)
        attackerContract: Box.fill(1)
          when attackerContract is paid, it returns 1, repeated to fill {size} bytes
    """


def test_the_largest_numbers_that_run_can_be_saved_and_read_again(box):
    done = run(box, with_attackers_numbers(2**128 - 1, 2**200 - 1, 2**16), "--save", "--out=largest")
    assert done.status == 0, done.stderr
    assert "Resuming from 1 stored sequence." in box.fuzz("Test.sol", calls=1, out="largest").stderr


@pytest.mark.parametrize(
    ("numbers", "cause"), [((2**128, 1, 32), "too large"), ((1, 2**200, 32), "too large"), ((1, 1, 2**16 + 1), "65536")]
)
def test_a_number_that_could_not_be_stored_is_refused(box, numbers, cause):
    run(box, with_attackers_numbers(*numbers)).assert_refused("calls.txt", cause)
