"""Values from the environment that may be secrets. Every one here is made up."""

import hashlib
import json
import re
import shutil
import subprocess

import pytest
from scripted_model import NAME, call, seeds
from support import Workspace

needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

KEY, SECOND, SALT = (int(hashlib.sha256(seed).hexdigest(), 16) for seed in (b"one", b"two", b"three"))
PASSWORD = 'c0rrect"h&rse'
WORDS = "plum otter violin canyon ribbon lantern meadow pepper saddle tunnel walnut yarn"
URL = "https://node.example/v2/Zq81madeUpKey_77xTb"
VARIABLES = {
    "PRIVATE_KEY": f"0x{KEY:064X}",
    "SIGNERS": f"7,{SECOND}",
    "SALT": f"{SALT:064x}",
    "PASSWORD": PASSWORD,
    "PHRASE": WORDS,
    "NODE": URL,
    "TINY_KEY": "0xA11CE7",
    "CAP": "500",
    "SUPPLY": "1000000000000000000000000",
    "STRICT": "true",
    "NETWORK": "mainnet",
    "OWNER": "0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf",
}

PRELUDE = """
    interface Vm {
        function envUint(string calldata) external view returns (uint);
        function envUint(string calldata, string calldata) external view returns (uint[] memory);
        function envBytes32(string calldata) external view returns (bytes32);
        function envString(string calldata) external view returns (string memory);
        function toString(uint) external pure returns (string memory);
        function toString(bytes32) external pure returns (string memory);
        function addr(uint) external pure returns (address);
        function label(address, string calldata) external;
    }
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    function log(bytes memory data) view { (bool done,) = address(0x636F6e736F6c652e6c6f67).staticcall(data); done; }
"""

SUITES = """
    contract Doors {
        uint key = vm.envUint("PRIVATE_KEY");
        uint second = vm.envUint("SIGNERS", ",")[1];
        uint tiny = vm.envUint("TINY_KEY");
        bytes32 salt = vm.envBytes32("SALT");
        bytes32 password = bytes32(bytes(vm.envString("PASSWORD")));
        mapping(uint => uint) public opened;
        mapping(uint => uint) seen;
        event Tried(uint indexed k, bytes packed);
        error Wrong(uint expected);

        function open(uint door, uint k) private {
            (opened[door], seen[k]) = (1, k);
            emit Tried(k, abi.encodePacked(true, k));
        }
        function whole(uint k) external { if (k != key) revert Wrong(key); open(0, k); }
        function near(uint k) external { require(k == key + 1, vm.toString(key)); open(1, k); }
        function half(uint128 k) external { if (k != uint128(key)) revert Wrong(uint128(key)); open(2, k); }
        function listed(uint[2] calldata k) external { if (k[1] == second) open(3, k[1]); }
        function salted(bytes32 k) external { if (k == salt) open(4, uint(k)); }
        function inside(bytes calldata b) external { if (b.length > 32 && uint(bytes32(b)) == key) open(5, key); }
        function login(bytes32 word) external { if (word == password) open(6, uint(word)); }
        function small(uint k) external { if (k == tiny) open(7, k); }
        function wide(address k) external { if (k == address(uint160(key))) open(8, uint160(k)); }
    }
    contract Opens {
        Doors doors;
        function setUp() public { doors = new Doors(); }
""" + "".join(
    f'function invariant_{door}() public view {{ require(doors.opened({door}) == 0, "door {door}"); }}\n'
    for door in range(9)
)
SUITES += """}
    contract Shows {
        string text;
        bytes raw;
        function setUp() public {
            uint key = vm.envUint("PRIVATE_KEY");
            vm.label(vm.addr(key), vm.toString(bytes32(key)));
            (bool done,) = vm.addr(key).call{value: 1}(abi.encodePacked(uint8(1), key, vm.toString(key)));
            log(abi.encodeWithSignature("log(string,uint256,uint256,uint256)", "%x %e %18e", key, key - 9, key));
            log(abi.encodeWithSignature("log(string)", abi.encodePacked(key)));
            string[9] memory names =
                ["PHRASE", "PASSWORD", "NODE", "SIGNERS", "CAP", "SUPPLY", "STRICT", "NETWORK", "OWNER"];
            for (uint i; i < names.length; i++) {
                this.take(vm.envString(names[i]), bytes(vm.envString(names[i])));
                log(abi.encodeWithSignature("log(string,string)", names[i], text));
            }
            require(!done, string.concat("cannot use ", vm.envString("NODE")));
        }
        function take(string calldata a, bytes calldata b) external { (text, raw) = (a, b); }
        function invariant_never() public {}
    }
"""


def runs_of(text, length):
    return {text[i : i + length] for i in range(len(text) - length + 1)}


def traces_in(text):
    """The pieces of secrets that the text holds, in any spelling."""
    text = text.lower()
    text += " ".join(f"{int(digits):x}" for digits in re.findall(r"\d{15,78}", text))
    spellings = [spelling for number in (KEY, SECOND, SALT) for spelling in (f"{number:x}", str(number))]
    spellings += [PASSWORD, WORDS, URL.rsplit("/", 1)[1]]
    pieces = {run.lower() for spelling in spellings for run in runs_of(spelling, 9)}
    pieces |= {run for spelling in spellings for run in runs_of(spelling.encode().hex(), 20)}
    return {piece for piece in pieces | {"a11ce7", str(0xA11CE7), "c0rrect"} if piece in text}


def assert_kept_secret(*runs, folders=()):
    for run in runs:
        assert not traces_in(run.stdout + run.stderr), run.stdout + run.stderr
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        assert not traces_in(path.read_text(errors="replace")), path


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("secrets"))
    space.write("foundry.toml", "[profile.default]\n")
    space.write(".env", "".join(f"{name}='{value}'\n" for name, value in VARIABLES.items()))
    space.write("test/Suites.t.sol", "pragma solidity ^0.8.0;" + PRELUDE + SUITES)
    return space


@pytest.fixture(scope="module")
def opened(project):
    return project.fuzz(".", contract="Opens", calls=200_000, out="runs")


def finding_of(run, door):
    (finding,) = (finding for finding in run.findings if finding["function"] == f"invariant_{door}")
    return finding


@needs_forge
def test_findings_that_need_secrets_are_found_and_replay_without_showing_them(project, opened):
    assert len(opened.findings) == 9
    assert "whole($PRIVATE_KEY)" in finding_of(opened, 0)["steps"][-1]
    assert "near($PRIVATE_KEY + 1)" in finding_of(opened, 1)["steps"][-1]
    replays = [project.replay(opened.saved(finding)) for finding in opened.findings]
    assert [replay.status for replay in replays] == [1] * 9
    again = project.fuzz(".", contract="Opens", calls=1, out="runs")
    assert len(again.findings) == 9
    assert "do not fit" not in again.stderr
    assert_kept_secret(opened, again, *replays, folders=[opened.out])


@needs_forge
def test_a_written_test_reads_the_secret_itself(project, opened, tmp_path):
    shutil.copytree(project.folder, tmp_path, dirs_exist_ok=True)
    shutil.copytree(opened.out / "tests", tmp_path / "test", dirs_exist_ok=True)
    done = subprocess.run(["forge", "test", "--json", "--mt", "^test_"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    reasons = [
        result["reason"] for suite in json.loads(done.stdout).values() for result in suite["test_results"].values()
    ]
    assert sorted(re.findall(r"door (\d)", " ".join(map(str, reasons)))) == list("012345678")


@needs_forge
def test_a_finding_follows_a_new_key(project, opened, monkeypatch):
    monkeypatch.setenv("PRIVATE_KEY", str(SECOND + 5))
    assert project.replay(opened.saved(finding_of(opened, 1))).status == 1


@needs_forge
def test_a_trace_masks_secrets_and_shows_harmless_values(project):
    run = project.fuzz(".", contract="Shows", out="shown")
    run.assert_refused("cannot use $NODE", "vm.addr($PRIVATE_KEY)", "PHRASE $PHRASE")
    run.assert_refused(*(f"{name} {VARIABLES[name]}" for name in ("CAP", "SUPPLY", "STRICT", "NETWORK", "OWNER")))
    assert_kept_secret(run, folders=[run.out])


LATE = """
    contract Late {
        function open(uint k) public view { assert(k != vm.envUint("PRIVATE_KEY")); }
        uint n;
        function refuse() public { require(n++ > 0, vm.envString("PHRASE")); }
    }
"""


@pytest.fixture
def late(space, monkeypatch):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    return space.source(PRELUDE + LATE)


def test_a_finding_without_its_variable_is_not_called_fixed(space, late, monkeypatch):
    run = space.fuzz(late, mode="assertion", contract="Late")
    monkeypatch.delenv("PRIVATE_KEY")
    space.replay(run.saved(run.only_finding())).assert_refused("needs the environment variable PRIVATE_KEY")


NESTED = """
    contract Inner { uint key; function open(uint x) public { key = vm.envUint("VAULT_KEY"); assert(x != 5); } }
    contract Middle { Inner inner = new Inner(); }
    contract Outer { Middle middle; function make() public { middle = new Middle{salt: 0}(); } }
"""


@pytest.mark.parametrize("contract", ["Outer", "Middle"])
def test_a_written_test_may_create_a_contract_whose_address_is_a_secret(space, monkeypatch, contract):
    source = space.source(PRELUDE + NESTED)
    monkeypatch.setenv("VAULT_KEY", "1")
    plain = space.fuzz(source, contract="Outer", calls=3000, out="plain")
    creations = json.loads(plain.saved(plain.only_finding()).read_text())["creations"]
    (address,) = (creation["address"] for creation in creations if creation["contract"] == contract)
    monkeypatch.setenv("VAULT_KEY", address)
    run = space.fuzz(source, contract="Outer", calls=3000)
    assert run.status == 1
    (test,) = (path.read_text() for path in (run.out / "tests").iterdir())
    assert "middle = vm.computeCreate2Address(" in test
    assert "inner = vm.computeCreateAddress(middle, 1);" in test
    assert address[2:] not in test.lower()


def test_a_model_is_not_sent_secrets(space, late, server):
    calls = [call("refuse", sender="alice")]
    server.answer = lambda request: seeds(calls) | {"calls": calls}
    flags = {"llm": server.url, "model": NAME, "llm_cache": "out/answers", "llm_log": "log", "time": 3}
    run = space.fuzz(late, mode="assertion", contract="Late", calls=None, **flags)
    prompts = " ".join(request.prompt for request in server.requests)
    assert "$PHRASE" in prompts
    assert not traces_in(prompts + (space.folder / "log").read_text())
    assert_kept_secret(run, folders=[run.out])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_search_stores_nothing_that_gives_the_key_back(space, monkeypatch, seed):
    """Almost any new large number reaches new code here, so the corpus keeps what the search makes of the key."""
    monkeypatch.setenv("PRIVATE_KEY", str(KEY))
    branches = "".join(f"if (digest == {i}) n += {i};" for i in range(100))
    source = f"""contract Sieve {{ uint key = vm.envUint("PRIVATE_KEY"); uint n;
        function sift(uint k) public {{ if (k == key) n++; require(k > 1 << 190 && k << 200 != 0 && ~k > 1 << 190);
            uint digest = uint(keccak256(abi.encode(k))) % 100; {branches} }}
        function optimize_key() public view returns (int) {{ return int(key); }} }}"""
    config = space.write("echidna.yaml", "testMode: optimization\nprefix: optimize_")
    run = space.fuzz(space.source(PRELUDE + source), config=config, contract="Sieve", calls=100_000, seed=seed)
    stored = (run.out / "corpus/Sieve.jsonl").read_text()
    assert '"variable":"PRIVATE_KEY"' in stored
    derived = {-KEY, *(KEY * factor for factor in range(2, 101)), *(KEY // divisor for divisor in range(2, 101))}
    assert not [number for number in derived if f"{number % 2**256:064x}"[8:40] in stored]
    words = {int(word, 16) for word in re.findall(r'"data":"0x.{8}(.{64})"', stored)}
    assert len(words) > 50
    assert not [word for word in words if (word - KEY) % 2**256 in words]
    assert_kept_secret(run, folders=[run.out])


@needs_forge
def test_forges_configuration_is_neither_repeated_nor_cached(space, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(space.folder / "cache"))
    space.write("foundry.toml", '[profile.default]\n[rpc_endpoints]\nmain = "${NODE}"\n')
    space.write("src/A.sol", "pragma solidity ^0.8.0; contract A { uint n; function f() public { n++; } }")
    space.write(".env", f"NODE={URL}\nETHERSCAN_API_KEY={SALT:x}\nFOUNDRY_ETH_RPC_JWT={KEY:x}\n")
    run = space.fuzz(".", calls=100)
    run.assert_clean()
    space.write(".env", f"FOUNDRY_VIA_IR={URL}\n")
    refused = space.fuzz(".")
    refused.assert_refused("forge cannot read the configuration", "$FOUNDRY_VIA_IR")
    assert_kept_secret(run, refused, folders=[space.folder / "cache", run.out])


def test_an_error_about_the_model_masks_its_url(space, late, server):
    key = URL.rsplit("/", 1)[1]
    run = space.fuzz(late, llm=server.url.replace("/v1", f"/{key}/v1"), model=NAME)
    run.assert_refused("--llm", server.url.removesuffix("/v1"))
    assert_kept_secret(run)
