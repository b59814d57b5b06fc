"""Harm that need not profit the attacker: the contracts in harms.sol, each under its rule or `sound`."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT
from test_written_tests import adopt, assert_fail_by_their_harm

SOURCE = Path(__file__).with_name("harms.sol").read_text()
MARKS = {name: mark for mark, name in re.findall(r"^// ([a-z/-]+)\ncontract (\w+)", SOURCE, re.MULTILINE)}
RULES = {name: mark for name, mark in MARKS.items() if mark != "sound"}
KINDS = ",".join(sorted({rule.split("/")[0] for rule in RULES.values()}))
CALLS = {"RoundsAgainstItself": 600_000}


def fuzz(space, contract, kinds):
    source = space.write("src/Harms.sol", SOURCE)
    return space.fuzz(source, contract=contract, kinds=kinds, calls=CALLS.get(contract, 150_000), out=contract)


def fuzz_for_its_kind(space, contract):
    return fuzz(space, contract, RULES[contract].split("/")[0])


@pytest.mark.parametrize("contract", RULES)
def test_each_rule_shows_once_and_replays(space, contract):
    run = fuzz_for_its_kind(space, contract)
    finding = run.only_finding()
    assert finding["rule"] == RULES[contract]
    assert space.replay(run.saved(finding)).status == 1


@pytest.mark.parametrize("contract", sorted(MARKS.keys() - RULES.keys()))
def test_a_sound_twin_is_silent(space, contract):
    fuzz(space, contract, KINDS).assert_clean()


def test_a_theft_and_the_loss_that_it_causes_are_one_finding(space):
    run = fuzz(space, "SharesCanBeInflated", "token-leak,user-loss,locked-funds")
    assert run.only_finding()["kind"] == "token-leak"


@pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")
def test_written_tests_fail_by_their_harm(space):
    tests = {}
    for contract in RULES:
        tests |= adopt(space, fuzz_for_its_kind(space, contract))
    assert_fail_by_their_harm(space, tests)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_lock_through_the_setter_that_a_theft_is_blamed_on_is_no_second_finding(space, seed):
    source = space.write("Crowdsale.sol", (ROOT / "examples/Crowdsale.sol").read_text())
    run = space.fuzz(source, calls=3_000_000, seed=seed)
    assert run.only_finding()["kind"] == "ether-leak"
