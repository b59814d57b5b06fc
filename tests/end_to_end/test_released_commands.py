"""The command lines in a release's docs still work. Each is in its commands.txt, with capitals for what varies."""

import json
import shlex

import pytest
from node import Anvil, use_own_chain_cache
from scripted_model import NAME
from support import CURRENT
from test_cluster import Redis
from test_stored import RELEASED

VAULT = """
contract Vault {
    uint256 public count;
    function deposit() external payable { count++; }
    function withdraw() external { assert(count == 0); }
}
contract VaultTest {
    Vault vault;
    function setUp() public { vault = new Vault(); }
    function invariant_isEmpty() public view { require(vault.count() == 0); }
}
"""


@pytest.fixture
def places(space, server, tmp_path_factory, monkeypatch):
    use_own_chain_cache(tmp_path_factory.mktemp("cache"), monkeypatch)
    source = space.source(VAULT, name="Vault.sol")
    output = space.compiler_output([source], CURRENT)
    built = json.loads(output)["contracts"][source]["Vault"]
    space.write_bytecode("Token", built)
    space.write("out/Vault.json", output)
    server.answer = lambda request: {}
    node, redis = Anvil(), Redis(tmp_path_factory.mktemp("redis"))
    redis.start()
    first, second = (node.deploy(built["evm"]["bytecode"]["object"]) for _ in range(2))
    yield {
        "ADDRESS": first,
        "OTHER_ADDRESS": second,
        "BLOCK": "2",
        "RPC_URL": node.url,
        "REDIS_URL": redis.url,
        "MODEL_URL": server.url,
        "MODEL_NAME": NAME,
    }
    node.stop()
    redis.kill()


@pytest.mark.parametrize("release", RELEASED, ids=lambda path: path.name)
def test_each_command_line_does_its_job(space, places, release):
    for line in (release / "commands.txt").read_text().splitlines():
        saved = {"FILE": min(space.folder.glob(".assay/findings/*.json"), default=None)}
        words = [(places | saved).get(word, word) for word in shlex.split(line)]
        run = space.run(*words, *["--calls=500"] * (words[0] == "fuzz"))
        assert run.status < 2 and (run.stdout or run.stderr), f"{line}: {run.stderr}"
