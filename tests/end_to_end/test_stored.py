"""What a run stores outlasts kills, full disks, edits and releases."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from kills import kill_repeatedly
from support import ASSAY, Run
from test_campaign import LOCK

RELEASED = sorted(Path(__file__).with_name("released").iterdir())


@pytest.fixture
def source(space):
    return space.source(LOCK)


def test_a_damaged_corpus_line_is_set_aside(space, source):
    corpus = space.fuzz(source).out / "corpus/Lock.jsonl"
    corpus.write_text(corpus.read_text() + '[{"contract": "Lo')
    run = space.fuzz(source)
    run.only_finding()
    assert "damaged" in run.stderr
    (aside,) = corpus.parent.glob("*.damaged-*")
    assert aside.read_text() == '[{"contract": "Lo\n'


def test_files_of_a_newer_format_are_refused_and_kept(space, source):
    run = space.fuzz(source)
    saved = run.saved(run.only_finding())
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"format": 99}))
    space.replay(saved).assert_refused("format 99")
    space.fuzz(source).assert_refused("format 99", saved.name)
    assert json.loads(saved.read_text())["format"] == 99
    saved.unlink()
    corpus = run.out / "corpus/Lock.jsonl"
    corpus.write_text('{"format": 99}\n')
    space.fuzz(source).assert_refused("format 99")
    assert corpus.read_text() == '{"format": 99}\n'


def test_kills_lose_nothing(space):
    shutil.copy(RELEASED[0] / "Till.sol", space.folder)
    space.fuzz("Till.sol", out="warm")
    kill_repeatedly(space.folder, "Till.sol", kills=12)
    (space.folder / "out/corpus/.draft-1").write_text("[")
    assert space.fuzz("Till.sol").status == 1
    assert not list(space.folder.glob("out/**/.draft-*"))


def test_a_full_disk_is_named_and_loses_nothing(space, source):
    out = space.fuzz(source).out
    before = {path: path.read_bytes() for path in out.glob("*/*")}  # the reports beside these folders are to go
    done = subprocess.run(
        [ASSAY, "fuzz", source, "--calls=5000", "--out=out"],
        cwd=space.folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    Run(done.returncode, done.stdout, done.stderr).assert_refused("cannot write out/", "File too large")
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before != {}
    space.fuzz(source).only_finding()


@pytest.mark.parametrize("newcomer", ["Aa", "Zed"])
def test_a_projects_corpus_survives_contracts_that_come_and_go(space, newcomer):
    space.source(LOCK, name="src/Lock.sol")
    space.source("contract Idle { function f() external {} }", name="src/Idle.sol")
    space.fuzz("src").only_finding()
    shutil.rmtree(space.folder / "out/findings")
    (space.folder / "src/Idle.sol").unlink()
    for name in (newcomer, f"{newcomer}2"):
        space.source(f"contract {name} {{ constructor(uint) {{}} function g() external {{}} }}", name=f"src/{name}.sol")
    space.fuzz("src", calls=300, out="fresh").assert_clean()
    space.fuzz("src", calls=300).only_finding()


@pytest.mark.parametrize("release", RELEASED, ids=lambda path: path.name)
def test_what_a_release_stored_still_opens(space, release):
    shutil.copytree(release, space.folder, dirs_exist_ok=True)
    saved = sorted(space.folder.glob("stored/findings/*.json"))
    assert saved
    assert [space.replay(path).status for path in saved] == [1] * len(saved)

    sequences = len((space.folder / "stored/corpus/Till.jsonl").read_text().splitlines()) - 1
    run = space.fuzz("Till.sol", calls=10, out="stored", baseline="baseline.json")
    assert run.status == 0, run.stdout
    assert f"Resuming from {sequences} stored sequences." in run.stderr
    assert "warning" not in run.stderr
    assert run.report["saved"] == {"showing": len(saved), "gone": 0}


@pytest.mark.parametrize("release", RELEASED, ids=lambda path: path.name)
def test_a_releases_cache_of_a_chain_still_opens(space, release, monkeypatch):
    shutil.copytree(release, space.folder, dirs_exist_ok=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(space.folder / "cache"))
    (saved,) = space.folder.glob("forked/findings/*.json")
    assert space.replay(saved).status == 1


def test_replies_that_were_listed_in_order_get_their_keys(space):
    shutil.copytree(RELEASED[0] / "replies", space.folder, dirs_exist_ok=True)
    then = {path.name: json.loads(path.read_text()) for path in space.folder.glob("stored/findings/*.json")}
    run = space.fuzz("Booth.sol", calls=1, out="stored", kinds="assertion,reentrancy")
    assert run.report["saved"] == {"showing": len(then), "gone": 0}
    for name, old in then.items():
        now = json.loads((run.out / "findings" / name).read_text())
        assert [now[key] for key in ("kind", "severity", "pc", "message")] == [
            old[key] for key in ("kind", "severity", "pc", "message")
        ]
        assert now["format"] == 2 and space.replay(run.out / "findings" / name).status == 1
    (leave,) = (finding for finding in run.findings if finding["kind"] == "reentrancy")
    assert "when attackerContract is paid (call 2), it calls" in leave["steps"][-1]


def test_an_old_corpus_reaches_its_bugs_with_todays_actors(space):
    shutil.copytree(RELEASED[0] / "replies", space.folder, dirs_exist_ok=True)
    shutil.rmtree(space.folder / "stored/findings")
    corpus = space.folder / "stored/corpus/Booth.jsonl"
    lines = corpus.read_text().splitlines()[1:]
    calls = sum(len(json.loads(line)) for line in lines)
    run = space.fuzz("Booth.sol", calls=calls, out="stored", kinds="assertion,reentrancy")
    assert f"Resuming from {len(lines)} stored sequences." in run.stderr
    assert {finding["function"] for finding in run.findings} == {"leave", "compare"}
    assert {stage["stage"] for stage in run.report["search"]["stages"] if stage["findings"]} == {"stored and shared"}
    assert corpus.read_text().splitlines()[1 : len(lines) + 1] == lines


@pytest.mark.parametrize("mode", [None, "property"])
def test_a_contracts_corpus_and_failed_property_carry_over_to_an_audit_of_the_project(space, mode):
    dial = """
    contract Dial {
        uint256 stage;
        address owner = msg.sender;
        function arm() external { require(msg.sender == owner); stage = 1; }
        function turn(uint256 to) external { if (stage == 1 && to == 4711) stage = 2; }
        function echidna_rests() external view returns (bool) { return stage < 2; }
    }"""
    space.source(dial, name="src/Dial.sol")
    space.source("contract Other { uint256 n; function add() external { n++; } }", name="src/Other.sol")
    space.fuzz("src", mode=mode, contract="Dial").only_finding()
    run = space.fuzz("src", calls=20)
    assert "Resuming from" in run.stderr and "failed    echidna_rests" in run.stdout
    shutil.rmtree(run.out / "findings")
    (run.out / "corpus/Dial.jsonl").unlink()
    assert space.fuzz("src", calls=20).only_finding()["steps"][-2] == "deployer: Dial.arm()"
