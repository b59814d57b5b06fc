"""`assay blocked`: what the search did not reach, and why."""

import json

import pytest
from support import Workspace

SOURCE = """
    contract Pool {
        error Healthy(uint debt);
        uint public debt;
        uint public seized;
        address hook;
        function borrow(uint8 amount) external { debt = amount; }
        function liquidate() external {
            if (debt < 1000) revert Healthy(debt);
            seized += debt;
            debt = 0;
        }
        function settle() external {
            if (debt > 500) {
                seized += 1;
                seized *= 3;
                seized -= 2;
                debt -= 1;
            }
        }
        function trim() external {
            if (debt > 300) {
                debt = 7;
            }
        }
        function notify() external { Pool(hook).trim(); }
        function ask() external { seized = Pool(hook).debt(); }
        function pause() external { seized = 9; }
    }
    contract Handler {
        Pool pool = new Pool();
        modifier stateless() { _; revert("stateless"); }
        function borrow(uint8 amount) external { pool.borrow(amount); }
        function settle() external { pool.settle(); }
        function trim() external { pool.trim(); }
        function notify() external { pool.notify(); }
        function ask() external { pool.ask(); }
        function hidden() external { try pool.liquidate() {} catch { require(false); } }
        function swallowed() external { (bool ok,) = address(pool).call(abi.encodeCall(pool.liquidate, ())); ok; }
        function roundTrip(uint8 amount) external stateless { pool.borrow(amount); assert(pool.debt() == amount); }
        function echidna_sound() external view returns (bool) { return pool.seized() == 0; }
    }
"""
FLAGS = ["--contract=Handler", "--config=echidna.yaml", "--calls=30000", "--seed=1", "--jobs=1"]


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("pool"))
    space.source(SOURCE)
    space.write("echidna.yaml", "testMode: property\n")
    return space


@pytest.fixture(scope="module")
def shown(pool):
    run = pool.run("blocked", "Test.sol", *FLAGS)
    assert run.status == 0, run.stderr
    return run.stdout


@pytest.fixture(scope="module")
def document(pool):
    return json.loads(pool.run("blocked", "Test.sol", *FLAGS, "--format=json").stdout)


def part(shown, heading):
    (found,) = (paragraph for paragraph in shown.split("\n\n") if paragraph.startswith(heading))
    return found


@pytest.mark.parametrize("handler", ["hidden", "swallowed"])
def test_the_innermost_revert_is_named_though_the_handler_catches_it(pool, shown, handler):
    told = part(shown, f"Handler.{handler} never succeeded")
    assert "Healthy(" in told
    assert f"at Test.sol:{pool.line_of('Test.sol', 'revert Healthy')}, in Pool.liquidate" in told
    assert "Condition: debt < 1000" in told and " < 1000\n" in told.split("Operands: ")[1]
    assert "Pool.liquidate()" in told and "reverts: Healthy(" in told


@pytest.mark.parametrize("handler", ["notify", "ask"])
def test_a_call_to_nothing_is_called_that(shown, handler):
    assert "it calls an address that has no code" in part(shown, f"Handler.{handler} never succeeded")


def test_a_handler_that_reverts_on_purpose_is_not_untested(shown):
    assert "roundTrip never" not in shown and "roundTrip succeeded" not in shown


def test_a_branch_has_its_condition_its_closest_operands_and_a_sequence(shown):
    told = part(shown, "4 lines behind a branch")
    assert "Condition: debt > 500" in told and "Closest: 500 >= 2" in told
    debt = told.split("500 >= ")[1].split()[0]
    assert f"Handler.borrow({debt})" in told and "Handler.settle()" in told


def test_what_hides_more_comes_first(shown):
    assert shown.index("debt > 500") < shown.index("debt > 300")


def test_a_function_without_a_handler_is_listed(shown):
    assert "Pool.pause" in shown.split("Functions that nothing called")[1]


def test_json_has_the_same(document):
    conditions = [code["condition"] for code in document["blocked"]]
    assert conditions.index("debt > 500") < conditions.index("debt > 300")


def test_the_summary_and_the_report_have_it_too(pool):
    run = pool.fuzz("Test.sol", contract="Handler", config="echidna.yaml")
    assert "Handler.hidden: Healthy(" in run.stdout and "debt > 500" in run.stdout
    assert "debt > 500" in [code["condition"] for code in run.report["blocked"]]


def test_it_leaves_the_reports_of_a_run_as_they_are(pool):
    report = pool.fuzz("Test.sol", contract="Handler", config="echidna.yaml", out="kept").out / "report.json"
    before = report.read_bytes()
    assert "Resuming" in pool.run("blocked", "Test.sol", *FLAGS, "--out=kept").stderr
    assert report.read_bytes() == before


def test_a_handler_that_never_succeeds_fails_the_run_on_request(pool):
    assert pool.run("fuzz", "Test.sol", *FLAGS).status == 0
    run = pool.run("fuzz", "Test.sol", *FLAGS, "--require-success")
    assert run.status == 2
    assert "hidden" in run.stderr and "swallowed" in run.stderr and "roundTrip" not in run.stderr
