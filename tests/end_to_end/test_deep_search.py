"""What the search needs in a large harness: a small corpus, deep states, and slopes to properties."""

import json

import pytest
from support import ROOT

CONTRACTS = """
    function hidden(uint x) pure returns (bytes32 hash) { assembly { mstore(0, x) hash := keccak256(0, 32) } }
    interface Vm { function assertLe(uint, uint) external pure; }

    // Each handler reads everything, as one that keeps ghosts does, so that no call can be sliced away.
    contract Ghosts {
        uint[4] dials;
        uint sum;
        modifier ghosts() { _; sum = dials[0] ^ dials[1] ^ dials[2] ^ dials[3]; }
        function idle(uint x) public ghosts { dials[0] = x; }
        function first() public ghosts { dials[1] = 1; }
        function second(uint x) public ghosts { if (dials[1] == 1 && uint(hidden(x)) % 64 == 0) dials[2] = 1; }
        function third(uint x) public ghosts { if (dials[2] == 1 && uint(hidden(x)) % 64 == 0) dials[3] = 1; }
    }

    // A wrong step resets the count, and no branch compares it.
    contract Counted {
        uint count;
        function step(uint x) public { count = uint(keccak256(abi.encode(x, count))) % 4 == 0 ? count + 1 : 0; }
    }
    contract Returned is Counted {
        function echidna_small() public view returns (bool) { return count < 24; }
    }
    contract Helped is Counted {
        event Log(string);
        function t(bool holds, string memory why) internal { if (!holds) { emit Log(why); assert(false); } }
        function check() public { t(count < 24, "small"); }
    }
    contract Asserted is Counted {
        function check() public view { Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).assertLe(count, 23); }
    }

    // Two things must be prepared, and neither reaches new code until the other is there too.
    contract Ledger {
        mapping(bytes32 => uint) public held;
        function give(bytes32 to) public { held[to]++; }
        function need(bytes32 from) public view { require(held[from] > 0); }
    }
    contract Wanting {
        Ledger ledger = new Ledger();
        uint spoiled;
        function give(uint x) public { ledger.give(hidden(uint(hidden(x)) % 1500)); }
        function open() public view {
            ledger.need(hidden(7));
            ledger.need(hidden(8));
            ledger.need(hidden(9));
            assert(false);
        }
    }
"""


@pytest.fixture
def fuzz(space):
    def run(contract, mode="assertion", **flags):
        return space.fuzz(space.source(CONTRACTS), contract=contract, mode=mode, **flags)

    return run


def lengths(space, name, out="out"):
    return [
        len(json.loads(line)) for line in (space.folder / out / f"corpus/{name}.jsonl").read_text().splitlines()[1:]
    ]


def test_new_contracts_and_fresh_slots_are_not_news_for_ever(space):
    source = space.write("Harness.sol", (ROOT / "bench/corpus-flood/Harness.sol").read_text())
    space.fuzz(source, contract="Harness", mode="assertion", solc="0.8.28", calls=100_000).assert_clean()
    assert 5 < len(lengths(space, "Harness")) < 100


def test_an_entry_keeps_only_the_calls_that_it_needs(space, fuzz):
    fuzz("Ghosts", calls=100_000)
    fuzz("Ghosts", calls=100_000, disable="trimming", out="whole")
    assert sum(lengths(space, "Ghosts")) * 2 < sum(lengths(space, "Ghosts", "whole"))


@pytest.mark.parametrize(
    ("contract", "mode"), [("Returned", "property"), ("Helped", "assertion"), ("Asserted", "assertion")]
)
def test_a_check_without_a_branch_is_a_slope(fuzz, contract, mode):
    assert fuzz(contract, mode, calls=1_500_000).status == 1
    assert fuzz(contract, mode, calls=1_500_000, disable="distance", out="without").status == 0


def test_a_write_that_a_failing_call_waits_for_is_kept(fuzz):
    assert fuzz("Wanting", calls=150_000, disable="solver").only_finding()["function"] == "open"


def test_a_stored_corpus_is_replayed_whole_and_outside_the_budget(fuzz):
    first, resumed = fuzz("Ghosts", calls=100_000), fuzz("Ghosts", calls=10)
    assert resumed.report["calls"] > 10
    assert resumed.report["coverage"] == first.report["coverage"]


def test_the_next_run_starts_from_the_record(space):
    source = space.source(
        """contract Sum { uint total; function add(uint8 x) public { total += x; }
        function echidna_total() public view returns (int) { return int(total); } }"""
    )
    first, resumed = (space.fuzz(source, mode="optimization", calls=calls) for calls in (20_000, 10))
    assert int(resumed.report["optima"][0]["value"]) >= int(first.report["optima"][0]["value"]) > 5000
