"""What the search can reach, and how small a witness it leaves."""

import json

import pytest

CONTRACTS = """
    contract Noisy {
        uint stage;
        uint noise;
        function stir(uint x) public payable { noise ^= x; }
        function open(uint x, bytes calldata, address) public payable { if (x >= 1000) stage = 1; }
        function check(uint[] calldata) public view { assert(stage == 0); }
    }
    contract Late {
        uint start = block.timestamp;
        function check() public view { assert(block.timestamp < start + 3 days); }
    }
    contract Built {
        uint mode;
        constructor(uint chosen) payable { require(msg.value >= 1 ether); mode = chosen; }
        function check() public view { assert(mode != 7654321); }
    }
    contract Shapes {
        struct Inner { int16 delta; bytes4 tag; }
        struct Outer { Inner[] items; bool on; }
        function nested(Outer calldata o) public pure {
            assert(!(o.on && o.items.length == 2 && o.items[1].delta == -1234));
        }
        function grid(uint8[2][] calldata g) public pure { assert(g.length < 2 || g[1][1] != 77); }
        function text(string calldata s) public pure { assert(bytes(s).length != 5); }
        function blob(bytes calldata b) public pure { assert(b.length < 3 || b[2] != 0x5a); }
        function twin(uint x) public pure { assert(x != 7654321); }
        function twin(bytes32 x) public pure { assert(x != "open"); }
        fallback() external { assert(msg.data.length == 0); }
        receive() external payable { assert(msg.value != 3 ether); }
    }
    library Check {
        function small(uint x) public pure {
            assert(x != 7654321); // in the library
        }
    }
    contract Linked {
        function check(uint x) public pure { Check.small(x); }
    }
"""


@pytest.fixture
def source(space):
    return space.source(CONTRACTS)


def saved_calls(run):
    return json.loads(run.saved(run.only_finding()).read_text())["calls"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_calls_arguments_values_delays_and_senders_are_shrunk(space, source, seed):
    run = space.fuzz(source, contract="Noisy", kinds="assertion", seed=seed)
    _, opening, check = saved_calls(run)
    assert opening.keys() == check.keys() == {"contract", "function", "target", "sender", "data"}
    assert opening["sender"] == check["sender"]
    steps = run.only_finding()["steps"]
    assert "Noisy.open(1000, " in steps[1]
    assert steps[2].endswith("Noisy.check([])")


def test_a_delay_is_found_and_shrunk(space, source):
    calls = saved_calls(space.fuzz(source, contract="Late"))
    assert [call.get("time_delay") for call in calls] == [None, 3 * 24 * 3600]


def test_constructor_arguments_and_value_are_searched(space, source):
    finding = space.fuzz(source, contract="Built").only_finding()
    assert finding["steps"][0] == "deployer: new Built{value: 1 ether}(7654321)"


def test_the_whole_abi_is_reached(space, source):
    run = space.fuzz(source, contract="Shapes", kinds="assertion", calls=200_000)
    assert sorted(finding["signature"] for finding in run.findings) == [
        "blob(bytes)",
        "fallback",
        "grid(uint8[2][])",
        "nested(((int16,bytes4)[],bool))",
        "receive",
        "text(string)",
        "twin(bytes32)",
        "twin(uint256)",
    ]
    assert len({finding["replay"] for finding in run.findings}) == 8
    for finding in run.findings:
        assert space.replay(run.saved(finding)).status == 1


def test_a_linked_library_is_deployed(space, source):
    finding = space.fuzz(source, contract="Linked").only_finding()
    assert (finding["function"], finding["line"]) == ("check", space.line_of(source, "// in the library"))


def test_a_search_of_one_run_calls_every_function(space):
    source = space.source("""
        contract Counters { uint a; uint b; uint c; uint d;
            function one() external { a++; } function two() external { b++; }
            function three() external { c++; } function four() external { d++; } }
        contract Suite { function setUp() public { new Counters(); } function invariant_holds() public {} }""")
    for seed in range(1, 9):
        run = space.fuzz(source, calls=500, seed=seed, out=f"out{seed}")
        assert [each["calls"] > 0 for each in run.report["functions"]] == [True] * 4, seed
