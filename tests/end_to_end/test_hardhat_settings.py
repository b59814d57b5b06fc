"""Hardhat 3's Solidity tests follow `test.solidity`.

Hardhat 3 needs a newer Node.js than Debian has, so a package stands in for it that gives its resolved configuration.
"""

import json

import pytest
from support import CURRENT

SOURCE = """pragma solidity ^0.8.0;
contract Box { uint n; function bump() external { require(++n < 3); } }
contract Strict { function setUp() public { new Box(); } function invariant_holds() public view {} }
contract Lax { function setUp() public { new Box(); }
    /// hardhat-config: invariant.failOnRevert = false
    function invariant_holds() public view {} }
contract Chain { function testFuzz_block(uint) public view {
    require(block.timestamp == 77 && block.coinbase == address(0xcc) && address(this).balance == 1e30);
    require(msg.sender == address(0xaa) && gasleft() > 2**31); } }"""
PROFILES = """{
    default: { blockTimestamp: 77n, coinbase: "0xcc", initialBalance: 10n ** 30n, from: "0xaa", fuzz: { runs: 9 },
        invariant: { failOnRevert: true }, forking: { rpcEndpoints: { main: { name: "ABSENT_URL" } } } },
    lax: { fuzz: {} } }"""


@pytest.fixture
def project(space):
    name = "project/checks/S.sol"
    space.write("checks/S.sol", SOURCE)
    space.write(name, SOURCE)
    output = json.loads(space.compiler_output([name], CURRENT))
    (space.folder / name).unlink()
    info = {"solcVersion": CURRENT, "userSourceNameMap": {}, "input": {"sources": {name: {"content": SOURCE}}}}
    space.write("artifacts/build-info/b.json", json.dumps(info))
    space.write("artifacts/build-info/b.output.json", json.dumps({"output": output}))
    for contract in output["contracts"][name]:
        artifact = {"buildInfoId": "b", "inputSourceName": name, "contractName": contract}
        space.write(f"artifacts/checks/S.sol/{contract}.json", json.dumps(artifact))
    space.write("hardhat.config.js", "export default { test: { solidity: {} } };")
    space.write("cache/compile-cache.json", "{}")
    (space.folder / space.write("node_modules/.bin/hardhat", "#!/bin/sh\n")).chmod(0o755)
    space.write("node_modules/hardhat/package.json", '{"version": "3.18.0", "type": "module", "main": "index.js"}')
    space.write(
        "node_modules/hardhat/index.js",
        f"""console.log("a plugin's chatter"); const root = process.cwd();
        const paths = {{ root, sources: {{ solidity: [root + "/contracts"] }},
            tests: {{ solidity: root + "/checks" }} }};
        export default {{ config: {{ paths, test: {{ solidity: {{ profiles: {PROFILES} }} }} }} }};""",
    )
    return space


@pytest.mark.parametrize(
    ("contract", "profile", "status"),
    [("Strict", None, 1), ("Strict", "lax", 0), ("Lax", None, 0), ("Chain", None, 0), ("Chain", "lax", 1)],
)
def test_the_settings_decide(project, contract, profile, status):
    run = project.fuzz(".", contract=contract, profile=profile, calls=500)
    assert run.status == status, run.stdout + run.stderr
    assert "warning" not in run.stderr


def test_an_unknown_profile_is_refused(project):
    project.fuzz(".", profile="ci").assert_refused("no profile called ci")


def test_settings_that_cannot_be_read_give_no_pass(project):
    project.fuzz(".", contract="Strict", trust="none", calls=500).assert_refused("test.solidity")
    project.write("hardhat.config.js", "export default {};")
    project.write("cache/compile-cache.json", "{}")
    assert project.fuzz(".", contract="Strict", trust="none", calls=500).status == 0
