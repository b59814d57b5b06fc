"""`assay mutate`: faults that are planted in bytecode, and what a suite makes of them."""

import json

import pytest
from support import Workspace

BANK = """
    contract Bank {
        mapping(address => uint) public held;
        uint public total;
        uint public fees;
        bool public isOpen = true;
        modifier open() { require(isOpen, "closed"); _; }
        function setOpen(bool value) external { isOpen = value; }
        function deposit(uint96 amount) external open {
            held[msg.sender] += amount;
            total += amount;
            fees += amount / 100;
        }
        function withdraw(uint amount) external {
            require(amount <= 1000, "too much at once");
            held[msg.sender] = held[msg.sender] - amount;
            total -= amount;
        }
        function least(uint a, uint b) external pure returns (uint) { return a < b ? a : b; }
        function sweep() external {
            fees = 0;
        }
    }
"""
SUITE = """
    import "./Bank.sol";
    contract Suite {
        Bank bank = new Bank();
        uint owed;
        bool hasBrokenRule;
        function setOpen(bool value) external { bank.setOpen(value); }
        function least(uint a, uint b) external { bank.least(a, b); }
        function deposit(uint96 amount) external {
            bank.deposit(amount);
            owed += amount / 100;
            if (!bank.isOpen()) hasBrokenRule = true;
        }
        function withdraw(uint16 amount) external { bank.withdraw(amount); if (amount > 1000) hasBrokenRule = true; }
        function echidna_rules() external view returns (bool) { return !hasBrokenRule; }
        function echidna_total() external view returns (bool) { return bank.total() == bank.held(address(this)); }
        // more
    }
"""
FEES = "function echidna_fees() external view returns (bool) { return bank.fees() == owed; }"
FLAGS = ["--contract=Suite", "--config=echidna.yaml", "--calls=20000", "--seed=1", "--jobs=2"]


def with_bank(space):
    space.source(BANK, name="Bank.sol")
    space.source(SUITE, name="Suite.sol")
    space.write("echidna.yaml", "testMode: property\n")
    return space


def judge(space, *flags):
    run = space.run("mutate", "Suite.sol", *FLAGS, "--format=json", *flags)
    assert run.status == 0, run.stderr
    return json.loads(run.stdout)


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    return with_bank(Workspace(tmp_path_factory.mktemp("bank")))


@pytest.fixture(scope="module")
def judged(bank):
    return judge(bank)


def fault(judged, kind, text):
    (found,) = (fault for fault in judged["faults"] if fault["kind"] == kind and text in fault["before"])
    return found


@pytest.mark.parametrize(
    ("kind", "text", "verdict", "catcher"),
    [
        ("dropped write", "total += amount", "caught", "Suite.echidna_total"),
        ("operator", "held[msg.sender] - amount", "caught", "Suite.echidna_total"),
        ("dropped check", "amount <= 1000", "caught", "Suite.echidna_rules"),
        ("dropped modifier", "external open", "caught", "Suite.echidna_rules"),
        ("comparison", "amount <= 1000", "unnoticed", None),
        ("rounding", "amount / 100", "unnoticed", None),
        ("dropped write", "fees = 0", "unreached", None),
        ("comparison", "a < b ? a : b", "equivalent", None),
    ],
)
def test_each_kind_of_fault_gets_its_verdict(judged, kind, text, verdict, catcher):
    found = fault(judged, kind, text)
    assert (found["verdict"], found["caught_by"]) == (verdict, catcher)


def test_the_suite_itself_gets_no_fault(judged, space):
    space.source(BANK, name="Bank.sol")
    unconfigured = space.run("mutate", space.source(SUITE), "--calls=5000", "--format=json")
    for document in (judged, json.loads(unconfigured.stdout)):
        assert {fault["file"] for fault in document["faults"]} == {"Bank.sol"}


def test_each_change_to_the_source_compiles_and_gives_the_same_verdict(judged, space):
    source = (with_bank(space).folder / "Bank.sol").read_text()
    one_of_each = {(fault["kind"], fault["verdict"]): fault for fault in judged["faults"]}
    for index, fault in enumerate(one_of_each.values()):
        start, end = fault["offset"], fault["offset"] + fault["length"]
        space.write("Bank.sol", source[:start] + fault["replacement"] + source[end:])
        run = space.fuzz("Suite.sol", contract="Suite", config="echidna.yaml", out=f"out{index}")
        assert run.status == (fault["verdict"] == "caught"), fault


def test_a_property_that_catches_a_survivor_raises_the_score(judged, space):
    with_bank(space).edit("Suite.sol", "// more", FEES)
    better = judge(space)
    assert fault(better, "rounding", "amount / 100")["caught_by"] == "Suite.echidna_fees"
    assert better["score"] > judged["score"]


def test_a_property_that_fails_anyway_catches_nothing(judged, space):
    with_bank(space).edit("Suite.sol", "// more", "function echidna_no() external returns (bool) { return owed < 5; }")
    run = space.run("mutate", "Suite.sol", *FLAGS, "--format=json")
    assert fault(json.loads(run.stdout), "rounding", "amount / 100")["verdict"] == "unnoticed"
    assert "echidna_no fails without any fault" in run.stderr and "echidna_total" not in run.stderr


def test_a_modifier_that_is_there_twice_is_not_dropped_as_if_it_were_one(space):
    with_bank(space).edit("Bank.sol", "external open", "external open open")
    assert "dropped modifier" not in {fault["kind"] for fault in judge(space)["faults"]}


def test_survivors_are_shown_by_line_with_the_unreached_apart(bank):
    run = bank.run("mutate", "Suite.sol", *FLAGS, "--min-score=99")
    unreached, unnoticed = run.stdout.split("no property notices")
    assert f"Bank.sol:{bank.line_of('Bank.sol', 'fees = 0')}  dropped write\n  - fees = 0;" in unreached
    assert "- fees += amount / 100;" in unnoticed and "Suite.deposit(" in unnoticed
    assert run.status == 1 and "Score: " in run.stdout


def test_code_without_a_suite_is_refused(bank):
    bank.run("mutate", "Bank.sol").assert_refused("no suite and no property")


@pytest.mark.parametrize(("folder", "is_planted"), [("latest", True), ("test", False)])
def test_free_functions_are_spared_only_in_a_folder_of_tests(space, folder, is_planted):
    space.source("function half(uint a) pure returns (uint) { return a / 2; }", name=f"p/{folder}/Half.sol")
    source = f"""
        import "./{folder}/Half.sol";
        contract Pot {{
            uint held;
            function put(uint8 a) external {{ held += half(a); }}
            function echidna_small() external view returns (bool) {{ return held < 2**128; }}
        }}
    """
    space.source(source, name="p/Pot.sol")
    run = space.run("mutate", "p", "--calls=500", "--fault-calls=0", "--format=json")
    assert run.status == 0, run.stderr
    assert any("Half.sol" in fault["file"] for fault in json.loads(run.stdout)["faults"]) == is_planted
