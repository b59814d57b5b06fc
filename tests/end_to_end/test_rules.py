"""What Echidna's and Medusa's settings allow a run to do, and that whatever is stored obeys them too."""

import json
import shutil
from pathlib import Path

import pytest

WORLD = Path(__file__).parent / "suites/harnesses/World.sol"


def medusa(testing=None, **fuzzing):
    return "medusa.json", json.dumps({"fuzzing": fuzzing | {"testing": testing or {}}})


def echidna(text=""):
    return "config.yaml", f"excludeViewPure: true\n{text}"


@pytest.fixture
def world(space):
    shutil.copy(WORLD, space.folder)
    return lambda contract, config, **flags: space.fuzz(
        "World.sol", contract=contract, config=space.write(*config), **flags
    )


@pytest.mark.parametrize(
    ("contract", "config", "status"),
    [
        ("Paid", echidna(), 1),
        ("Paid", echidna("maxValue: 1000"), 0),
        ("Paid", echidna("balanceAddr: 5"), 1),
        ("SenderKeepsEther", echidna(), 0),
        ("TimeNeedsBlocks", echidna(), 0),
        ("BlocksNeedSeconds", medusa(), 0),
        ("ThreeCallsToADay", echidna("maxTimeDelay: 28800"), 0),
        ("ThreeCallsToADay", echidna("maxTimeDelay: 28801"), 1),
        ("ThreeCallsToADay", echidna("maxBlockDelay: 0"), 0),
        ("WaitsAddUp", echidna("maxTimeDelay: 10\nseqLen: 4"), 1),
        ("FreshAfterEachCall", echidna(), 0),
        ("FreshAfterEachCall", medusa(), 1),
        ("GasPrice", echidna(), 0),
        ("GasPrice", echidna("maxGasprice: 9"), 1),
        ("GasOfProperty", echidna("testMaxGas: 50000"), 0),
        ("GasOfProperty", echidna("propMaxGas: 50000"), 1),
        ("FailedPrankCostsNothing", medusa(), 0),
        ("Cheating", medusa(), 1),
        ("Cheating", medusa(chainConfig={"cheatCodes": {"cheatCodesEnabled": False}}), 0),
        ("Mortal", echidna(), 0),
        ("Mortal", echidna("testDestruction: true"), 1),
        ("Parent", echidna("testMode: overflow"), 0),
        ("Parent", echidna("testMode: overflow\nallContracts: true"), 1),
        ("Parent", echidna("codeSize: 100"), 2),
        ("Digger", medusa(), 0),
        ("Digger", medusa({"testAllContracts": True}), 1),
        ("Digger", medusa({"testAllContracts": True, "excludeFunctionSignatures": ["Well.fill()"]}), 0),
        ("AssertingProperty", echidna("testMode: assertion"), 0),
        ("Misshapen", echidna(), 2),
        ("Mortal", medusa(chainConfig={"genesisStateFile": "state.json"}), 2),
    ],
)
def test_verdict(space, world, contract, config, status):
    run = world(contract, config)
    assert run.status == status, run.stdout + run.stderr
    for finding in run.findings:
        assert space.replay(run.saved(finding)).status == 1


def test_a_witness_keeps_the_failed_calls_whose_waits_it_needs(world):
    run = world("WaitsAddUp", echidna("maxTimeDelay: 10"))
    calls = json.loads(run.saved(run.only_finding()).read_text())["calls"]
    assert sum(call["time_delay"] for call in calls) > 35
    assert all(0 < call["time_delay"] <= 10 for call in calls)


@pytest.mark.parametrize(
    ("contract", "narrowed", "rule"),
    [
        ("Paid", "maxValue: 1000", "sends more ether"),
        ("ThreeCallsToADay", "maxTimeDelay: 10", "waits in a way"),
        ("ThreeCallsToADay", "maxTimeDelay: 40000\nseqLen: 2", "past the depth"),
        ("Paid", "maxValue: 1000\nsender: ['0x7']", "has a sender"),
    ],
)
def test_what_is_stored_obeys_todays_rules(space, world, contract, narrowed, rule):
    first = world(contract, echidna("maxTimeDelay: 40000"))
    saved = first.saved(first.only_finding())
    second = world(contract, echidna(narrowed))
    second.assert_clean()
    assert second.report["saved"] == {"showing": 0, "gone": 0}
    assert [rule in item["why"] for item in second.report["left_out"] if saved.name in item["what"]] == [True]
    space.replay(saved).assert_refused("today's rules", rule)


def test_a_stored_wait_that_is_too_long_for_one_call_is_spread(space, world):
    run = world("WaitsAddUp", echidna("maxTimeDelay: 10"))
    path = run.saved(run.only_finding())
    finding = json.loads(path.read_text())
    finding["calls"] = [finding["calls"][-1] | {"time_delay": 36}]
    path.write_text(json.dumps(finding))
    assert space.replay(path).status == 1
