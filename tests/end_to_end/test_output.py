"""What a run says to people, to scripts and to clients."""

import json
import os
import pty
import shutil
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ASSAY, ROOT, Workspace

COUNTER = """
    contract Counter {
        uint count;
        function add(uint8 step) external { count += step; }
        function check(bool holds) internal pure { assert(holds); }
        function small() external { check(count < 300); }
        function tiny() external { check(count < 30); }
        function sound() external { check(count + 1 > count); }
    }
    contract Rows {
        uint count;
        function add(uint8 step) external { count += step; }
        function echidna_small() external view returns (bool) { return count < 300; }
        function echidna_sound() external view returns (bool) { return count + 1 > count; }
    }
    contract Sound {
        uint count;
        function add(uint8 step) external { count = step; }
        function echidna_sound() external view returns (bool) { return count < 300; }
    }
"""
COINS = """
    contract Coin {
        string public symbol = "<b>U|SD";
        uint8 public decimals = 6;
        uint public totalSupply = 3000e6;
        mapping(address => uint) public balanceOf;
        event Transfer(address indexed from, address indexed to, uint amount);
        constructor() { balanceOf[msg.sender] = totalSupply; emit Transfer(address(0), msg.sender, totalSupply); }
        function transfer(address to, uint amount) external returns (bool) {
            balanceOf[msg.sender] -= amount;
            balanceOf[to] += amount;
            emit Transfer(msg.sender, to, amount);
            return true;
        }
    }
    contract Till {
        Coin coin = new Coin();
        function take(uint amount) external { coin.transfer(msg.sender, amount); }
    }
"""


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("counter"))
    space.source(COUNTER)
    space.write("assertion.yaml", "testMode: assertion\n")
    return space


def start(space, *words, **streams):
    return subprocess.Popen([ASSAY, "fuzz", "Test.sol", "--jobs=1", *words], cwd=space.folder, **streams)


def test_each_property_has_a_row_everywhere(counter):
    run = counter.fuzz("Test.sol", contract="Rows", out="rows")
    assert "failed    echidna_small" in run.stdout and "passed    echidna_sound" in run.stdout
    states = {row["function"]: row["state"] for row in run.report["properties"]}
    assert states == {"echidna_small": "failed", "echidna_sound": "passed"}
    cases = {case.get("name"): len(case) for case in ElementTree.parse(run.out / "junit.xml").iter("testcase")}
    assert cases["echidna_small()"] and not cases["echidna_sound()"]


def test_failures_that_share_an_instruction_are_each_announced(counter):
    run = counter.fuzz("Test.sol", contract="Counter", config="assertion.yaml", out="shared")
    assert "assertion in Counter.small" in run.stdout and "assertion in Counter.tiny" in run.stdout
    assert "passed    sound" in run.stdout


def test_every_command_speaks_json(counter):
    run = counter.fuzz("Test.sol", contract="Rows", out="json", format="json")
    assert json.loads(run.stdout) == run.report
    saved = run.saved(run.only_finding())
    for words in (["replay", saved], ["accept", saved], ["inspect", "Test.sol"]):
        assert json.loads(counter.run(*words, "--format=json").stdout)["format"] == 1


@pytest.mark.parametrize("words", [["fuzz"], ["blocked"], ["mutate"], ["replay"], ["accept"], ["inspect"], ["test"]])
def test_an_error_is_json_too(counter, words):
    run = counter.run(*words, "Missing.sol", "--format=json")
    assert run.status == 2 and "Missing.sol" in json.loads(run.stdout)["errors"][0]


def test_it_stops_at_the_first_finding_on_request(counter):
    run = counter.run("fuzz", "Test.sol", "--contract=Rows", "--time=3600", "--stop-on-finding", "--out=stop")
    assert run.status == 1 and "echidna_small" in run.stdout


@pytest.mark.parametrize(("number", "moment"), [(signal.SIGINT, "Fuzzing"), (signal.SIGTERM, "10")])
def test_a_run_that_is_cut_short_does_not_pass(counter, number, moment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with start(counter, "--contract=Sound", "--time=3600", f"--out=cut{number}", **pipes) as process:
        assert any(line.startswith(moment) for line in process.stderr)
        process.send_signal(number)
        stdout, stderr = process.communicate()
    assert process.returncode == 2 and "cut short" in stdout + stderr and "No findings." not in stdout
    if moment != "Fuzzing":
        assert json.loads((counter.folder / f"cut{number}/report.json").read_text())["cut_short"]


def test_a_terminal_gets_a_live_view_and_a_pipe_plain_lines(counter, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    with start(counter, "--contract=Sound", "--time=3600", "--out=live", stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        seen = b""
        while seen.count(b"holding") < 2:
            seen += os.read(ours, 4096)
        process.kill()
    os.close(ours)
    assert all(part in seen for part in (b"echidna_sound", b"/s)", b"of lines", b"last news", b"\x1b["))
    piped = counter.fuzz("Test.sol", contract="Rows", out="piped")
    assert not set(piped.stdout + piped.stderr) & set("\x1b\r")


def test_a_theft_is_as_large_as_it_can_be_and_in_the_tokens_units(space):
    run = space.fuzz(space.source(COINS), contract="Till", kinds="token-leak")
    finding = run.only_finding()
    assert "3,000 <b>U|SD" in finding["message"]
    assert [(row["account"], row["change"]) for row in finding["balances"]] == [
        ("attacker", "+3,000 <b>U|SD"),
        ("Till", "-3,000 <b>U|SD"),
    ]
    assert r"| attacker | +3,000 \<b\>U\|SD |" in (run.out / "report.md").read_text()


def test_the_likely_cause_stands_beside_the_payment(space):
    shutil.copy(ROOT / "examples/Crowdsale.sol", space.folder)
    run = space.fuzz("Crowdsale.sol", kinds="ether-leak")
    finding = run.only_finding()
    assert finding["cause"]["line"] == space.line_of("Crowdsale.sol", "owner = newOwner")
    written = space.replay(run.saved(finding), "--format=markdown").stdout
    assert "### Likely cause" in written and "attacker.call{value: " in written
    assert written.split("### Likely cause")[1] in (run.out / "report.md").read_text()


def test_no_report_has_an_absolute_path(space):
    target = shutil.copy(ROOT / "examples/Crowdsale.sol", space.folder)
    run = space.fuzz(target)
    for name in ("report.json", "report.md", "report.html", "report.sarif", "junit.xml"):
        assert str(space.folder) not in (run.out / name).read_text(), name


def test_a_contracts_strings_stay_text_in_markdown(space):
    shutil.copy(Path(__file__).with_name("awkward.sol"), space.folder / "<i>&'.sol")
    written = space.fuzz("<i>&'.sol", format="markdown").stdout
    fence, prose = None, ""
    for line in written.splitlines():
        if fence:
            fence = None if line == fence else fence
        elif line.startswith("```"):
            fence = line.rstrip("abcdefghijklmnopqrstuvwxyz")
        elif "details>" not in line:
            prose += line
    assert fence is None and "onclick" in prose
    assert "<" not in prose.replace(r"\<", "") and not set(written) & set("\x1b\x07\r\x00\u202e")


def test_the_likely_cause_of_a_reentrant_theft_is_the_call_out(space):
    source = """
        contract Bank {
            mapping(address => uint) held;
            function deposit() external payable { held[msg.sender] += msg.value; }
            function withdraw() external {
                (bool paid,) = msg.sender.call{value: held[msg.sender]}("");
                require(paid);
                held[msg.sender] = 0;
            }
        }
    """
    cause = space.fuzz(space.source(source), kinds="ether-leak").only_finding()["cause"]
    assert cause["line"] == space.line_of("Test.sol", "msg.sender.call") and "comes back in" in cause["step"]


@pytest.mark.parametrize("words", [["blocked", "--calls=100"], ["fuzz", "--calls=100", "--format=json"], ["inspect"]])
def test_output_that_cannot_be_written_is_an_error_unless_its_reader_has_gone(space, words):
    target = space.source("contract Note { uint n; function set(uint v) external { n = v; } }")

    def run_into(output):
        return subprocess.run([ASSAY, *words, target], cwd=space.folder, stdout=output, stderr=subprocess.PIPE)

    with (space.folder / target).open() as only_readable:
        done = run_into(only_readable)
    assert done.returncode == 2 and b"cannot write all of the standard output" in done.stderr
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as abandoned:
        assert run_into(abandoned).returncode == 0
