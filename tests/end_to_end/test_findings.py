"""What a finding carries, and how a user chooses which ones to see."""

import pytest

CONTRACTS = """
    import {Coins} from "coins/Coins.sol";

    contract Shop {
        mapping(address => uint) credit;
        function spend(uint amount) public {
            unchecked {
                credit[msg.sender] -= amount; // wraps
            }
        }
        function tip() public payable {} // freezes
    }
    contract Raffle {
        uint seed;
        function shuffle() public {
            seed = uint(keccak256(abi.encode(block.prevrandao))); // hashes
        }
        function draw() public payable {
            if (seed % 2 == 1) // decides
                payable(msg.sender).transfer(msg.value);
        }
    }
    contract Checked {
        uint total = 5;
        uint8 level = 200;
        int64 balance;
        function mix(uint a, uint b) public { total = total * a + b - 3; }
        function raise(uint8 by) public { level += by; }
        function move(int64 by, int64 times) public { balance = balance * times - by; }
        function sum(uint32[] calldata all) public {
            for (uint i; i < all.length;) { total += all[i]; unchecked { ++i; } }
        }
    }
    contract Refunds {
        function refund() public payable {
            Coins.send(msg.sender, msg.value); // sends
        }
    }
    contract Hoard { constructor() payable {} }
    contract Overspends {
        uint made;
        function make() public { try new Hoard{value: 2**200}() {} catch { made++; } assert(made < 2); }
    }
"""
DEPENDENCY = "library Coins { function send(address to, uint amount) internal { payable(to).send(amount); } }"


@pytest.fixture
def source(space):
    space.source(DEPENDENCY, name="node_modules/coins/Coins.sol")
    return space.source(CONTRACTS)


def kinds_in(run):
    return sorted(finding["kind"] for finding in run.findings)


def test_a_finding_has_its_path_and_changes(space, source):
    found = space.fuzz(source, contract="Shop", kinds="integer-overflow").only_finding()
    assert found["message"] == "0 - 1 wraps to 2**256 - 1 in a uint256, and the result is stored."
    line = space.line_of(source, "// wraps")
    assert [(step["step"], step["line"]) for step in found["path"]] == [
        ("the argument amount of spend", None),
        ("0 - 1 wraps to 2**256 - 1 in a uint256", line),
        ("is stored", line),
    ]
    (change,) = found["changes"]
    assert change["variable"].startswith("credit[")
    assert (change["before"], change["after"]) == ("0", "2**256 - 1")


def test_a_path_crosses_transactions(space, source):
    path = space.fuzz(source, contract="Raffle", kinds="block-dependency").only_finding()["path"]
    hashes, decides = space.line_of(source, "// hashes"), space.line_of(source, "// decides")
    assert [(step["step"], step["line"]) for step in path] == [
        ("block.prevrandao", hashes),
        ("is hashed", hashes),
        ("is read back from storage", decides),
        ("is reduced to a remainder", decides),
        ("decides whether a payment is made", decides),
    ]


def test_a_fault_in_a_dependency_is_shown_at_the_users_line(space, source):
    found = space.fuzz(source, contract="Refunds", kinds="unchecked-call").only_finding()
    assert (found["file"], found["line"]) == (source, space.line_of(source, "// sends"))


def test_checked_arithmetic_is_clean(space, source):
    space.fuzz(source, contract="Checked").assert_clean()


def test_a_creation_that_cannot_begin_is_traced(space, source):
    assert kinds_in(space.fuzz(source, contract="Overspends")) == ["assertion"]


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ({}, ["frozen-ether", "integer-overflow"]),
        ({"kinds": "all"}, ["frozen-ether", "integer-overflow"]),
        ({"kinds": "frozen-ether,reentrancy"}, ["frozen-ether"]),
        ({"skip_kinds": "frozen-ether"}, ["integer-overflow"]),
        ({"kinds": "frozen-ether,integer-overflow", "skip_kinds": "integer-overflow"}, ["frozen-ether"]),
    ],
)
def test_kinds_can_be_chosen(space, source, flags, kinds):
    assert kinds_in(space.fuzz(source, contract="Shop", **flags)) == kinds


@pytest.mark.parametrize("flag", ["kinds", "skip_kinds"])
def test_an_unknown_kind_is_refused(space, source, flag):
    space.fuzz(source, contract="Shop", **{flag: "overflow"}).assert_refused("overflow", "integer-overflow")


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("// wraps", "// assay-ignore", ["frozen-ether"]),
        ("// wraps", "// assay-ignore reentrancy", ["frozen-ether", "integer-overflow"]),
        ("function tip", "// assay-ignore frozen-ether\nfunction tip", ["integer-overflow"]),
    ],
)
def test_a_comment_silences_a_finding(space, source, old, new, kinds):
    space.edit(source, old, new)
    assert kinds_in(space.fuzz(source, contract="Shop")) == kinds


def test_each_of_two_findings_in_one_call_replays_as_itself(space):
    space.source(
        """
        contract Sums {
            uint8 a = 255; uint8 b = 255;
            function add(uint8 x) public {
                a += x;
                b += x;
            }
        }""",
        "0.4.25",
    )
    run = space.fuzz("Test.sol")
    assert len({finding["line"] for finding in run.findings}) == 2
    for finding in run.findings:
        assert f"Test.sol:{finding['line']}" in space.replay(run.saved(finding)).stdout


def test_a_finding_is_placed_rightly_after_a_view_that_need_not_run_again(space):
    source = space.source("""
        contract Feed { uint public price = 1; }
        contract Oracle {
            Feed feed = new Feed();
            function price() external view returns (uint) { return feed.price(); }
        }
        contract Till {
            Oracle oracle = new Oracle();
            function pay() external payable {}
            function take() external {
                require(oracle.price() + oracle.price() + oracle.price() > 0);
                payable(msg.sender).transfer(address(this).balance);
            }
        }
    """)
    finding = space.fuzz(source, contract="Till").only_high_finding()
    assert finding["line"] == space.line_of(source, ".transfer(")
    assert "from Till" in finding["message"]
