"""A real anvil on loopback, and a proxy that stands between it and assay to record requests and to play faults."""

import json
import os
import re
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import ROOT

PACKAGES = ROOT / "build/tools/chain/node_modules"
UNISWAP = PACKAGES / "@uniswap/v2-core/build"
KEY = "s3cret-project-key"
READ_METHODS = {
    "eth_chainId",
    "eth_getBlockByNumber",
    "eth_getBalance",
    "eth_getTransactionCount",
    "eth_getCode",
    "eth_getStorageAt",
}


def post(url, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
        return json.load(reply)


def words(*values):
    return "".join(f"{int(value, 16) if isinstance(value, str) else value:064x}" for value in values)


def use_own_chain_cache(folder, monkeypatch):
    """It starts empty. Compilers and what they made are still shared."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "assay"
    (folder / "cache/assay").mkdir(parents=True)
    for name in ("solc", "compiled"):
        (shared / name).mkdir(parents=True, exist_ok=True)
        (folder / "cache/assay" / name).symlink_to(shared / name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))


class Anvil:
    def __init__(self, *flags, time=1750000000):
        (program,) = PACKAGES.glob("@foundry-rs/anvil-*/bin/anvil")
        self.process = subprocess.Popen(
            [program, "--port", "0", "--timestamp", str(time), *flags], stdout=subprocess.PIPE, text=True
        )
        address = next(found[1] for line in self.process.stdout if (found := re.match(r"Listening on (\S+)", line)))
        threading.Thread(target=self.process.stdout.read, daemon=True).start()
        self.url = f"http://{address}"
        self.ask("anvil_setBlockTimestampInterval", 12)  # so that a seed repeats
        self.account = self.ask("eth_accounts")[0]

    def stop(self):
        self.process.kill()
        self.process.wait()

    def ask(self, method, *parameters):
        answer = post(self.url, {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
        assert "result" in answer, answer
        return answer["result"]

    def transact(self, data, to=None, value=0):
        fields = {"from": self.account, "to": to, "data": "0x" + data, "value": hex(value), "gas": hex(15_000_000)}
        receipt = self.ask("eth_sendTransactionSync", fields)
        assert receipt["status"] == "0x1"
        return receipt

    def deploy(self, code, *arguments):
        return self.transact(code + words(*arguments))["contractAddress"]

    def encode(self, signature, arguments):
        return self.ask("web3_sha3", "0x" + signature.encode().hex())[2:10] + words(*arguments)

    def send(self, to, signature, *arguments, value=0):
        self.transact(self.encode(signature, arguments), to, value)

    def address_from(self, to, signature, *arguments):
        return "0x" + self.ask("eth_call", {"to": to, "data": "0x" + self.encode(signature, arguments)})[-40:]

    @property
    def block(self):
        return int(self.ask("eth_blockNumber"), 16)


class Proxy:
    """`fault` may give a status, headers and a body, in place of the node's answer. No status hangs up."""

    def __init__(self, node):
        self.requests, self.fault = [], lambda body: None
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                proxy.requests.append(body)
                status, headers, answer = proxy.fault(body) or (200, {}, post(node.url, body))
                if status is None:
                    return
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # assay may hang up
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server.server_port}/v3/{KEY}"

    @property
    def calls(self):
        return [call for body in self.requests for call in calls_in(body)]

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


def calls_in(body):
    return body if isinstance(body, list) else [body]


def refusal(body, message, code=-32000):
    """An error for each call of the request."""
    errors = [{"id": call["id"], "error": {"code": code, "message": message}} for call in calls_in(body)]
    return 200, {}, errors if isinstance(body, list) else errors[0]


class Exchange:
    """Uniswap V2 on the node, with what exchange.sol builds on it."""

    def __init__(self, node, compiled):
        self.node, self.compiled = node, compiled
        self.factory = node.deploy(json.loads((UNISWAP / "UniswapV2Factory.json").read_text())["bytecode"], 0)
        self.dollar = self.deploy("Dollar")

    def deploy(self, name, *arguments):
        return self.node.deploy(self.compiled[name]["evm"]["bytecode"]["object"], *arguments)

    def list_token(self, name, factory=None):
        """Gives the token and its pool."""
        token = self.deploy(name)
        self.node.send(self.dollar, "approve(address,uint256)", token, 2**255)
        self.node.send(token, "list(address,address)", factory or self.factory, self.dollar)
        return token, self.node.address_from(token, "pair()")
