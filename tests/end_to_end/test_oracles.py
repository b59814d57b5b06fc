"""Each oracle names the right place, and is silent on a near twin."""

import pytest
from support import OLD

# Valid in old and current Solidity, once PAYABLE is filled in.
CONTRACTS = """
    contract Asserts {
        uint stored;
        function put(uint x) public { stored = x; }
        function check() public view {
            assert(stored != 7654321); // Asserts
        }
    }
    contract Requires {
        uint stored;
        function put(uint x) public { stored = x; }
        function check() public view { require(stored != 7654321); }
    }
    contract Emits {
        event AssertionFailed(string reason);
        function check(uint x) public {
            if (x == 7654321) emit AssertionFailed("bad"); // Emits
        }
    }
    contract EmitsAnother {
        event Checked(string reason);
        function check(uint x) public { if (x == 7654321) emit Checked("fine"); }
    }
    contract Indexes {
        uint[3] items;
        function divide(uint i, uint by) public view returns (uint) { return items[i] / by; }
    }
    contract Breaks {
        uint level;
        function raise() public { if (level < 3) level++; }
        function echidna_low() public view returns (bool) { return level < 3; } // Breaks
    }
    contract Holds {
        uint level;
        function raise() public { if (level < 2) level++; }
        function echidna_low() public view returns (bool) { return level < 3; }
    }
    contract Leaks {
        mapping(address => uint) held;
        function deposit() public payable { held[msg.sender] += msg.value; }
        function withdraw() public {
            PAYABLE(msg.sender).transfer(held[msg.sender]); // Leaks
        }
    }
    contract Repays {
        mapping(address => uint) held;
        function deposit() public payable { held[msg.sender] += msg.value; }
        function withdraw() public {
            uint amount = held[msg.sender];
            held[msg.sender] = 0;
            PAYABLE(msg.sender).transfer(amount);
        }
    }
    contract Dies {
        address owner = msg.sender;
        function kill() public {
            selfdestruct(PAYABLE(owner)); // Dies
        }
    }
    contract Retires {
        address owner = msg.sender;
        function give(address heir) public { require(msg.sender == owner); owner = heir; }
        function kill() public { require(msg.sender == owner); selfdestruct(PAYABLE(owner)); }
    }
    contract Twice {
        function check(uint x) public pure {
            assert(x != 1111111); // first
            assert(x != 2222222); // second
        }
    }
    contract Names {
        uint level;
        function raise() public { level++; }
        function property_false() public view returns (bool) { return level < 1; }
        function invariantReverts() public view { require(level < 2); }
        function echidna_true() public pure returns (bool) { return true; }
        function unrelated() public pure returns (bool) { return false; }
    }
"""

BUGS = [
    ("Asserts", "assertion", "check"),
    ("Emits", "assertion", "check"),
    ("Breaks", "property", "echidna_low"),
    ("Leaks", "ether-leak", "withdraw"),
    ("Dies", "selfdestruct", "kill"),
]
TWINS = ["Requires", "EmitsAnother", "Indexes", "Holds", "Repays", "Retires"]


@pytest.fixture
def source(space, solc):
    return space.source(CONTRACTS.replace("PAYABLE", "address" if solc == OLD else "payable"), solc)


@pytest.mark.parametrize(("contract", "kind", "function"), BUGS)
def test_a_bug_is_found_at_its_line_and_in_bytecode(space, solc, source, contract, kind, function):
    run = space.fuzz(source, contract=contract)
    found = run.only_finding()
    assert (found["kind"], found["contract"], found["function"]) == (kind, contract, function)
    assert (found["file"], found["line"]) == (source, space.line_of(source, f"// {contract}"))
    assert found["assumes"] == []
    assert space.replay(run.saved(found)).status == 1

    run = space.fuzz(space.bytecode(source, contract, solc), out="bare")
    bare = run.only_finding()
    assert (bare["kind"], bare["function"], bare["severity"]) == (kind, function, found["severity"])
    assert (bare["file"], bare["line"]) == (None, None)
    assert space.replay(run.saved(bare)).status == 1


@pytest.mark.parametrize("contract", TWINS)
def test_a_near_twin_is_clean(space, solc, source, contract):
    space.fuzz(source, contract=contract).assert_clean()
    space.fuzz(space.bytecode(source, contract, solc), out="bare").assert_clean()


@pytest.mark.parametrize("optimise", [False, True])
def test_two_assertions_are_two_findings(space, solc, source, optimise):
    findings = space.fuzz(space.compile(source, solc, optimise), contract="Twice").findings
    assert [finding["line"] for finding in findings] == [space.line_of(source, f"// {n}") for n in ("first", "second")]
    bare = space.fuzz(space.bytecode(source, "Twice", solc, optimise), out="bare").findings
    assert len({finding["pc"] for finding in bare}) == len(bare) == 2


def test_properties_are_known_by_their_names(space, source):
    findings = space.fuzz(source, contract="Names").findings
    assert sorted((finding["kind"], finding["function"]) for finding in findings) == [
        ("property", "invariantReverts"),
        ("property", "property_false"),
    ]


def test_an_honest_refund_is_not_blamed_for_an_earlier_theft(space):
    source = space.source(
        """
        contract Pool {
            mapping(address => uint) held;
            function deposit() external payable { held[msg.sender] += msg.value; }
            function skim() external { payable(msg.sender).transfer(address(this).balance / 2); }
            function refund() external {
                uint amount = held[msg.sender];
                held[msg.sender] = 0;
                payable(msg.sender).transfer(amount);
            }
        }
        """
    )
    assert space.fuzz(source, calls=100_000, kinds="ether-leak").only_finding()["function"] == "skim"


def test_an_open_proxy_is_one_finding_whatever_is_called_through_it(space):
    space.source(
        """
        contract Proxy {
            address logic;
            function upgrade(address given) external { logic = given; }
            fallback() external { (bool ok,) = logic.delegatecall(msg.data); require(ok); }
        }
        contract Counter { uint[9] gap; uint x; function up() external { x++; } function down() external { x--; } }
        """,
        name="src/All.sol",
    )
    finding = space.fuzz("src", kinds="delegatecall", calls=60_000).only_finding()
    assert (finding["contract"], finding["function"]) == ("Proxy", "fallback")


def test_forced_ether_does_not_make_unrelated_contracts_race(space):
    body = "function take() external { payable(msg.sender).transfer(address(this).balance / 2); }"
    space.source(
        f"contract Pot {{ {body} }} contract Bell {{ uint x; function ring() external payable {{ x++; }} }}",
        name="src/All.sol",
    )
    run = space.fuzz("src", kinds="order-dependency", calls=100_000)
    assert [finding["message"] for finding in run.report["findings"] if "ring" in finding["message"]] == []


@pytest.mark.parametrize(("result", "rules"), [("", []), ("returns (bool)", ["unchecked-call/false"])])
def test_an_invented_false_needs_a_function_with_a_result(space, result, rules):
    source = space.source(f"""
        interface Asset {{ function transferFrom(address from, address to, uint item) external {result}; }}
        contract Escrow {{
            mapping(uint => address) seller;
            function list(Asset asset, uint item) public {{
                seller[item] = msg.sender;
                asset.transferFrom(msg.sender, address(this), item);
            }}
        }}
    """)
    run = space.fuzz(source, kinds="unchecked-call", calls=50_000)
    assert [finding["rule"] for finding in run.report["findings"]] == rules
