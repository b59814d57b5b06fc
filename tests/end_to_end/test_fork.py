"""Forked state and losses across contracts, against a real anvil that holds the real Uniswap V2."""

import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from node import KEY, READ_METHODS, UNISWAP, Anvil, Exchange, Proxy, calls_in, refusal, use_own_chain_cache
from support import CURRENT, SLOWNESS, Workspace

SOURCE = Path(__file__).with_name("exchange.sol")
ETHER = 10**18


@pytest.fixture(scope="module")
def exchange(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("exchange"))
    shutil.copy(SOURCE, space.folder)
    compiled = json.loads(space.compiler_output([SOURCE.name], CURRENT))["contracts"][SOURCE.name]
    node = Anvil()
    yield Exchange(node, compiled)
    node.stop()


@pytest.fixture
def proxy(exchange, space, monkeypatch):
    """The way to the node, for a test with a cache of chains that is its own, and empty."""
    use_own_chain_cache(space.folder, monkeypatch)
    proxy = Proxy(exchange.node)
    yield proxy
    proxy.stop()


def armed(exchange, address):
    exchange.node.send(address, "arm(uint256)", 0xC0DE5AFE, value=5 * ETHER)
    return address


@pytest.fixture
def safe(exchange):
    return armed(exchange, exchange.deploy("Safe"))


def kinds_of(run):
    return {finding["kind"] for finding in run.findings}


def assert_key_is_kept(space, *runs):
    assert not any(KEY in run.stdout + run.stderr for run in runs)
    for folder in ("out", "cache"):
        for path in (space.folder / folder).rglob("*"):
            assert KEY not in path.name
            assert not path.is_file() or KEY.encode() not in path.read_bytes(), path


def forge_test(space, run, finding, *words):
    space.write("proof/foundry.toml", "")
    space.write("proof/test/Finding.t.sol", (run.out / finding["test"]).read_text())
    return subprocess.run(["forge", "test", *words], cwd=space.folder / "proof", capture_output=True, text=True).stdout


def test_a_token_that_drains_its_pool_is_found_and_replays_without_the_node(space, exchange, proxy):
    token, pool = exchange.list_token("TaxingToken")
    run = space.fuzz([token, pool], fork=proxy.url, calls=400_000)
    finding = run.only_finding()
    assert (finding["kind"], finding["severity"]) == ("token-leak", "high")
    assert finding["assumes"] == ["a loan of tokens to the attacker"]
    assert "of the value of Pool_" in finding["message"]
    assert run.report["fork"]["block"] == exchange.node.block
    assert run.report["fork"]["requests"] == len(proxy.calls)

    assert {call["method"] for call in proxy.calls} == READ_METHODS
    assert {call["params"][-1] for call in proxy.calls[2:]} == {hex(exchange.node.block)}
    assert len(proxy.requests) < len(proxy.calls)

    output = forge_test(space, run, finding, "--fork-url", exchange.node.url)
    assert "[FAIL: token-leak: The attacker gets" in output

    proxy.stop()
    replay = space.replay(run.saved(finding))
    assert replay.status == 1, replay.stderr
    assert_key_is_kept(space, run, replay)


@pytest.mark.parametrize("name", ["BurningToken", "DoublingToken"])
def test_the_pool_is_found_from_its_token(space, exchange, proxy, name):
    token, pool = exchange.list_token(name)
    run = space.fuzz(token, fork=proxy.url, calls=600_000)
    assert kinds_of(run) == {"token-leak"}
    assert name != "BurningToken" or run.only_finding()["contract"].lower() == f"token_{token[2:10]}"
    assert {pool, exchange.dollar} <= {contract["address"] for contract in run.report["fork"]["contracts"]}


def test_a_sound_token_has_no_finding(space, exchange, proxy):
    run = space.fuzz(list(exchange.list_token("SoundToken")), fork=proxy.url, calls=300_000)
    run.assert_clean()
    assert run.report["findings"] == []
    swaps = next(row for row in run.report["functions"] if row["function"] == "swap")
    assert swaps["calls"] > swaps["reverts"]


def test_a_loan_does_not_break_the_books_of_a_sound_token(space, exchange, proxy):
    space.fuzz(list(exchange.list_token("AuditingToken")), fork=proxy.url, calls=30_000).assert_clean()


def test_a_token_without_a_pool_is_said_to_have_none(space, exchange, proxy):
    assert "no pool was found" in space.fuzz(exchange.deploy("SoundToken"), fork=proxy.url).stderr


def test_what_lies_loose_in_a_pool_is_no_loss(space, exchange, proxy):
    token, pool = exchange.list_token("SoundToken")
    exchange.node.send(exchange.dollar, "transfer(address,uint256)", pool, 1000 * ETHER)
    space.fuzz([token, pool], fork=proxy.url, calls=60_000).assert_clean()


def test_a_price_that_the_attacker_can_move_is_a_loss_for_whoever_trusts_it(space, exchange, proxy):
    token, _ = exchange.list_token("SoundToken")
    desk = exchange.deploy("Desk", token, exchange.dollar)
    exchange.node.send(exchange.dollar, "transfer(address,uint256)", desk, 10**23)
    run = space.fuzz(desk, fork=proxy.url, calls=100_000)
    assert kinds_of(run) == {"token-leak"}


def test_a_pool_needs_no_fork(space):
    shutil.copy(SOURCE, space.folder)
    faulty = space.fuzz(SOURCE.name, contract="FaultyMarket", kinds="token-leak", calls=300_000)
    assert kinds_of(faulty) == {"token-leak"}
    space.fuzz(SOURCE.name, contract="SoundMarket", kinds="token-leak", calls=50_000, out="sound").assert_clean()


@pytest.mark.parametrize("kind", ["erc1967", "beacon", "clone"])
def test_a_proxy_is_followed(space, exchange, proxy, kind):
    code = exchange.deploy("Safe")
    if kind == "clone":
        address = exchange.node.deploy(
            f"3d602d80600a3d3981f3363d3d373d3d3d363d73{code[2:]}5af43d82803e903d91602b57fd5bf3"
        )
    else:
        address = exchange.deploy("Proxy", *((code, 0) if kind == "erc1967" else (exchange.deploy("Beacon", code), 1)))
    run = space.fuzz(armed(exchange, address), fork=proxy.url)
    assert "ether-leak" in kinds_of(run)
    assert "and a proxy for Contract_" in run.stderr


def test_artifacts_give_names_and_lines_even_with_other_metadata(space, exchange, proxy, safe):
    space.write("Mine.sol", "// The same code, under another hash.\n" + SOURCE.read_text())
    run = space.fuzz([safe, "Mine.sol"], fork=proxy.url)
    finding = next(finding for finding in run.findings if finding["kind"] == "ether-leak")
    assert (finding["contract"], finding["function"]) == ("Safe", "open")
    assert finding["line"] == space.line_of("Mine.sol", "// the leak")
    assert space.replay(run.saved(finding)).status == 1


def test_a_folder_of_artifacts_will_do(space, exchange, proxy):
    _, pool = exchange.list_token("SoundToken")
    run = space.fuzz([pool, UNISWAP], fork=proxy.url)
    run.assert_clean()
    assert run.report["coverage"][0]["contract"] == "UniswapV2Pair"


def test_contracts_that_are_called_or_created_become_targets(space, exchange, proxy, safe):
    run = space.fuzz(exchange.deploy("Office", safe), fork=proxy.url, calls=50_000)
    assert kinds_of(run) == {"ether-leak", "assertion"}
    proxy.stop()
    assert all(space.replay(run.saved(finding)).status == 1 for finding in run.findings)


def test_a_second_run_needs_no_node(space, proxy, safe):
    space.fuzz(safe, fork=proxy.url)
    proxy.stop()
    again = space.fuzz(safe, fork=proxy.url, out="again")
    assert "ether-leak" in kinds_of(again)
    assert "gave no answer" in again.stderr


def test_a_replay_without_its_state_asks_for_a_node(space, exchange, proxy, safe):
    run = space.fuzz(safe, fork=proxy.url, kinds="ether-leak")
    saved = run.saved(run.only_finding())
    shutil.rmtree(space.folder / "cache/assay/chains")
    space.replay(saved).assert_refused("is not in the cache", "--fork URL")
    assert space.replay(saved, "--fork", proxy.url).status == 1
    exchange.node.send(safe, "open(uint256,address)", 0xC0DE5AFE, exchange.node.account)
    assert space.replay(saved, "--fork", proxy.url, "--block", exchange.node.block).status == 0


def test_a_damaged_cache_is_fetched_again(space, proxy, safe):
    space.fuzz(safe, fork=proxy.url)
    (state,) = space.folder.glob("cache/assay/chains/*/state.jsonl")
    state.write_text("\n".join(line[:-5] for line in state.read_text().splitlines()))
    assert "ether-leak" in kinds_of(space.fuzz(safe, fork=proxy.url, out="again"))


def test_each_fault_of_a_node_is_named(space, exchange, proxy, safe):
    def has_no_state(body):
        return None if "eth_chainId" in str(body) else refusal(body, "missing trie node")

    runs = []
    for fault, causes in [
        (lambda _: (401, {}, {"error": f"unknown key {KEY}"}), ["HTTP status 401", "unknown key"]),
        (lambda body: refusal(body, "out of credit"), ["out of credit"]),
        (has_no_state, ["archive node", "missing trie node"]),
        (
            lambda body: (200, {}, [{"id": call["id"], "result": 5} for call in calls_in(body)]),
            ["other than the block"],
        ),
    ]:
        proxy.fault = fault
        runs.append(space.fuzz(safe, fork=proxy.url))
        runs[-1].assert_refused(*causes)
    proxy.fault = lambda body: refusal(body, "unknown key ab+cd/ef==")
    space.fuzz(safe, fork=f"{proxy.url}?key=ab%2Bcd%2Fef%3D%3D").assert_refused("unknown key **********")
    proxy.fault = lambda _: None
    space.fuzz(safe, fork=proxy.url, block=10**9).assert_refused("has no block 1000000000")
    space.fuzz(safe, fork=proxy.url, block=1).assert_refused("there is no contract at", "in block 1")
    proxy.stop()
    runs.append(space.fuzz(safe, fork=proxy.url))
    runs[-1].assert_refused("gave no answer")
    assert_key_is_kept(space, *runs)


def test_bad_operands_are_named(space):
    address = "0x5FbDB2315678afecb367f032d93F642f64180aa3"
    space.fuzz(address).assert_refused("needs --fork URL")
    space.fuzz(address, fork="http://127.0.0.1:1", cluster="redis://127.0.0.1:1/a").assert_refused("needs --block")
    space.fuzz(address[:-1], fork="http://127.0.0.1:1").assert_refused("40 hexadecimal digits")
    space.fuzz(address.replace("F", "f", 1), fork="http://127.0.0.1:1").assert_refused("checksum")
    run = space.fuzz(address, fork=f"wss://127.0.0.1/{KEY}")
    run.assert_refused("http:// or https://")
    assert KEY not in run.stderr


def test_a_failed_fetch_is_not_read_as_zero(space, exchange, proxy):
    space.source(f"""
        interface Token {{ function balanceOf(address) external view returns (uint256); }}
        contract Watcher {{
            uint256 count;
            address constant holder = address(bytes20(hex"{exchange.node.account[2:]}"));
            function tick() external {{ count++; }}
            function look() external {{
                try Token(address(bytes20(hex"{exchange.dollar[2:]}"))).balanceOf(holder) returns (uint256 balance) {{
                    assert(balance > 0);
                }} catch {{
                    assert(gasleft() < 200000);
                }}
                count++;
            }}
        }}""")

    def fails_on_mappings(body):
        keys = [call["params"][1] for call in calls_in(body) if call["method"] == "eth_getStorageAt"]
        return refusal(body, "the disk is on fire") if any(int(key, 16) > 2**64 for key in keys) else None

    proxy.fault = fails_on_mappings
    run = space.fuzz("Test.sol", fork=proxy.url, kinds="assertion", calls=None, time=1.5 * SLOWNESS)
    assert run.findings == []
    assert run.status == 2
    assert "for most of the run" in run.stderr
    assert "the disk is on fire" in run.stderr
    look = next(row for row in run.report["functions"] if row["function"] == "look")
    assert look["calls"] == look["reverts"] > 0


def test_a_node_that_limits_its_rate_or_takes_no_batches_is_waited_for(space, proxy, safe):
    def is_fussy(body):
        if len(proxy.requests) in (1, 8):
            return 429, {"Retry-After": "0"}, {}
        if len(proxy.requests) == 15:
            return 502, {}, {}
        if len(proxy.requests) == 18:
            return refusal(body, "header not found")
        if len(proxy.requests) == 12:
            return refusal(body, "slow down", -32005)
        return (200, {}, {"error": {"code": -32600, "message": "no batches"}}) if isinstance(body, list) else None

    proxy.fault = is_fussy
    run = space.fuzz(safe, fork=proxy.url)
    assert "ether-leak" in kinds_of(run)
    assert "warning" not in run.stderr


def test_random_keys_do_not_fetch_past_the_cap(space, proxy, safe):
    run = space.fuzz(safe, fork=proxy.url, fork_requests=150, calls=200_000)
    assert "ether-leak" in kinds_of(run)
    assert len(proxy.calls) <= 150
    assert run.report["fork"]["dropped_calls"] > 0


def test_a_worker_that_waits_holds_up_no_other_nor_the_end_of_the_run(space, proxy, safe):
    """The first key that is asked for once the search has begun never comes."""
    space.fuzz(safe, fork=proxy.url, calls=100, out="warm")
    released, stuck = threading.Event(), []

    def hangs_once(body):
        if (space.folder / "out").exists() and "eth_getStorageAt" in str(body) and not stuck:
            stuck.append(len(proxy.requests))
            released.wait()

    proxy.fault = hangs_once
    run = space.fuzz(safe, fork=proxy.url, calls=None, time=SLOWNESS, jobs=2)
    released.set()
    assert stuck
    assert len(proxy.requests) > stuck[0]
    assert "ether-leak" in kinds_of(run)
    assert "gave no answer" not in run.stderr


SUITE = """
    interface Vm {{
        function createSelectFork(string calldata) external returns (uint256);
        function createFork(string calldata, uint256) external returns (uint256);
        function selectFork(uint256) external;
        function rollFork(uint256) external;
        function activeFork() external view returns (uint256);
        function envString(string calldata) external view returns (string memory);
    }}
    interface Safe {{ function open(uint256, address) external; }}
    address constant SAFE = address(bytes20(hex"{safe}"));
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

    contract Burglar {{
        function attempt(uint256 code) external {{ Safe(SAFE).open(code, address(0xbad)); }}
        function echidna_full() external view returns (bool) {{ return SAFE.balance == 5 ether; }}
        function property_full() external view returns (bool) {{ return SAFE.balance == 5 ether; }}
    }}
    abstract contract Base {{
        function fork() internal virtual;
        function setUp() external {{ fork(); new Burglar(); }}
        function invariant_full() external view {{ require(SAFE.balance == 5 ether && block.number == {block}); }}
    }}
    contract Given is Base {{ function fork() internal override {{}} }}
    contract Aliased is Base {{ function fork() internal override {{ vm.createSelectFork("local"); }} }}
    contract Rolled is Base {{
        function fork() internal override {{
            uint256 id = vm.createFork(vm.envString("NODE_URL"), 1);
            vm.selectFork(id);
            vm.rollFork({block});
            require(vm.activeFork() == id);
        }}
    }}"""


def test_an_audit_starts_from_a_set_up_on_a_fork(space, exchange, proxy, safe):
    body = f"""
        interface Vm {{ function createSelectFork(string calldata) external returns (uint256); }}
        interface ISafe {{ function open(uint256, address) external; }}
        contract Door {{
            function knock(uint256 code) external {{ ISafe(address(bytes20(hex"{safe[2:]}"))).open(code, msg.sender); }}
        }}
        contract DoorTest {{
            function setUp() external {{
                Vm(address(uint160(uint256(keccak256("hevm cheat code"))))).createSelectFork("local");
                new Door();
            }}
        }}"""
    space.source(body, name="src/Door.sol")
    space.write("foundry.toml", f'[rpc_endpoints]\nlocal = "{proxy.url}"\n')
    run = space.fuzz(".", setup="DoorTest", kinds="ether-leak")
    assert space.replay(run.saved(run.only_finding())).status == 1


def assert_robbed(run):
    finding = run.only_finding()
    assert [step for step in finding["steps"] if "attempt" in step]
    return finding


def test_a_foundry_suite_forks_as_under_forge(space, exchange, proxy, safe):
    space.source(SUITE.format(safe=safe[2:], block=exchange.node.block), name="test/Safe.t.sol")
    space.write("foundry.toml", '[rpc_endpoints]\nlocal = "${NODE_URL}"\n[profile.forked]\neth_rpc_url = "local"\n')
    space.write(".env", f'# where to fork\r\nexport NODE_URL="{proxy.url}"\r\n')
    runs = [space.fuzz(".", contract=name, out=f"out/{name}") for name in ("Aliased", "Rolled")]
    runs.append(space.fuzz(".", contract="Given", fork=proxy.url, out="out/flag"))
    runs.append(space.fuzz(".", contract="Given", profile="forked", out="out/profile"))
    findings = [run.saved(assert_robbed(run)) for run in runs]

    for run, flags in zip(runs[:3], ([], [], ["--fork-url", proxy.url]), strict=True):
        finding = run.only_finding()
        proof = space.write("test/Finding.t.sol", (run.out / finding["test"]).read_text())
        command = ["forge", "test", "--match-path", proof, *flags]
        output = subprocess.run(command, cwd=space.folder, capture_output=True, text=True).stdout
        assert f"[FAIL: {finding['kind']}: {finding['message']}]" in output
        (space.folder / proof).unlink()

    exchange.node.ask("evm_mine")
    proxy.stop()
    assert [space.replay(path).status for path in findings] == [1] * len(findings)
    assert_key_is_kept(space, *runs)


@pytest.mark.parametrize("tool", ["echidna", "medusa"])
def test_the_other_tools_own_settings_fork(space, exchange, proxy, safe, tool):
    block = exchange.node.block
    space.source(SUITE.format(safe=safe[2:], block=block))
    exchange.node.send(safe, "open(uint256,address)", 0xC0DE5AFE, exchange.node.account)
    node = {"rpcUrl": proxy.url, "rpcBlock": block}
    medusa = {
        "fuzzing": {"targetContracts": ["Burglar"], "chainConfig": {"forkConfig": {"forkModeEnabled": True, **node}}}
    }
    config = space.write(
        *{"echidna": ("echidna.yaml", json.dumps(node)), "medusa": ("medusa.json", json.dumps(medusa))}[tool]
    )
    run = space.fuzz("Test.sol", contract="Burglar", config=config)
    assert_robbed(run)
    assert_key_is_kept(space, run)
