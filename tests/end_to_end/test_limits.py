"""Contracts that would take time or memory without end. The bounds only tell a hang or a blow-up."""

import os
import signal
import subprocess
import threading
from dataclasses import dataclass

import pytest
from support import ASSAY, SLOWNESS, Run, Workspace

HANG_SECONDS = 60 * SLOWNESS
MEMORY_LIMIT = 1500 << 20  # with room for a sanitizer
ENDLESS_GAS = 2**63 - 1

SOURCE = """
    contract Counter {
        uint n;
        function count() public { n++; }
        function hashForEver() internal pure { assembly { for {} 1 {} { mstore(0, keccak256(0, 1000000)) } } }
        function echidna_holds() public pure returns (bool) { return true; }
    }
    contract InFunction is Counter { function f() public pure { hashForEver(); } }
    contract InProperty is Counter {
        function echidna_slow() public view returns (bool) { if (n > 0) hashForEver(); return true; }
    }
    contract InConstructor is Counter { constructor() { hashForEver(); } }
    contract Fills {
        function f() public { assembly { for { let i := 0 } 1 { i := add(i, 1) } { tstore(i, 1) } } }
        function echidna_holds() public pure returns (bool) { return true; }
    }
    contract PaysDearly is Counter {
        function echidna_dear() public view returns (bool done) {
            assembly { mstore(0, shl(224, 0x10000000)) done := staticcall(gas(), 9, 0, 213, 0, 0) }
        }
    }
    contract PassesCeiling is Counter {
        function echidna_big() public view returns (bool done) {
            if (n != 1) return true;
            assembly { mstore(0, shl(224, 0xffffff00)) done := staticcall(gas(), 9, 0, 213, 0, 0) }
        }
    }
    contract SlowToShrink is Counter {
        bool isTurned;
        uint key;
        function turn(uint a, uint b, uint c) public { isTurned = true; key = a | b | c; }
        // It copies too much to be proved once the time is up, and the shrinker's way leads to a key of 0.
        function echidna_locked() public view returns (bool) {
            if (!isTurned) return true;
            if (key == 0) hashForEver();
            for (uint i = 0; i < 17; i++) assembly { calldatacopy(1000, 0, 1000000) }
            return false;
        }
    }
    contract SlowToProve is Counter {
        function echidna_late() public view returns (bool) {
            if (n > 0) assembly { for { let i := 0 } lt(i, 20000000) { i := add(i, 1) } {} }
            return n == 0;
        }
    }
    contract Shouts {
        function ok() public {}
        function f(uint x) public pure {
            assembly {
                mstore(0, shl(224, 0x08c379a0)) mstore(4, 32) mstore(36, 500000) mstore(68, x) revert(0, 500100)
            }
        }
    }
"""


@dataclass
class Measured(Run):
    peak_memory: int = 0


@pytest.fixture(scope="module")
def fuzz(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("limits"))
    artifact = space.compile(space.source(SOURCE))
    space.write("endless.yaml", f"testMaxGas: {ENDLESS_GAS}\npropMaxGas: {ENDLESS_GAS}\n")

    def run(contract, *flags, is_harness=True, interrupts=False):
        out = tmp_path_factory.mktemp("out")
        command = [ASSAY, "fuzz", artifact, f"--contract={contract}", "--jobs=1", "--seed=1", f"--out={out}", *flags]
        command += ["--config=endless.yaml"] * is_harness
        with subprocess.Popen(
            command, cwd=space.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            timers = [threading.Timer(HANG_SECONDS, process.kill)]
            timers[0].start()
            stderr = ""
            for line in process.stderr:
                stderr += line
                if interrupts and line.startswith("Fuzzing"):
                    timers.append(threading.Timer(0.3, process.send_signal, [signal.SIGINT]))
                    timers[-1].start()
            for timer in timers:
                timer.cancel()
            _, status, usage = os.wait4(process.pid, 0)
        return Measured(os.waitstatus_to_exitcode(status), "", stderr, out, usage.ru_maxrss << 10)

    return run


@pytest.mark.parametrize("contract", ["InFunction", "InProperty"])
def test_time_interrupts_a_call_which_is_no_finding(fuzz, contract):
    run = fuzz(contract, f"--time={0.3 * SLOWNESS}")
    assert run.status in (0, 2), run.stderr
    assert "more time or memory" not in run.stderr  # it did not run to the ceiling
    assert run.findings == []
    assert run.report["seconds"] < 10 * SLOWNESS


def test_suite_that_was_never_checked_after_a_call_does_not_pass(fuzz):
    fuzz("InProperty", f"--time={0.3 * SLOWNESS}").assert_refused("the run ended before")


def test_ctrl_c_interrupts_the_set_up(fuzz):
    fuzz("InConstructor", "--time=1000", interrupts=True).assert_refused("ended before InConstructor was set up")


def test_call_that_fills_the_state_is_abandoned(fuzz):
    run = fuzz("Fills", "--calls=2")
    assert run.findings == []
    assert "more time or memory" in run.stderr
    assert run.peak_memory < MEMORY_LIMIT


def test_suite_whose_checks_are_abandoned_is_untested(fuzz):
    run = fuzz("PaysDearly", "--calls=50")
    run.assert_refused("PaysDearly.echidna_dear() was not tested", "most of its checks")
    assert run.findings == []


def test_want_of_gas_that_the_settings_allow_is_no_finding(fuzz):
    run = fuzz("PassesCeiling", "--calls=300")
    assert run.findings == []
    assert "more time or memory" in run.stderr


def first_run(fuzz, contract, is_far_enough):
    """Doubles the time until a run gets that far, so that the machine's speed does not matter."""
    for seconds in (1, 2, 4, 8, 16):
        if is_far_enough(run := fuzz(contract, f"--time={seconds * SLOWNESS}")):
            break
    return run


def test_finding_outlasts_an_interrupted_shrink(fuzz):
    run = first_run(fuzz, "SlowToShrink", lambda run: run.status == 1)
    assert run.only_finding()["function"] == "echidna_locked"


def test_suite_whose_failure_is_not_proved_in_time_does_not_pass(fuzz):
    run = first_run(fuzz, "SlowToProve", lambda run: "echidna_late" in run.stderr)
    run.assert_refused("echidna_late() seems to fail")


def test_huge_revert_is_not_quoted(fuzz):
    run = fuzz("Shouts", "--calls=200", is_harness=False)
    assert "reverted with 500100 bytes" in (run.out / "report.json").read_text()
