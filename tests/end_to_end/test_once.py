"""`assay test`. The tests in once/ must end the same way under real forge and under assay."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import Workspace

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")
SHARED = ["--no-match-path", "test/Searched.t.sol"]
STATUSES = {"Success": "passed", "Failure": "failed", "Skipped": "skipped"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("once")
    shutil.copytree(Path(__file__).parent / "once", folder, dirs_exist_ok=True)
    return Workspace(folder)


@pytest.fixture(scope="module")
def forge(project):
    done = subprocess.run(["forge", "test", "--json", *SHARED], cwd=project.folder, capture_output=True, text=True)
    return {
        f"{name.split(':')[1]}.{test}": result
        for name, suite in json.loads(done.stdout).items()
        for test, result in suite["test_results"].items()
    }


def results(project, *words):
    run = project.run("test", "--format", "json", *words)
    return {f"{test['contract']}.{test['name']}": test for test in json.loads(run.stdout)["tests"]}


@pytest.fixture(scope="module")
def assay(project):
    return results(project, *SHARED)


def test_each_verdict_is_forges(forge, assay):
    verdicts = {name: test["status"] for name, test in assay.items()}
    assert verdicts == {name: STATUSES[result["status"]] for name, result in forge.items()}
    assert verdicts == {n: "failed" if "fails" in n else "skipped" if "skips" in n else "passed" for n in verdicts}


def test_what_tests_measure_is_what_they_measure_under_forge(forge, assay):
    def numbers(reason):
        return [int(word) for word in re.findall(r"\d+", re.sub(r" \[.*?\]", "", reason))]

    measured = [name for name in forge if name.startswith("Measures.")]
    assert len(measured) == 9
    assert {n: numbers(assay[n]["reason"]) for n in measured} == {n: numbers(forge[n]["reason"]) for n in measured}


def test_a_plain_tests_gas_is_forges(forge, assay):
    starts = ("Plain.", "Expectations.test_", "Isolated.")
    plain = [name for name in forge if name.startswith(starts) and "fails" not in name]
    plain.remove("Plain.test_skips()")
    plain.remove("Isolated.test_a_callees_snapshot()")  # under forge, going back also cools what was used since
    assert {n: assay[n]["gas"] for n in plain} == {n: forge[n]["kind"]["Unit"]["gas"] for n in plain}


def test_each_test_gets_the_runs_that_its_settings_ask_for(project, assay):
    assert assay["Fuzzed.testFuzz_gets_its_runs(uint256)"]["runs"] == 64
    assert assay["Fuzzed.testFuzz_has_its_own_runs(uint256)"]["runs"] == 7
    assert assay["Fuzzed.table_squares(uint8,uint8)"]["runs"] == 3
    assert assay["Invariants.invariant_holds()"]["runs"] == 400
    more = results(project, "--mt", "_runs", "--fuzz-runs", 100)
    assert sorted(test["runs"] for test in more.values()) == [7, 100]


def test_a_failure_shows_its_calls(assay):
    assert re.search(
        r"testFuzz_fails_for_odd\(x: .*\n.*vm.assertEq", assay["Fuzzed.testFuzz_fails_for_odd(uint256)"]["trace"]
    )
    assert assay["Invariants.invariant_fails_after_three()"]["trace"].count("Counter.step()") == 3
    assert "test/Kinds.t.sol" in assay["SetUp_fails.setUp()"]["trace"]


def test_a_seed_gives_the_same_inputs_on_any_number_of_threads(project):
    def trace(*words):
        return results(project, *words)["Fuzzed.testFuzz_fails_for_odd(uint256)"]["trace"]

    assert trace("--seed", 1, "--jobs", 1, "--mt", "odd") == trace("--seed", 1, "--jobs", 4, "--mc", "Fuzzed")
    assert len({trace("--seed", seed, "--mt", "odd") for seed in range(5)}) > 1


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["--mp", "Kinds.t.sol", "--mt", "^test_first"], ["test_first_sees_a_fresh_state"]),
        (["--match-test", "^test_(first|second)"], ["test_first_sees_a_fresh_state", "test_second_sees_a_fresh_state"]),
        (["--mc", "^Prep", "--nmt", "unprep"], ["test_prepared"]),
        (
            ["--mp", "test/{Cheats,None}.t.sol", "--nmc", "Exp|Steer|Iso|Meas"],
            ["test_mocked_function", "test_recording_goes_on"],
        ),
        (["--contract", "Plain", "--nmt", "sees|fails|skips"], ["test_left_out"]),
        (["test/Kinds.t.sol", "--mt", "prepared"], ["test_prepared", "test_unprepared"]),
    ],
)
def test_filters_choose_the_tests(project, words, names):
    run = project.run("test", "--list", *words)
    assert re.findall(r"\.(\w+)\(", run.stdout) == names


def test_a_folder_of_a_project_has_its_settings(project):
    assert results(project, "test", "--mt", "gets_its_runs")["Fuzzed.testFuzz_gets_its_runs(uint256)"]["runs"] == 64
    (project.folder / "other").mkdir()
    project.run("test", "other").assert_refused("no Foundry test that passes the filters")


def test_the_exit_status_and_the_lines(project):
    passing = project.run("test", "--mt", "sees|skips", "--contract", "Plain")
    assert passing.status == 0
    assert re.search(r"SKIP  test_skips\(\): not today\n\n2 passed, 0 failed, 1 skipped in ", passing.stdout)
    failing = project.run("test", "--mt", "markup")
    assert failing.status == 1
    assert 'FAIL  test_fails_with_markup(): "<b>&\\x1b[2J"' in failing.stdout
    project.run("test", "--mt", "nothing_is_called_so").assert_refused("no Foundry test that passes the filters")
    project.run("test", "--mt", "(").assert_refused("cannot read the pattern")
    listed = json.loads(project.run("test", "--list", "--format", "json").stdout)["tests"]
    assert {"file": "test/Kinds.t.sol", "contract": "Plain", "name": "test_skips()"} in listed


def test_fail_fast_starts_no_more(project):
    assert [test["status"] for test in results(project, "--mc", "Plain", "--fail-fast", "--jobs", 1).values()] == [
        "failed"
    ]


def test_junit(project):
    project.run("test", "--contract", "Plain", "--out", "reports")
    (suite,) = ElementTree.parse(project.folder / "reports/junit.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert "<b>&" in suite.find("testcase[@name='test_fails_with_markup()']/failure").get("message")


def test_cheatcodes_that_watch_each_instruction(project):
    assert [test["status"] for test in results(project, "--contract", "Watching").values()] == ["passed"] * 3


def test_a_random_value_is_searched_and_replays(project):
    run = project.fuzz(".", contract="Random", calls=300_000, out="random")
    finding = run.only_finding()
    assert finding["steps"][-1].endswith(f"with vm.randomUint(uint256,uint256) drawing {0xDECAFBAD0123}")
    assert project.replay(run.saved(finding)).status == 1


def test_the_written_test_of_a_random_value_never_passes(project, tmp_path):
    project.fuzz(".", contract="Random", calls=300_000, out="written").only_finding()
    shutil.copytree(Path(__file__).parent / "once", tmp_path, dirs_exist_ok=True)
    (written,) = (project.folder / "written/tests").iterdir()
    shutil.copy(written, tmp_path / "test")
    suite = tmp_path / "test/Searched.t.sol"
    suite.write_text(suite.read_text() + "// A change that fixes nothing.\n")
    done = subprocess.run(["forge", "test", f"test/{written.name}"], cwd=tmp_path, capture_output=True, text=True)
    assert "FAIL: inconclusive: forge cannot be given the random values" in done.stdout


def test_call_override_lets_a_callee_call_back(project):
    project.fuzz(".", contract="Trusting", out="trusting").assert_clean()
    run = project.fuzz(".", contract="Overridden", out="overridden")
    finding = run.only_finding()
    assert "".join(finding["steps"]).count("0a22: Bank.draw()") == 2
    assert project.replay(run.saved(finding)).status == 1
