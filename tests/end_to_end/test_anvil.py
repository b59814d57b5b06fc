"""Random programs and curve operations do the same here as in anvil, under Osaka. $ASSAY_ANVIL_ROUNDS asks for more."""

import json
import os
import subprocess

import pytest
from node import Anvil
from support import ASSAY, runnable

ROUNDS = os.environ.get("ASSAY_ANVIL_ROUNDS", "150")
# As in tests/evm/testbed.c.
USER = f"0x{0xAAAAA:040x}"
BLOCK = {
    "number": hex(1000),
    "time": hex(1700000000),
    "feeRecipient": f"0x{0xFEEEE:040x}",
    "gasLimit": hex(10_000_000),
    "baseFeePerGas": "0x0",
    "prevRandao": "0x" + "00" * 32,
}


@pytest.fixture
def node():
    node = Anvil("--hardfork", "osaka", "--chain-id", "1", "--number", "999", "--accounts", "1", time=1600000000)
    yield node
    node.stop()


def results_in_anvil(node, played):
    state = {address: {"code": code} for address, code in played["programs"].items()}
    state[USER] = {"balance": hex(2**128 - 1)}
    calls = [transaction["call"] for transaction in played["transactions"]]
    request = {"blockStateCalls": [{"blockOverrides": BLOCK, "stateOverrides": state, "calls": calls}]}
    for call in node.ask("eth_simulateV1", request, "latest")[-1]["calls"]:
        logs = [[log["address"], log["topics"], log["data"]] for log in call["logs"]]
        yield [call["status"] == "0x1", call["returnData"], int(call["gasUsed"], 16), logs]


@pytest.mark.parametrize("tier", [[], ["native"]], ids=["interpreter", "native code"])
def test_status_output_gas_and_logs_agree(node, tier):
    command = [runnable(ASSAY.parent / "tests/anvil_programs"), ROUNDS, *tier]
    lines = subprocess.run(command, capture_output=True, check=True).stdout
    logs = 0
    for played in map(json.loads, lines.splitlines()):
        ours = [transaction["result"] for transaction in played["transactions"]]
        assert ours == list(results_in_anvil(node, played)), f"seed {played['seed']}"
        logs += sum(len(result[-1]) for result in ours)
    assert logs > int(ROUNDS)
