"""A server on loopback that speaks the OpenAI-compatible chat API, and answers as a test tells it to."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import SLOWNESS

NAME = "scripted"

# A phrase of each prompt.
ROLES = {
    "Ready?": "check",
    "Improve the harness": "author",
    "as it stands gave": "reviser",
    "Judge each": "judge",
    "in one short sentence": "summariser",
    "as real users would": "sequencer",
    "do not fit the contract": "repairer",
    "three variations": "optimiser",
    "How hard is it": "complexity",
    "a security bug": "vulnerability",
    "should always hold": "invariant",
    "orders of calls": "sequences",
    "You are the drafter": "drafter",
    "You are the refiner": "refiner",
    "You check the functions": "functions",
    "You check the arguments": "arguments",
    "You check the senders": "senders",
    "You check the ether": "values",
}


@dataclass
class Raw:
    """A whole HTTP reply. Without a status, the connection is dropped instead."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict
    number: int  # from 1, after the check

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def role(self):
        return next(role for phrase, role in ROLES.items() if phrase in self.prompt)


def completion(content, finish="stop", **message):
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 50}})


def failure(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, headers)


def call(function, *arguments, sender="attacker", value="0", **more):
    return {"function": function, "arguments": list(arguments), "sender": sender, "value": value, **more}


def seeds(*sequences):
    return {"sequences": [{"calls": calls} for calls in sequences]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(Raw(200, {"data": self.server.models}) if self.path == "/v1/models" else Raw(404))

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, dict(self.headers), len(server.requests) + 1)
        if self.path != "/v1/chat/completions":
            return self.send(failure(404, f"no such path: {self.path}"))
        if request.role == "check":
            return self.send(server.check(request))
        server.requests.append(request)
        reply = server.answer(request)
        return self.send(reply if isinstance(reply, Raw) else completion(reply))

    def send(self, reply):
        if reply.status is None:
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """`answer` maps a Request to a Raw, or to what the model says."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models = [{"id": NAME}]
        self.check = lambda request: completion("Yes", "length")
        self.answer = lambda request: {}
        self.requests = []
        self.ended = threading.Event()  # a stalling answer waits for this
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer_by_role(self, **answers):
        """Each is an answer, or a function of the request. Other roles get an empty object."""

        def answer(request):
            given = answers.get(request.role, {})
            return given(request) if callable(given) else given

        self.answer = answer

    def asked(self, role):
        return [request for request in self.requests if request.role == role]

    def handle_error(self, request, client_address):
        """assay hangs up on answers that are late or too long."""

    def stop(self):
        self.ended.set()
        self.shutdown()
        self.server_close()


def fuzz(space, server, target, *words, method=None, only=True, out="out"):
    """By default the run has no mutation, and ends when the papers' methods have no more to say."""
    methods = ("harness", "seeds", "scores", "agents")
    others = [each for each in methods if each != method] if method else ["harness"]
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--seed=1", "--jobs=1", f"--out={out}"]
    flags += [f"--disable={','.join(others)}"] + ["--llm-only", f"--time={200 * SLOWNESS}"] * only
    return space.run("fuzz", target, *flags, *words, out=out)


# The search cannot guess the word, since only its hash is in the code.
SAFE = """
contract Safe {
    mapping(address => bool) public isMember;
    bool public isOpen;

    function fund() external payable {}

    function join() external payable {
        require(msg.value >= 1 gwei, "joining costs 1 gwei");
        isMember[msg.sender] = true;
    }

    function unlock(string calldata word) external {
        require(isMember[msg.sender], "members only");
        require(uint(keccak256(bytes(word))) >> 192 == 0x41a3e23ae767d221, "say what Ali Baba said");
        isOpen = true;
    }

    function drain() external {
        require(isOpen, "locked");
        payable(msg.sender).transfer(address(this).balance);
    }
}
"""
FUND, JOIN = call("fund", sender="alice", value="5 ether"), call("join", value="1 gwei")
THEFT = [FUND, JOIN, call("unlock", "open sesame"), call("drain")]
