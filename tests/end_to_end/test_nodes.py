"""Nodes as providers and rollups run them, played by a proxy before anvil, and accounts that pass calls on."""

import json
import shutil
from pathlib import Path

import pytest
from node import Anvil, Proxy, calls_in, post, refusal, use_own_chain_cache
from support import CURRENT, SLOWNESS, Workspace
from test_written_tests import adopt, assert_fail_by_their_harm

SOURCE = Path(__file__).with_name("routes.sol")
ETHER = 10**18


class Chain(Anvil):
    def __init__(self, compiled):
        super().__init__()
        self.compiled = compiled

    def make(self, name, *arguments):
        return self.deploy(self.compiled[name]["evm"]["bytecode"]["object"], *arguments)

    def armed(self, address):
        self.send(address, "arm(uint256)", 0xC0DE5AFE, value=5 * ETHER)
        return address

    def place(self, address, code):
        address = f"0x{address:040x}"
        self.ask("anvil_setCode", address, code)
        self.ask("evm_mine")
        return address


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("routes"))
    shutil.copy(SOURCE, space.folder)
    node = Chain(json.loads(space.compiler_output([SOURCE.name], CURRENT))["contracts"][SOURCE.name])
    for precompile in (0x64, 0x6C):
        node.place(precompile, "0xfe")
    yield node
    node.stop()


@pytest.fixture
def proxy(chain, space, monkeypatch):
    use_own_chain_cache(space.folder, monkeypatch)
    proxy = Proxy(chain)
    yield proxy
    proxy.stop()


@pytest.fixture(scope="module")
def till(chain):
    return chain.armed(chain.make("Till"))


def assert_robbed(run):
    assert run.only_finding()["kind"] == "ether-leak"
    assert "warning" not in run.stderr


def rob(space, proxy, target):
    return space.fuzz(target, fork=proxy.url, kinds="ether-leak", calls=5000)


def error(code, message, id=None, **more):
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message, **more}}


def each(body, *fault, **more):
    return [error(*fault, id=call["id"], **more) for call in body]


# How each refuses a batch that is too large, given the batch and the node's own answers. None hangs up.
BATCH_REFUSALS = {
    "geth, publicnode": lambda body, _: (200, [error(-32600, "batch too large", body[0]["id"])]),
    "geth's limit on a reply": lambda body, real: (200, real[:1] + each(body[1:], -32003, "response too large")),
    "erigon": lambda *_: (200, error(-32000, "batch limit 3 exceeded (can increase by --rpc.batch.limit)")),
    "older erigon": lambda *_: (None, None),
    "reth": lambda *_: (200, error(-32010, "The batch request was too large", data="Exceeded max limit of 3")),
    "nethermind": lambda *_: (503, error(-32005, "Batch size limit exceeded")),
    "base, optimism": lambda *_: (200, error(-32014, "maximum 3 calls in 1 batch")),
    "cloudflare": lambda *_: (200, error(-32014, "too many RPC calls in batch request")),
    "drpc": lambda body, _: (500, each(body, 31, "Batch of more than 3 requests are not allowed on free tier")),
    "bnb": lambda body, _: (200, each(body, -32005, "method eth_getStorageAt in batch triggered rate limit")),
    "quicknode": lambda *_: (429, error(-32007, "3/second request limit reached - reduce calls per second")),
    "status 400": lambda *_: (400, error(-32600, "batch is too large")),
    "status 413": lambda *_: (413, b"<html>Request Entity Too Large</html>"),
    "status 500": lambda *_: (500, b""),
    "an error for each": lambda body, _: (200, each(body, -32600, "batch too large")),
    "too few answers": lambda _, real: (200, real[:3]),
    "only the last answers": lambda _, real: (200, real[-3:]),
    "a cut body": lambda _, real: (200, json.dumps(real).encode()[:100]),
}


@pytest.mark.parametrize("name", BATCH_REFUSALS)
def test_a_batch_shrinks_to_what_the_node_takes(space, chain, proxy, till, name):
    refused = []

    def limits(body):
        if len(calls_in(body)) > 3:
            refused.append(body)
            status, answer = BATCH_REFUSALS[name](body, post(chain.url, body))
            return status, {}, answer

    proxy.fault = limits
    assert_robbed(rob(space, proxy, till))
    assert 0 < len(refused) <= 3
    assert isinstance(proxy.requests[-1], list) or isinstance(proxy.requests[-2], list)


@pytest.mark.parametrize("status", [200, 400, 405, 500])
def test_a_node_may_take_no_batch_at_all(space, proxy, till, status):
    proxy.fault = lambda body: (status, {}, error(-32600, "no batches")) if isinstance(body, list) else None
    assert_robbed(rob(space, proxy, till))


def test_answers_may_come_in_any_order(space, chain, proxy, till):
    proxy.fault = lambda body: (200, {}, post(chain.url, body)[::-1]) if isinstance(body, list) else None
    assert_robbed(rob(space, proxy, till))


def test_batches_grow_again_after_a_passing_fault(space, proxy):
    proxy.fault = lambda _: (502, {}, b"") if len(proxy.requests) == 1 else None
    run_test(space, proxy, "for (uint160 i = 1000; i < 1040; i++) require(address(i).balance == 0);")
    assert isinstance(proxy.requests[2], dict)
    assert len(proxy.requests[-1]) == 3


# Each is given more often than any other fault would be tried.
RATE_LIMITS = {
    "alchemy": (200, error(429, "Your app has exceeded its compute units per second capacity.")),
    "infura": (200, [{"code": -32005, "message": "Too Many Requests", "data": {"see": "the dashboard"}}]),
    "quicknode": (200, error(-32007, "15/second request limit reached - reduce calls per second")),
    "quicknode's credits": (200, error(-32012, "credits limited to 6000/sec")),
    "ankr, polygon": (200, error(-32090, "Too many requests, reason: call rate limit exhausted, retry in 10s")),
    "base, optimism": (200, error(-32016, "over rate limit")),
    "cloudflare": (403, b"error code: 1015 You are being rate limited"),
    "status 429": (429, b""),
}


@pytest.mark.parametrize("name", RATE_LIMITS)
def test_a_rate_limit_is_waited_out(space, proxy, till, name):
    status, answer = RATE_LIMITS[name]
    proxy.fault = lambda _: (status, {}, answer) if len(proxy.requests) <= 4 else None
    assert_robbed(rob(space, proxy, till))


@pytest.mark.parametrize(
    "answer",
    [
        (429, {"Retry-After": "50"}, b""),
        (200, {}, error(-32005, "request rate limited", data={"rate": {"backoff_seconds": 50}})),
    ],
)
def test_a_node_is_left_alone_for_as_long_as_it_asks(space, proxy, till, answer):
    space.fuzz(till, fork=proxy.url, calls=100, out="warm")
    space.source("contract Curious { function look(address a) external { require(a.balance < 7); n++; } uint n; }")
    refused = []

    def refuses_once_searching(body):
        if (space.folder / "out").exists():
            refused.append(body)
            return answer

    proxy.fault = refuses_once_searching
    space.fuzz("Test.sol", fork=proxy.url, calls=None, time=1.5 * SLOWNESS)
    assert len(refused) == 1


def test_a_used_up_plan_is_not_waited_for(space, proxy, till):
    proxy.fault = lambda _: (429, {}, error(429, "Monthly capacity limit exceeded."))
    rob(space, proxy, till).assert_refused("Monthly capacity limit")
    assert len(proxy.requests) == 2


PRUNED = {
    "geth": "missing trie node 8e3f (path ) state 0x8e3f is not available",
    "geth by path": "historical state 8e3f is not available",
    "reth": "state at block #5 is pruned",
    "nethermind": "No state available for block 0x8e3f",
}


@pytest.mark.parametrize("name", PRUNED)
@pytest.mark.parametrize("served", [1, 2], ids=["from the start", "later"])
def test_pruned_state_is_named(space, proxy, till, name, served):
    proxy.fault = lambda body: refusal(body, PRUNED[name]) if len(proxy.requests) > served else None
    rob(space, proxy, till).assert_refused("archive node", PRUNED[name])


def test_a_null_is_not_read_as_zero(space, proxy, till):
    def has_nothing(body):
        if "eth_getStorageAt" in str(body):
            return 200, {}, [{"id": call["id"], "result": None} for call in calls_in(body)]

    proxy.fault = has_nothing
    rob(space, proxy, till).assert_refused("not hexadecimal")


def change_headers(chain, proxy, fields):
    """A field that is ... is left out."""

    def change(body):
        answers = post(chain.url, body)
        for answer in calls_in(answers):
            if isinstance(answer.get("result"), dict):
                answer["result"] = {key: value for key, value in (answer["result"] | fields).items() if value != ...}
        return 200, {}, answers

    proxy.fault = change


def run_test(space, proxy, body, status=0):
    space.write("foundry.toml", "")
    space.source(
        f"""
        interface Vm {{
            function roll(uint256) external;
            function etch(address, bytes calldata) external;
            function mockCall(address, bytes calldata, bytes calldata) external;
        }}
        interface ArbSys {{
            error InvalidBlockNumber(uint256 requested, uint256 current);
            function arbBlockNumber() external view returns (uint256);
            function arbBlockHash(uint256) external view returns (bytes32);
            function arbChainID() external view returns (uint256);
            function arbOSVersion() external view returns (uint256);
        }}
        contract Mock {{ function arbOSVersion() external pure returns (uint256) {{ return 9; }} }}
        contract ChainTest {{
            Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
            ArbSys constant sys = ArbSys(address(0x64));
            function testIt() external {{ {body} }}
        }}""",
        name="test/Chain.t.sol",
    )
    run = space.run("test", "--fork", proxy.url)
    assert run.status == status, run.stdout + run.stderr
    return run


ZERO, MIX = "0x" + "00" * 32, "0x" + "00" * 31 + "77"
NO_BLOBS = dict.fromkeys(["blobGasUsed", "excessBlobGas", "parentBeaconBlockRoot", "withdrawalsRoot"], ...)
ARBITRUM = NO_BLOBS | {"l1BlockNumber": "0x4d00", "sendCount": "0x1", "difficulty": "0x1", "gasLimit": hex(2**50)}
ERA = NO_BLOBS | {"l1BatchNumber": None, "l1BatchTimestamp": None, "difficulty": "0x0", "sealFields": []}
HEADERS = {
    "arbitrum": (ARBITRUM, "block.number == 0x4d00 && block.prevrandao == 1 && block.gaslimit == 2**50"),
    "op stack": ({"mixHash": MIX, "totalDifficulty": ..., "baseFeePerGas": "0xfc"}, "block.prevrandao == 0x77"),
    "polygon": (NO_BLOBS | {"difficulty": "0x16", "mixHash": ZERO}, "block.prevrandao == 0x16"),
    "bnb": (
        {"difficulty": "0x2", "mixHash": MIX, "milliTimestamp": "0x1", "baseFeePerGas": ...},
        "block.prevrandao == 2 && block.basefee == 0",
    ),
    "avalanche": ({"difficulty": "0x1", "blockGasCost": "0x0", "blockExtraData": "0x"}, "block.prevrandao == 1"),
    "linea": (NO_BLOBS | {"baseFeePerGas": "0x7"}, "block.basefee == 7"),
    "scroll": (NO_BLOBS | {"baseFeePerGas": None, "miner": ZERO[:42]}, "block.basefee == 0"),
    "gnosis": (
        {"mixHash": ..., "nonce": ..., "step": 5, "signature": "0x00", "difficulty": hex(2**128 - 2)},
        "block.prevrandao == 2**128 - 2",
    ),
}


@pytest.mark.parametrize("name", HEADERS)
def test_code_sees_each_chains_block_even_from_the_cache(space, chain, proxy, till, name):
    fields, claim = HEADERS[name]
    change_headers(chain, proxy, fields)
    assert_robbed(rob(space, proxy, till))
    run_test(space, proxy, f"require({claim});")
    proxy.stop()
    run_test(space, proxy, f"require({claim});")


def test_arbsys_gives_arbitrums_own_block(space, chain, proxy):
    change_headers(chain, proxy, ARBITRUM)
    block = chain.ask("eth_getBlockByNumber", "latest", False)
    body = f"""
        uint256 own = {chain.block};
        require(sys.arbBlockNumber() == own && sys.arbChainID() == block.chainid && address(sys).code.length == 1);
        try sys.arbBlockHash(own) {{ revert(); }} catch (bytes memory why) {{
            require(keccak256(why) == keccak256(abi.encodeWithSelector(ArbSys.InvalidBlockNumber.selector, own, own)));
        }}
        vm.roll(block.number + 256);
        require(sys.arbBlockNumber() == own + 256 && sys.arbBlockHash(own) == {block["hash"]});
        require(sys.arbBlockHash(own + 1) != sys.arbBlockHash(own + 2));
        try sys.arbBlockHash(own - 1) {{ revert(); }} catch {{}}"""
    run_test(space, proxy, body)


def test_any_other_precompile_leaves_a_test_undecided_unless_it_is_mocked(space, proxy):
    run = run_test(space, proxy, "try sys.arbOSVersion() {} catch {}", status=2)
    assert "0064 is a precompile of this chain, which assay cannot run" in run.stdout + run.stderr
    body = """
        vm.mockCall(address(0x6c), "", abi.encode(8));
        vm.etch(address(sys), type(Mock).runtimeCode);
        require(ArbSys(address(0x6c)).arbOSVersion() == 8 && sys.arbOSVersion() == 9);
        vm.etch(address(sys), hex"fe");
        try sys.arbBlockNumber() { revert(); } catch {}"""
    run_test(space, proxy, body)


def test_a_precompile_is_no_failed_assertion_and_no_target(space, chain, proxy):
    shutil.copy(SOURCE, space.folder)
    run = space.fuzz([chain.make("OnArbitrum"), SOURCE.name], fork=proxy.url)
    run.assert_clean()
    assert run.stderr.count("006c are dropped: it is a precompile of this chain") == 1
    assert len(run.report["fork"]["contracts"]) == 1
    stamp = next(row for row in run.report["functions"] if row["function"] == "stamp")
    assert stamp["calls"] > stamp["reverts"]


def test_code_for_another_machine_is_refused(space, chain, proxy, till):
    stylus = chain.place(0x57 << 100, "0xeff000001b2c3d")
    rob(space, proxy, stylus).assert_refused("is a Stylus program, which assay cannot run")
    era = chain.place(0xE7A << 100, "0x0000008003000039000000400030043f" + "00" * 80)
    change_headers(chain, proxy, ERA)
    assert_robbed(rob(space, proxy, till))
    rob(space, proxy, era).assert_refused("is code for ZKsync's EraVM, which assay cannot run")
    proxy.stop()
    rob(space, proxy, era).assert_refused("EraVM")


def targets_of(run):
    return {f"{row['contract']}.{row['function']}" for row in run.report["functions"] if row["calls"]}


def assert_routed(run):
    assert {"Till.open", "Counter.count"} <= targets_of(run)
    assert not {"Till.count", "Counter.sweep"} & targets_of(run)


def deploy(chain, kind):
    till = chain.make("Till")
    if kind == "Diamond":
        return chain.make(kind, chain.make("Loupe"), till, chain.make("Counter"))
    if kind == "delegation":
        return chain.place(int(till, 16) + 1, "0xef0100" + till[2:])
    if kind == "delegation to a proxy":
        return chain.place(int(till, 16) + 1, "0xef0100" + deploy(chain, "ImmutableBeaconProxy")[2:])
    return chain.make(kind, chain.make("Beacon", till))


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize(
    "kind", ["Diamond", "SlotBeaconProxy", "ImmutableBeaconProxy", "delegation", "delegation to a proxy"]
)
def test_an_account_on_a_fork_has_the_functions_behind_it(space, chain, proxy, kind, has_source):
    shutil.copy(SOURCE, space.folder)
    address = chain.armed(deploy(chain, kind))
    run = space.fuzz([address, SOURCE.name] if has_source else address, fork=proxy.url, kinds="ether-leak")
    finding = run.only_finding()
    if has_source:
        assert finding["line"] == space.line_of(SOURCE.name, "// the leak")
    if has_source and kind == "Diamond":
        assert_routed(run)
    proxy.stop()
    assert space.replay(run.saved(finding)).status == 1


@pytest.mark.parametrize("kind", ["Diamond", "delegation"])
def test_such_an_account_can_pass(space, chain, proxy, kind):
    space.fuzz(deploy(chain, kind), fork=proxy.url, kinds="assertion").assert_clean()


def test_a_delegation_to_nothing_is_named(space, chain, proxy):
    address = chain.place(0xDE1 << 100, "0xef0100" + "12" * 20)
    rob(space, proxy, address).assert_refused("delegates to 0x1212", "where there is no contract")


SET_UPS = {
    "diamond": "address(new Diamond(address(new Loupe()), till, address(new Counter())))",
    "diamond without a loupe": "address(new Diamond(address(0), till, address(new Counter())))",
    "beacon in its slot": "address(new SlotBeaconProxy(new Beacon(till)))",
    "immutable beacon": "address(new ImmutableBeaconProxy(new Beacon(till)))",
    "delegation": 'address(0xd0d0d0); vm.etch(front, abi.encodePacked(hex"ef0100", till))',
}


@pytest.mark.parametrize("name", SET_UPS)
def test_an_account_in_a_set_up_has_the_functions_behind_it(space, name):
    space.write("foundry.toml", 'profile.default.evm_version = "prague"')
    space.write("src/routes.sol", SOURCE.read_text())
    body = f"""
        import "../src/routes.sol";
        interface Vm {{ function etch(address, bytes calldata) external; }}
        contract FrontTest {{
            Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
            function setUp() public virtual {{
                address till = address(new Till());
                address front = {SET_UPS[name]};
                Till(front).arm{{value: 5 ether}}(0xC0DE5AFE);
            }}
        }}"""
    space.source(body, name="test/Front.t.sol")
    run = space.fuzz(".", setup="FrontTest", kinds="ether-leak")
    finding = run.only_finding()
    assert finding["line"] == space.line_of("src/routes.sol", "// the leak")
    if "diamond" in name:
        assert_routed(run)
    assert space.replay(run.saved(finding)).status == 1
    if name == "diamond":
        assert_fail_by_their_harm(space, adopt(space, run))


@pytest.mark.parametrize("kind", ["Diamond", "delegation"])
def test_a_set_up_may_meet_such_an_account_on_its_fork(space, chain, proxy, kind):
    space.write("foundry.toml", "")
    body = f"""
        interface ITill {{ function arm(uint256) external payable; }}
        contract Agent {{ uint256 n; function work() external {{ n++; }} }}
        contract MeetingTest {{
            function setUp() public {{
                new Agent();
                ITill(address(bytes20(hex"{deploy(chain, kind)[2:]}"))).arm{{value: 5 ether}}(0xC0DE5AFE);
            }}
        }}"""
    space.source(body, name="src/Meeting.sol")
    run = space.fuzz(".", setup="MeetingTest", fork=proxy.url, kinds="ether-leak")
    assert space.replay(run.saved(run.only_finding())).status == 1
