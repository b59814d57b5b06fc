import shutil

from support import CURRENT, ROOT

CROWDSALE, FIXED = ROOT / "examples/Crowdsale.sol", ROOT / "examples/Crowdsale.fixed.sol"


def test_the_theft_is_printed_in_a_handful_of_calls(space):
    run = space.fuzz(CROWDSALE, solc=CURRENT)
    finding = run.only_finding()
    line = space.line_of(CROWDSALE, "address(this).balance")
    assert (finding["kind"], finding["severity"], finding["assumes"]) == ("ether-leak", "high", [])
    assert (finding["contract"], finding["function"], finding["line"]) == ("Crowdsale", "withdraw", line)
    assert len(finding["steps"]) == 5
    for shown in f"Crowdsale.sol:{line}", "address(this).balance", "setOwner(attacker)", *finding["steps"]:
        assert shown in run.stdout
    assert "0x" not in "".join(finding["steps"])


def test_the_fixed_twin_is_clean(space):
    run = space.fuzz(FIXED, solc=CURRENT, calls=200_000)
    run.assert_clean()
    withdraw = next(row for row in run.report["functions"] if row["function"] == "withdraw")
    assert withdraw["calls"] > withdraw["reverts"]


def test_replay_shows_the_theft_until_it_is_fixed(space):
    copy = shutil.copy(CROWDSALE, space.folder)
    run = space.fuzz(copy, solc=CURRENT)
    saved = run.saved(run.only_finding())
    before = space.replay(saved)
    assert before.status == 1
    assert "ether-leak in Crowdsale.withdraw" in before.stdout
    assert space.replay(saved, "--target", FIXED).status == 0
    shutil.copy(FIXED, copy)
    after = space.replay(saved)
    assert after.status == 0
    assert "no longer shows" in after.stdout
