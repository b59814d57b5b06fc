"""Vyper sources. A line of those in vyper/ that ends in `# KIND` must be reported so."""

import re
import shutil
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("vyper")
NEW, OLD = "0.4.3", "0.3.10"
OLD_SPELLINGS = {
    "@deploy": "@external",
    "@nonreentrant": '@nonreentrant("lock")',
    "extcall ": "",
    r"for (\w+): \w+ in": r"for \1 in",
}
COUNTER = """count: public(uint256)

@internal
def _bump():
    self.count += 1
    assert self.count != 3, UNREACHABLE
"""
USER = """from parts import (  # a module
    counter as c,
)
from .parts import IUser
implements: IUser
initializes: c
exports: c.count
LIMIT: immutable(uint256)

@deploy
def __init__():
    LIMIT = 9

@external
def bump():
    assert c.count < LIMIT
    c._bump()
"""
SUITE = """pragma solidity ^0.8.0;
interface Vm { function deployCode(string calldata) external returns (address); }
contract Suite {
    function setUp() public { Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).deployCode("src/User.vy"); }
    function invariant_holds() public view {}
}"""


def write(space, name, version=NEW):
    text = (FOLDER / name).read_text()
    for new, old in OLD_SPELLINGS.items() if version == OLD else ():
        text = re.sub(new, old, text)
    return space.write(name, f"# {'@' if version == OLD else 'pragma '}version {version}\n{text}")


def write_modules(space, folder):
    space.write(f"{folder}/parts/counter.vy", COUNTER)
    space.write(f"{folder}/parts/IUser.vyi", "@external\ndef bump():\n    ...\n")
    return space.write(f"{folder}/User.vy", f"# pragma version ~=0.4.3\n{USER}")


def marks(space, name):
    lines = (space.folder / name).read_text().splitlines()
    found = [(re.search(r"  # ([a-z-]+)$", line), number) for number, line in enumerate(lines, 1)]
    return {(mark[1], number) for mark, number in found if mark and mark[1] != "assay-ignore"}


@pytest.mark.parametrize("version", [NEW, OLD])
def test_sound_code_is_silent_and_covered(space, version):
    name = write(space, "Sound.vy", version)
    run = space.fuzz(name, calls=40_000)
    run.assert_clean()
    lines = dict(re.findall(r"^DA:(\d+),(\d+)", (run.out / "lcov.info").read_text(), re.M))
    assert set(lines.values()) == {"1"}
    for text in ("+= msg.value", "self.drift =", 'raise "negative"', "keccak256"):
        assert str(space.line_of(name, text)) in lines


@pytest.mark.parametrize("version", [NEW, OLD])
@pytest.mark.parametrize("name", ["Bank.vy", "Bugs.vy", "Leaks.vy"])
def test_planted_bugs_are_found_at_their_lines(space, name, version):
    planted = marks(space, write(space, name, version))
    found = {(finding["kind"], finding["line"]) for finding in space.fuzz(name, calls=60_000).findings}
    assert planted <= found
    assert {line for _, line in found} == {line for _, line in planted}


def test_a_finding_replays_and_keeps_its_fingerprint(space):
    name = write(space, "Bank.vy")
    first = space.fuzz(name, kinds="reentrancy")
    assert space.replay(first.saved(first.only_finding())).status == 1
    space.edit(name, "    assert amount", "    # It's the caller's.\n    assert amount")
    second = space.fuzz(name, kinds="reentrancy", out="second")
    assert first.only_finding()["fingerprint"] == second.only_finding()["fingerprint"]


def test_the_dispatchers_table_is_followed(space):
    run = space.run("inspect", write(space, "Leaks.vy"))
    assert "Not every jump" not in run.stdout
    assert "delegatecall" in run.stdout.partition("run(address,bytes)")[2]


@pytest.mark.parametrize("target", ["p/User.vy", "p"])
def test_a_module_has_its_own_lines_and_is_no_contract(space, target):
    write_modules(space, "p")
    run = space.fuzz(target, calls=2000)
    finding = run.only_finding()
    assert (finding["file"], finding["line"]) == ("p/parts/counter.vy", 6)
    assert "counter" not in re.findall(r"(\w+) +[\d.]+% of instructions", run.stdout)


def test_a_folder_may_hold_both_languages(space):
    write_modules(space, "p")
    space.source("contract Solid { function f() external pure { assert(false); } }", name="p/Solid.sol")
    assert {finding["file"] for finding in space.fuzz("p", calls=2000).findings} == {
        "p/Solid.sol",
        "p/parts/counter.vy",
    }


@pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")
@pytest.mark.parametrize("contract", [None, "Suite"])
def test_a_foundry_suite_deploys_vyper(space, contract):
    write_modules(space, "src")
    space.edit(
        "src/User.vy", "from parts import (  # a module\n    counter as c,\n)", "from .parts import counter as c"
    )
    space.write("foundry.toml", "[profile.default]\n[invariant]\nfail_on_revert = true\n")
    space.write("test/S.t.sol", SUITE)
    finding = space.fuzz(".", calls=2000, contract=contract, exclude="counter").only_finding()
    assert (finding["file"], finding["line"]) == ("src/parts/counter.vy", 6)


def test_errors_name_their_cause(space):
    space.fuzz(space.write("Bad.vy", "# pragma version ~=0.4.3\nx: Missing\n")).assert_refused("Bad.vy:2", "Missing")
    space.fuzz(space.write("Far.vy", "# pragma version 0.0.77\n")).assert_refused("cannot install vyper==0.0.77")
