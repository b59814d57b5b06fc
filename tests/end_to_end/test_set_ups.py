"""Audits that start from a project's own deployment: the project in set_up/."""

import shutil
from pathlib import Path

import pytest
from test_written_tests import adopt, assert_fail_by_their_harm, assert_pass

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

CALLS = 100_000


@pytest.fixture(autouse=True)
def project(space):
    shutil.copytree(Path(__file__).with_name("set_up"), space.folder, dirs_exist_ok=True)


def fix(space):
    space.edit("src/Market.sol", "= amount; // the bug", "= 0;")


def test_a_tests_calls_open_what_the_search_could_not(space):
    run = space.fuzz(".", setup="MarketTest", calls=CALLS)
    finding = run.only_finding()
    assert (finding["rule"], finding["function"]) == ("token-leak/theft", "withdraw")
    assert "Handler" not in {function["contract"] for function in run.report["functions"]}

    tests = adopt(space, run)
    assert_fail_by_their_harm(space, tests)
    assert space.replay(run.saved(finding)).status == 1
    fix(space)
    assert space.replay(run.saved(finding)).status == 0
    assert_pass(space, tests)


@pytest.mark.parametrize("attacker", [None, "player"])
def test_an_owner_a_mock_and_the_attackers_own_funds_raise_no_alarm(space, attacker):
    fix(space)
    run = space.fuzz(".", setup="MarketTest", attacker=attacker, calls=CALLS)
    run.assert_clean()
    assert "never succeeded" not in run.stdout


@pytest.mark.parametrize("attacker", ["player", "outsider", f"0x{0x910000:040x}"])
def test_the_attacker_is_named_by_variable_label_or_address(space, attacker):
    run = space.fuzz(".", setup="MarketTest", attacker=attacker, calls=CALLS)
    finding = run.only_finding()
    assert f"0x{0x910000:040x}" in run.saved(finding).read_text().lower()
    assert space.replay(run.saved(finding)).status == 1


def test_a_script_is_a_set_up(space):
    run = space.fuzz(".", setup="Deploy")
    finding = run.only_finding()
    assert (finding["kind"], finding["function"]) == ("takeover", "initialize")
    assert_fail_by_their_harm(space, adopt(space, run))


def test_with_no_flag_the_best_is_chosen_and_the_others_are_named(space):
    run = space.fuzz(".", calls=2 * CALLS)
    assert "Starting from the set-up of MarketTest" in run.stderr
    assert "--setup: Deploy" in run.stderr
    assert "token-leak" in {finding["kind"] for finding in run.findings}
    assert "Registry" in {contract["contract"] for contract in run.report["coverage"]}
    assert "setUp" not in run.stdout


def test_a_stored_finding_guards_the_next_run(space):
    space.fuzz(".", setup="MarketTest", calls=CALLS).only_finding()
    assert space.fuzz(".", setup="MarketTest", calls=1).only_finding()["function"] == "withdraw"


def test_none_starts_from_nothing(space):
    run = space.fuzz(".", setup="none")
    assert "Starting from" not in run.stderr
    assert "token-leak" not in {finding["kind"] for finding in run.findings}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"setup": "Market"}, "has neither setUp() nor run()"),
        ({"setup": "Missing"}, "Missing"),
        ({"setup": "MarketTest", "attacker": "nobody"}, "its accounts are: admin, saver, player"),
        ({"setup": "MarketTest", "attacker": "market"}, "market"),
        ({"setup": "MarketTest", "contract": "Market"}, "--setup does not go with --contract"),
        ({"setup": "none", "attacker": "player"}, "does not go with --setup none"),
    ],
)
def test_a_bad_choice_is_named(space, flags, cause):
    space.fuzz(".", **flags).assert_refused(cause)


def test_a_set_up_that_fails_says_why(space):
    space.edit("test/Market.t.sol", "new Handler();", 'require(block.number == 0, "not ready");')
    space.fuzz(".", setup="MarketTest").assert_refused("not ready")
