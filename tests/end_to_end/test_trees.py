"""Bugs behind a tree of calls, or a recipe: each is found, shrunk, printed, replayed, and written as a Foundry test."""

import re
import shutil
from pathlib import Path

import pytest
from test_written_tests import adopt, assert_fail_by_their_harm, assert_pass

SOURCE = Path(__file__).with_name("trees.sol").read_text()
FIXED = re.sub(".*// FIX: delete this line\n", "", SOURCE).replace("// FIX: ", "")

# The last step of each witness, with HEX for a long run of digits.
ATTACKS = {
    "Ballot": """attackerContract: Ballot.borrow()
  when attackerContract.onLoan is called, it calls
    attackerContract: Ballot.propose()
    attackerContract: Ballot.vote()
    attackerContract: Ballot.enact()
  and then returns HEX""",
    "Parlour": """attackerContract: Parlour.enter()
  when attackerContract.greet is called, it calls
    attackerContract: Parlour.sit()
      when attackerContract.seat is called, it calls
        attackerContract: Parlour.takeTill()""",
    "Forwarder": "attacker: Forwarder.forward(batch([payOut(attacker, 123456789)]))",
    "Cheques": """attacker: Cheques.cash(HEX)
  with a signature by attacker""",
}


def fuzz(space, contract, kinds="ether-leak"):
    calls = 30_000 if contract == "Cheques" else 400_000
    return space.fuzz("src/Trees.sol", contract=contract, kinds=kinds, calls=calls, out=contract)


@pytest.mark.parametrize("contract", ATTACKS)
def test_the_witness_is_short_and_shows_until_the_fix(space, contract):
    space.write("src/Trees.sol", SOURCE)
    run = fuzz(space, contract)
    finding = run.only_finding()
    _deployment, _deposit, attack = finding["steps"]
    assert re.sub("0x[0-9a-f]{64,}", "HEX", attack) == ATTACKS[contract]
    assert finding["rule"] == "ether-leak/theft"
    assert space.replay(run.saved(finding)).status == 1
    assert "never succeeded" not in run.stdout

    lines = len((run.out / f"corpus/{contract}.jsonl").read_text().splitlines()) - 1
    resumed = space.fuzz("src/Trees.sol", contract=contract, calls=10, out=contract)
    assert f"Resuming from {lines} stored sequences." in resumed.stderr

    space.write("src/Trees.sol", FIXED)
    assert space.replay(run.saved(finding)).status == 0


@pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")
def test_written_tests_of_trees_fail_until_the_fix(space):
    space.write("src/Trees.sol", SOURCE)
    tests = adopt(space, fuzz(space, "Refunds", kinds="reentrancy"))
    assert any("Refunds.ring()\n    " in finding["steps"][-1] for finding in tests.values())
    for contract in ATTACKS:
        tests |= adopt(space, fuzz(space, contract))
    assert_fail_by_their_harm(space, tests)
    space.write("src/Trees.sol", FIXED)
    assert_pass(space, tests)
