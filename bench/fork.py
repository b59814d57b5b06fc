#!/usr/bin/env python3
"""Measures a fork of an anvil of its own, on loopback. Give it an idle machine.

speed   a suite that trades on Uniswap V2: on a fork with a warm cache, beside the same contracts deployed locally
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import score
from cost import ROUNDS, start
from score import Bench, Verdict

TESTS = score.HERE.parent / "tests" / "end_to_end"


def ask(url: str, method: str, *parameters: object) -> Any:
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)["result"]


@contextmanager
def new_node(packages: Path) -> Iterator[str]:
    program = next(packages.glob("@foundry-rs/anvil-*/bin/anvil"))
    with tempfile.NamedTemporaryFile("w+") as log:
        words = ["--port", "0", "--disable-code-size-limit"]
        with subprocess.Popen([program, *words], stdout=log) as process:
            try:
                while not (found := re.search(r"Listening on (\S+)\n", Path(log.name).read_text())):
                    if process.poll() is not None:
                        sys.exit("anvil did not start")
                yield f"http://{found[1]}"
            finally:
                process.kill()


def speed(bench: Bench) -> Verdict:
    score.install_workloads(bench)
    project = bench.data / "fork"
    (project / "test").mkdir(parents=True, exist_ok=True)
    (project / "foundry.toml").write_text("[profile.default]\noptimizer = true\n")
    for source in (score.HERE / "Fork.t.sol", TESTS / "exchange.sol"):
        shutil.copy(source, project / "test")
    score.install_from_npm(TESTS / "package.json", project)
    subprocess.run(["forge", "build"], cwd=project, check=True, capture_output=True)

    packages = project / "node_modules"
    factory = json.loads((packages / "@uniswap/v2-core/build/UniswapV2Factory.json").read_text())["bytecode"]
    world = json.loads((project / "out/Fork.t.sol/World.json").read_text())["bytecode"]["object"]
    factory += "0" * 64  # its constructor's argument
    with new_node(packages) as url:
        arguments = f"{32:064x}{len(factory) // 2:064x}{factory}" + "0" * (-len(factory) % 64)
        deployment = {"from": ask(url, "eth_accounts")[0], "data": world + arguments, "gas": hex(16_000_000)}
        receipt = ask(url, "eth_sendTransactionSync", deployment)
        os.environ.update(FACTORY_CODE=f"0x{factory}", WORLD=receipt["contractAddress"])

        def rate(suite: str, *words: str) -> float:
            report = start(bench, project, "--contract", suite, "--jobs", 1, "--time", bench.time or 4, *words).report()
            return float((report["calls"] - report["reverts"]) / report["seconds"])

        rate("Forked", "--fork", url)
        pairs = [(rate("Forked", "--fork", url), rate("Local")) for _ in range(2 * ROUNDS - 1)]
    for forked, local in pairs:
        print(f"forked {forked:,.0f} successful calls/s, local {local:,.0f}")
    share = statistics.median(forked / local for forked, local in pairs)
    return share >= 0.8, f"{share:.0%} of the local rate, as the median (target: 80%)"


if __name__ == "__main__":
    sys.exit(score.main({"speed": speed}, __doc__))
