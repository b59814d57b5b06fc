"""Seeds, budgets, workers, signals, and what a run leaves in --out."""

import fcntl
import os
import select
import signal
import subprocess
import sys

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


REPORTS = {"report.json", "report.html", "report.md", "report.sarif", "junit.xml", "lcov.info"}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("words", "removed"),
    [
        ("fuzz Broken.sol", REPORTS),
        ("fuzz Test.sol --contract=None", REPORTS),
        ("fuzz Test.sol --baseline=none.json", REPORTS),
        ("fuzz Test.sol --time=soon", REPORTS),
        ("report Broken.sol --cluster=redis://127.0.0.1:1/a", REPORTS),
        ("report Test.sol", REPORTS),
        ("test Broken.sol", {"tests.json", "junit.xml"}),
        ("test Test.sol --format=odd", {"tests.json", "junit.xml"}),
        ("test Broken.sol --list", set()),
        ("blocked Broken.sol", set()),
    ],
)
def test_a_run_that_fails_early_leaves_no_older_report(space, source, words, removed):
    out = space.fuzz(source).out
    space.write("out/tests.json", "{}")
    space.source("contract Broken {", name="Broken.sol")
    before = contents(out)
    assert before.keys() >= {*REPORTS, "corpus/Lock.jsonl"} and list(out.glob("findings/*"))

    holder = os.open(out, os.O_RDONLY)
    fcntl.flock(holder, fcntl.LOCK_EX)
    space.run(*words.split(), "--out=out").assert_refused()
    os.close(holder)
    assert contents(out) == before

    space.run(*words.split(), "--out=out").assert_refused()
    assert contents(out) == {name: data for name, data in before.items() if name not in removed}


# It never ends, and nor does its child, which ignores SIGTERM. The pipe is open for as long as either lives.
ENDLESS_COMPILER = f"""#!{sys.executable}
import os, signal, sys, time
if "--version" in sys.argv:
    sys.exit(print("Version: 0.8.28+commit.7893614a.Linux.g++"))
alive = os.open(os.environ["ALIVE"], os.O_WRONLY)
if not os.fork():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.write(alive, b"!")
time.sleep({HANG_SECONDS})
"""


@pytest.mark.parametrize(
    ("command", "stop"),
    [("fuzz", signal.SIGINT), ("fuzz", signal.SIGTERM), ("fuzz", signal.SIGKILL), ("test", signal.SIGTERM)],
)
def test_a_compiler_and_its_children_end_with_assay(space, source, monkeypatch, command, stop):
    compiler, pipe = space.folder / space.write("solc", ENDLESS_COMPILER), space.folder / "alive"
    compiler.chmod(0o755)
    os.mkfifo(pipe)
    monkeypatch.setenv("ALIVE", str(pipe))
    monkeypatch.setenv("XDG_CACHE_HOME", str(space.folder / "cache"))
    alive = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)

    def next_byte():
        assert select.select([alive], [], [], HANG_SECONDS / 5)[0]
        return os.read(alive, 1)

    with subprocess.Popen([ASSAY, command, source, f"--solc={compiler}"], cwd=space.folder) as process:
        try:
            assert next_byte() == b"!"
        finally:
            process.send_signal(stop)
    assert process.returncode in (2, -stop)
    assert next_byte() == b""
    os.close(alive)
