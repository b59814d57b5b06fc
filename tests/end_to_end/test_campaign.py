"""Seeds, budgets, workers, signals, and what a run leaves in --out."""

import signal
import subprocess

import pytest
from support import ASSAY, HANG_SECONDS, Run

LOCK = """
    contract Lock {
        uint stage;
        function first(uint x) public { if (stage == 0 && x == 1111111) stage = 1; }
        function second(uint x) public { if (stage == 1 && x == 2222222) stage = 2; }
        function third(uint x) public { if (stage == 2 && x == 3333333) stage = 3; }
        function check() public view { assert(stage != 3); }
    }
"""


@pytest.fixture
def source(space):
    return space.source(LOCK)


def without_times(part):
    if isinstance(part, dict):
        return {key: without_times(value) for key, value in part.items() if not key.endswith("seconds")}
    return [without_times(item) for item in part] if isinstance(part, list) else part


def test_the_same_seed_gives_the_same_run(space, source):
    one, same, other = (space.fuzz(source, seed=seed, out=out) for seed, out in [(7, "a"), (7, "b"), (8, "c")])
    assert without_times(one.report) == without_times(same.report)
    assert (one.out / "corpus/Lock.jsonl").read_text() == (same.out / "corpus/Lock.jsonl").read_text()
    assert one.report["functions"] != other.report["functions"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_report_adds_up(space, source, jobs):
    run = space.fuzz(source, calls=50_001, jobs=jobs, seed=5)
    report = run.report
    assert (report["format"], report["seed"], report["calls"]) == (1, 5, 50_001)
    for count in "calls", "reverts":
        assert sum(row[count] for row in report["functions"]) == report[count]
    (coverage,) = report["coverage"]
    for covered, total in coverage["instructions"], coverage["branches"]:
        assert total / 2 < covered <= total
    assert space.replay(run.saved(run.only_finding())).status == 1


def test_a_later_run_resumes(space, source):
    few = 200
    space.fuzz(source, calls=few, out="fresh").assert_clean()
    first = space.fuzz(source)
    finding, coverage = first.only_finding(), first.report["coverage"]
    later = space.fuzz(source, calls=few)
    assert "Resuming" in later.stderr
    assert later.only_finding()["replay"] == finding["replay"]

    later.saved(finding).unlink()
    from_corpus = space.fuzz(source, calls=few)
    from_corpus.only_finding()
    assert from_corpus.report["coverage"][0]["branches"][0] >= coverage[0]["branches"][0]


def test_a_fix_clears_the_replay_and_the_resumed_run(space, source):
    run = space.fuzz(source)
    saved = run.saved(run.only_finding())
    space.edit(source, "assert(", "require(")
    assert space.replay(saved).status == 0
    space.fuzz(source).assert_clean()


def test_a_finding_moves_with_its_project(space):
    run = space.fuzz(space.source(LOCK, name="my project/Test.sol"), out="my project/out")
    saved = run.only_finding()["replay"]
    (space.folder / "my project").rename(space.folder / "moved")
    assert space.replay(f"moved/out/{saved}").status == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_which_still_reports(space, source, stop):
    command = [ASSAY, "fuzz", source, "--seed=1", "--jobs=1", "--out=out", f"--time={HANG_SECONDS}"]
    with subprocess.Popen(command, cwd=space.folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("assay replay" in line for line in process.stdout)
            space.fuzz(source).assert_refused("another assay is using out")
            process.send_signal(stop)
            rest = process.stdout.read()
            run = Run(process.wait(), rest, "", space.folder / "out")
        finally:
            process.kill()
    assert run.only_finding()["function"] == "check"
    assert "1 finding" in run.stdout
    assert run.report["seconds"] < HANG_SECONDS
    assert (run.out / "corpus/Lock.jsonl").exists()
