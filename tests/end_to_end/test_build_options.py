"""What Echidna's, Medusa's and Foundry's configurations say of the build."""

import json
import shutil
import subprocess

import pytest
from support import CURRENT

needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

PRAGMA = "pragma solidity ^0.8.0;\n"
HARNESS = """import "dep/Limit.sol";
    contract H { uint n; function bump() external { n++; }
    function echidna_small() public view returns (bool) { return n < LIMIT; }
    function property_small() public view returns (bool) { return n < LIMIT; } }"""
PLACED = """library Maths { function next(uint x) public pure returns (uint) { return x + 1; } }
    contract H { uint n; function bump() external { n = Maths.next(n); }
    function echidna_placed() public view returns (bool) { return address(Maths) == address(0xf01); }
    function echidna_small() public view returns (bool) { return n < 3; } }"""


def medusa(space, **platform):
    config = {"fuzzing": {"targetContracts": ["H"]}, "compilation": {"platformConfig": platform}}
    return space.write("medusa.json", json.dumps(config))


@pytest.mark.parametrize(
    "options",
    [
        'cryticArgs: ["--solc-remaps", "a/=b/ dep/=low/"]',
        'cryticArgs: ["--solc-remaps=dep/=low/"]',
        'solcArgs: "dep/=low/ --allow-paths ."',
        None,
    ],
)
def test_a_remapping_chooses_the_code(space, options):
    space.write("remappings.txt", "dep/=high/")
    space.write("high/Limit.sol", PRAGMA + "uint constant LIMIT = 1e30;")
    space.write("low/Limit.sol", PRAGMA + "uint constant LIMIT = 3;")
    if options:
        space.write("echidna.yaml", options)
    else:
        medusa(space, target="H.sol", args=["--solc-remaps", "dep/=low/"])
    assert "_small" in space.fuzz(space.source(HARNESS, name="H.sol"), calls=2000).only_finding()["message"]


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        ("--optimize --optimize-runs 7", {"optimizer": {"enabled": True, "runs": 7}}),
        ("--via-ir --evm-version=paris", {"viaIR": True, "evmVersion": "paris"}),
    ],
)
def test_the_compiler_gets_its_options(space, arguments, settings):
    solc = space.folder / space.write(
        "solc", f'#!/bin/sh\n[ $1 = --version ] && echo {CURRENT} || cat > "{space.folder}/input.json"'
    )
    solc.chmod(0o755)
    space.write("echidna.yaml", f'solcArgs: "{arguments}"')
    space.fuzz(space.source("contract H {}"), solc=solc).assert_refused("did not answer")
    assert json.loads((space.folder / "input.json").read_text())["settings"].items() >= settings.items()


def test_medusa_chooses_the_source_and_the_version(space):
    body = "contract H { uint8 n = 255; function bump() external { n++; }"
    space.write("c/H.sol", body + " function property_kept() public view returns (bool) { return n > 0; } }")
    space.write("c/Broken.sol", "broken")
    config = medusa(space, target="c/H.sol", solcVersion="0.4.25")
    run = space.fuzz(".", config=config, calls=2000)
    assert space.replay(run.saved(run.only_finding())).status == 1


@pytest.mark.parametrize("tool", ["none", pytest.param("forge", marks=needs_forge)])
def test_a_library_is_where_the_configuration_places_it(space, tool):
    if tool == "forge":
        space.write("foundry.toml", "[profile.default]\n")
    space.source(PLACED, name="src/H.sol")
    space.write(
        "echidna.yaml",
        'cryticArgs: ["--foundry-compile-all", "--compile-libraries=(Maths,0xf01)"]\n'
        'deployContracts: [["0xf01", "Maths"]]',
    )
    assert "echidna_small" in space.fuzz(".", calls=2000).only_finding()["message"]


@needs_forge
def test_a_folder_stays_with_its_own_tool(space):
    space.write("foundry.toml", "[profile.default]\n")
    space.source(
        "contract H { function f() public {} function echidna_no() public returns (bool) {} }", name="src/H.sol"
    )
    space.write("drafts/Broken.sol", "broken")
    config = space.write("echidna.yaml", 'cryticArgs: ["--compile-force-framework", "solc"]')
    assert "echidna_no" in space.fuzz(".", config=config, calls=100).only_finding()["message"]


def test_options_run_no_program(space):
    program = space.folder / space.write("x", f"#!/bin/sh\n: > {space.folder}/ran")
    program.chmod(0o755)
    space.write("echidna.yaml", f'cryticArgs: ["--solc", "{program}", "--compile-custom-build", "{program}"]')
    run = space.fuzz(space.source("contract H { function echidna_no() public returns (bool) {} }"), calls=100)
    assert run.status == 1
    assert "--compile-custom-build is not run" in run.stderr
    assert not (space.folder / "ran").exists()


CREATES = """import "../src/Box.sol";
interface Vm { function prank(address) external; function expectRevert(bytes calldata) external;
    function getNonce(address) external returns (uint64); }
contract Suite { Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    function test_pranked() public { vm.prank(address(7)); require(new Box(1).owner() == address(7)); }
    function test_paid() public { require(address(new Box{value: 5}(1)).balance == 5); }
    function test_counted() public { new Box(1); require(vm.getNonce(address(this)) == 2); }
    function test_salted() public { new Box{salt: 0}(1); new Box{salt: 0}(1); }
    function test_expected() public { vm.expectRevert("zero"); new Box(0); }
    function test_goes_on() public { vm.expectRevert("zero"); new Box(0); revert("zero?"); }
    function test_caught() public { try new Box(0) { revert(); } catch {} }
    function test_linked() public pure { require(address(Maths) == address(0xf01)); }
    function test_not_deployed() public pure { Maths.next(1); }
}"""
BOX = """library Maths { function next(uint x) public pure returns (uint) { return x + 1; } }
contract Box { address public owner = msg.sender; constructor(uint n) payable { require(n > 0, "zero"); } }"""


@needs_forge
@pytest.mark.parametrize("is_dynamic", ["false", "true"])
def test_linking_gives_forges_verdicts(space, is_dynamic):
    libraries = f'libraries = ["src/Box.sol:Maths:0x{0xF01:040x}"]'
    space.write("foundry.toml", f"[profile.default]\n{libraries}\ndynamic_test_linking = {is_dynamic}\n")
    space.write("src/Box.sol", PRAGMA + BOX)
    space.write("test/S.t.sol", PRAGMA + CREATES)
    done = subprocess.run(["forge", "test", "--json"], cwd=space.folder, capture_output=True, text=True)
    (suite,) = json.loads(done.stdout).values()
    failing = {name for name, result in suite["test_results"].items() if result["status"] == "Failure"}
    assert {"test_salted()", "test_not_deployed()"} <= failing and "test_pranked()" not in failing
    tests = json.loads(space.run("test", ".", "--format", "json").stdout)["tests"]
    # With dynamic linking, forge ends a test at a creation that is expected to revert, and misses what fails after it.
    assert ("test_goes_on()" in failing) == (is_dynamic == "false")
    assert {test["name"] for test in tests if test["status"] != "passed"} == failing | {"test_goes_on()"}
