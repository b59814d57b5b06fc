"""Cheatcodes for blocks, transactions and forks. The contracts in chain/ must pass under real forge and under assay."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from node import KEY, Anvil, Proxy, calls_in, post, use_own_chain_cache, words
from support import Workspace

PROJECT = Path(__file__).parent / "chain"
# Adds its calldata to slot 0 and logs that, if there is any. Then it returns the slot.
TALLY = "60198060095f395ff3" + "3615601057" + "5f35805f54015f555f5fa1" + "5b5f545f5260205ff3"


def start_chain(chain_id, first):
    node = Anvil("--chain-id", str(chain_id))
    node.tally = node.deploy(TALLY)
    node.transact(words(first), node.tally)
    return node


@pytest.fixture(scope="module")
def chains():
    east, west = start_chain(111, 1), start_chain(222, 7)
    east.ask("evm_setAutomine", False)
    fields = {"from": east.account, "to": east.tally, "gas": hex(100_000)}
    hashes = [east.ask("eth_sendTransaction", fields | {"data": "0x" + words(amount)}) for amount in (10, 100, 1000)]
    east.ask("evm_mine")
    east.ask("evm_mine")
    proxies = [Proxy(east), Proxy(west)]
    yield proxies, {"NODE_EAST": proxies[0].url, "NODE_WEST": proxies[1].url, "ADDS_100": hashes[1]}
    for each in [*proxies, east, west]:
        each.stop()


@pytest.fixture(scope="module")
def project(tmp_path_factory, chains):
    folder = tmp_path_factory.mktemp("chain")
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        use_own_chain_cache(folder, patch)
        for name, value in chains[1].items():
            patch.setenv(name, value)
        yield Workspace(folder)


def reasons_under_forge(project, *flags):
    # On several threads, one test can change the block of another's fork.
    command = ["forge", "test", "--json", "--threads", "1", *flags]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    return {
        (name.split(":")[1], test.split("(")[0]): result["status"] != "Success" and (result["reason"] or "failed")
        for name, suite in json.loads(done.stdout).items()
        for test, result in suite["test_results"].items()
    }


# With one job, a contract's tests share a sandbox, so this also shows that what each does is rolled back.
@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({}, ["--no-match-contract", "Ours|Launched"]),
        ({"FOUNDRY_ISOLATE": "true"}, ["--match-contract", "Switching|History"]),
        ({"FOUNDRY_ETH_RPC_URL": "east"}, ["--match-contract", "Launched"]),
        ({"FOUNDRY_PROFILE": "london"}, ["--match-path", "test/Older.t.sol"]),
        ({"FOUNDRY_PROFILE": "istanbul"}, ["--match-path", "test/Older.t.sol"]),
    ],
    ids=["default", "isolated", "launched", "london", "istanbul"],
)
def test_they_pass_under_both(project, monkeypatch, settings, flags):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    run = project.run("test", "--jobs", "1", "--format", "json", *flags)
    ours = {
        (test["contract"], test["name"].split("(")[0]): test.get("reason") for test in json.loads(run.stdout)["tests"]
    }
    theirs = reasons_under_forge(project, *flags)
    failures = [f"{test}: {ours[test]}; forge: {reason}" for test, reason in theirs.items() if ours[test] or reason]
    assert not failures, "\n".join(failures)
    assert run.status == 0 and len(ours) == len(theirs) > 1


def test_a_handler_may_change_forks_and_its_finding_replays_without_the_nodes(project, chains):
    run = project.fuzz(".", contract="OursTravelling", calls=20_000, out="runs/travelling")
    finding = run.only_finding()
    assert finding["function"] == "invariant_stays"
    before = [len(proxy.requests) for proxy in chains[0]]
    assert project.replay(run.saved(finding)).status == 1
    assert [len(proxy.requests) for proxy in chains[0]] == before


def test_only_methods_that_read_are_sent(project, chains):
    run = project.run("test", "--format", "json", "--verbose", "--match-contract", "OursAsking")
    tests = {test["name"]: (test["status"], test.get("reason")) for test in json.loads(run.stdout)["tests"]}
    assert tests.pop("testJson()") == ("passed", None)
    assert run.status == 2 and {status for status, _ in tests.values()} == {"undecided"}
    assert "only reads" in tests["testSending()"][1] and "evm_mine" in tests["testMining()"][1]
    assert "no block 99" in tests["testMissingBlock()"][1]
    assert not {"eth_sendRawTransaction", "evm_mine"} & {call["method"] for call in chains[0][1].calls}
    assert KEY not in run.stdout + run.stderr


def test_code_on_arbitrum_sees_ethereums_block_number(project, chains, monkeypatch):
    def add_number(body):
        answers = post(west.url, body)
        for answer in calls_in(answers):
            if isinstance(answer.get("result"), dict):
                answer["result"] |= {"l1BlockNumber": "0x4d", "hash": "0x" + "ab" * 32}
        return 200, {}, answers

    west = chains[0][1]
    arbitrum = Proxy(west)
    arbitrum.fault = add_number
    monkeypatch.setenv("NODE_WEST", arbitrum.url)
    online = project.run("test", "--match-contract", "OursOnArbitrum")
    arbitrum.stop()
    offline = project.run("test", "--match-contract", "OursOnArbitrum")
    assert (online.status, offline.status) == (0, 0), online.stdout + offline.stdout
