"""The model's client: its checks, limits, cache and log, and every fault of a server."""

import json
import socket
import time

import pytest
from scripted_model import FUND, NAME, SAFE, THEFT, Raw, ScriptedModel, call, completion, failure, fuzz, seeds

KEY = "sk/test/0123456789"


@pytest.fixture
def safe(space):
    return space.source(SAFE)


def well(request):
    return seeds(THEFT if request.role == "optimiser" else [FUND]) | {"fund": "Takes ether.", "calls": [FUND]}


def warnings_of(run):
    return [line for line in run.stderr.splitlines() if line.startswith("warning")]


def test_an_unreachable_endpoint_is_an_error(space, safe):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        run = space.fuzz(safe, llm=f"http://me:secret@{address}/v1", model=NAME)
    run.assert_refused(f"cannot reach http://{address}")
    assert "secret" not in run.stderr
    assert "Fuzzing" not in run.stderr


@pytest.mark.parametrize(
    ("check", "causes"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), ["HTTP 401: Incorrect API key", "ASSAY_LLM_KEY"]),
        (Raw(401, json.dumps({"error": KEY}).replace("/", "\\/")), ["HTTP 401"]),
        (failure(404, "The model does not exist"), ["HTTP 404: The model does not exist"]),
        (Raw(200, "<html>Welcome</html>"), ["did not answer as a chat API does"]),
        (Raw(200, {"error": "Unexpected endpoint"}), ["refused a request", "Unexpected endpoint"]),
        (Raw(307, "", {"Location": "/elsewhere"}), ["HTTP 307"]),
    ],
)
def test_an_endpoint_that_is_wrong_from_the_start_is_an_error(space, server, safe, monkeypatch, check, causes):
    monkeypatch.setenv("ASSAY_LLM_KEY", KEY)
    server.check = lambda request: check
    run = fuzz(space, server, safe)
    run.assert_refused(*causes)
    assert KEY not in run.stderr
    assert not server.requests


def test_an_unknown_model_is_an_error_that_lists_the_known(space, server, safe):
    server.models = [{"id": "small"}, {"id": "large"}]
    fuzz(space, server, safe).assert_refused(f"no model {NAME}, only small, large")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"llm": "http://127.0.0.1/v1"}, "--llm needs --model"),
        ({"model": NAME}, "needs --llm"),
        ({"llm": "file:///tmp", "model": NAME}, "http:// or https://"),
    ],
)
def test_incomplete_flags_are_refused(space, safe, flags, cause):
    space.fuzz(safe, **flags).assert_refused(cause)


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_the_url_may_be_spelled_in_the_usual_ways(space, server, safe, path):
    server.url = server.url.removesuffix("/v1") + path
    server.models = [{"id": f"{NAME}:latest"}]
    server.answer = well
    assert fuzz(space, server, safe, method="seeds").status == 1


def test_the_key_is_sent_and_never_stored(space, server, safe, monkeypatch):
    monkeypatch.setenv("ASSAY_LLM_KEY", f"{KEY}\n")
    server.answer = lambda request: failure(400, KEY) if request.number == 1 else well(request) | {"echo": KEY}
    run = fuzz(space, server, safe, "--llm-log=log.jsonl", method="seeds")
    assert run.status == 1
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    stored = [path.read_text() for path in space.folder.rglob("*") if path.is_file()]
    assert KEY not in "".join([run.stdout, run.stderr, *stored])


def test_answers_are_cached_counted_and_logged(space, server, safe):
    server.answer = well
    first = fuzz(space, server, safe, "--llm-log=log.jsonl", method="seeds")
    sent = len(server.requests)
    usage = first.report["model"]
    assert (usage["requests"], usage["prompt_tokens"]) == (sent + 1, 1000 * (sent + 1))
    assert usage["methods"]["seeds"]["findings"] == 1
    assert f"{usage['prompt_tokens']:,} tokens read" in first.stdout
    log = [json.loads(line) for line in (space.folder / "log.jsonl").read_text().splitlines()]
    assert [entry["prompt"] for entry in log if not entry["cached"]] == [each.prompt for each in server.requests]
    assert json.loads(log[1]["answer"]) == well(server.requests[1])

    second = fuzz(space, server, safe, "--llm-requests=1", method="seeds", out="again")
    assert second.status == 1
    assert len(server.requests) == sent


def test_a_useless_answer_is_not_cached(space, server, safe):
    server.answer = lambda request: '{"sequences": [{"calls": []},]}'
    fuzz(space, server, safe, method="seeds").assert_refused("the model proposed no call")
    server.answer = well
    assert fuzz(space, server, safe, method="seeds").status == 1


def test_loopback_bypasses_a_proxy(space, server, safe, monkeypatch):
    space.fuzz(safe, calls=100)  # any compiler is installed before the proxy is named
    proxy = ScriptedModel()
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    server.answer = well
    run = fuzz(space, server, safe, method="seeds")
    proxy.stop()
    assert run.status == 1


def test_contracts_share_the_limits(space, server):
    source = space.source(SAFE + SAFE.replace("Safe", "Twin"))
    server.answer = well
    fuzz(space, server, source, "--llm-requests=5", method="seeds")
    assert ["contract Twin" in request.prompt for request in server.requests] == [False, False, True, True]


def test_a_damaged_cache_is_asked_again(space, server, safe):
    server.answer = well
    fuzz(space, server, safe, method="seeds")
    for path in (space.folder / "cache").iterdir():
        path.write_text('{"sequ')
    assert fuzz(space, server, safe, method="seeds", out="again").status == 1


@pytest.mark.parametrize(("flag", "field", "limit"), [("requests", "requests", 3), ("tokens", "prompt_tokens", 4500)])
def test_spending_is_capped(space, server, safe, flag, field, limit):
    server.answer = well
    run = fuzz(space, server, safe, f"--llm-{flag}={limit}")
    assert 0 < run.report["model"][field] <= limit
    assert run.stderr.count(f"reached --llm-{flag}") == 1


FAULTS = {
    "nonsense": (lambda server: "I cannot help with that.", "not what it was asked for"),
    "wrong shape": (lambda server: {"sequences": 7}, "not what it was asked for"),
    "no completion": (lambda server: Raw(200, "\xff<html>"), "not what it was asked for"),
    "deep nesting": (lambda server: '{"a":' * 5_000, "not what it was asked for"),
    "unknown function": (lambda server: seeds([call("steal\x1b[2J")]), '"steal\\x1b[2J" is not'),
    "wrong type": (lambda server: seeds([call("fund", value=[1])]), "does not fit the contract"),
    "huge": (lambda server: "x" * 3_000_000, "over 1 MiB"),
    "cut off": (lambda server: completion(json.dumps(seeds(THEFT))[:-1], "length"), "cut off"),
    "declined": (lambda server: completion("", refusal="I will not"), "declined to answer: I will not"),
    "filtered": (lambda server: completion("", "content_filter"), "declined to answer: content_filter"),
    "failed midway": (lambda server: completion('{"sequ', "error"), "busy or failing"),
    "late": (lambda server: server.ended.wait() and Raw(None), "--llm-timeout"),
    "dropped": (lambda server: Raw(None), "has gone"),
    "failing": (lambda server: failure(500, "out of memory"), "HTTP 500: out of memory"),
    "refusing": (lambda server: failure(403, "no credit"), "HTTP 403: no credit"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_one_warning_and_nothing_else(space, server, safe, fault):
    reply, sign = FAULTS[fault]

    def answer(request):
        is_faulty = request.role == "sequencer" and len(server.asked("sequencer")) <= 2
        return reply(server) if is_faulty else well(request)

    server.answer = answer
    run = fuzz(space, server, safe, *["--llm-timeout=1"] * (fault == "late"), method="seeds")
    assert run.only_finding()["function"] == "drain"
    (warning,) = warnings_of(run)
    assert sign in warning


def test_a_server_that_dies_costs_one_warning(space, server, safe):
    def answer(request):
        if request.role == "optimiser":
            server.stop()
        return well(request) | seeds(THEFT)

    server.answer = answer
    run = fuzz(space, server, safe)
    assert run.only_finding()["function"] == "drain"
    (warning,) = warnings_of(run)
    assert "has gone" in warning


def test_fuzzing_does_not_wait_for_an_answer(space, server, safe):
    server.answer = lambda request: server.ended.wait() and Raw(None)
    run = fuzz(space, server, safe, "--calls=300000", only=False)
    run.assert_clean()
    assert "It proposed nothing before the run ended" in run.stdout
    assert run.report["functions"] == space.fuzz(safe, calls=300_000, out="alone").report["functions"]


def test_retry_after_is_obeyed(space, server, safe):
    times = []

    def answer(request):
        times.append(time.monotonic())
        return failure(429, "slow down", Retry_After=2) if request.number == 1 else well(request)

    server.answer = answer
    assert fuzz(space, server, safe, method="seeds").status == 1
    assert server.requests[0].prompt == server.requests[1].prompt
    assert times[1] - times[0] >= 2


def test_a_prompt_that_overflows_is_sent_again_shorter(space, server):
    padding = "".join(f"function pad{i}(uint x) external {{ v += x; /* {'.' * 120} */ }}\n" for i in range(40))
    source = space.source(SAFE.replace("bool public isOpen;", f"bool public isOpen; uint v; {padding}"))
    overflow = failure(400, "This model's maximum context length is 2048 tokens.")
    server.answer = lambda request: overflow if len(request.prompt) > 4000 else well(request)
    run = fuzz(space, server, source, "--llm-requests=9", method="seeds")
    assert run.status == 1
    assert run.stderr.count("overflowed") == 1


@pytest.mark.parametrize(
    "wrap",
    [
        '<think>Perhaps {{"sequences": []}}?</think>\n{}',
        'Not {{"sequences": []}} but {{this:\n```json\n{}\n```\nGood luck!',
    ],
)
def test_the_answer_is_found_after_reasoning(space, server, safe, wrap):
    server.answer = lambda request: wrap.format(json.dumps(well(request)).replace('"5 ether"', str(10**20)))
    run = fuzz(space, server, safe, method="seeds")
    assert run.status == 1
    assert not warnings_of(run)


@pytest.mark.parametrize("shown", [{}, {"reasoning_content": "Let me see"}])
def test_a_model_that_reasons_gets_more_tokens_within_its_window(space, server, safe, shown):
    thinking = completion("", "length", **shown)
    server.models = [{"id": NAME, "max_model_len": 6000}]
    server.answer = lambda request: well(request) if request.body["max_tokens"] > 4500 else thinking
    assert fuzz(space, server, safe, method="seeds").status == 1
    assert max(len(request.prompt) / 3 + request.body["max_tokens"] for request in server.requests) < 6000


def test_options_that_a_server_refuses_are_left_out(space, server, safe):
    def answer(request):
        if "max_tokens" in request.body:
            return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return failure(400, "Unsupported value: 'temperature' does not support 0.2 with this model.")
        if request.body["response_format"]["type"] == "json_schema":
            return failure(400, "This response_format type is unavailable now")
        return well(request)

    server.answer = answer
    run = fuzz(space, server, safe, method="seeds")
    assert run.status == 1
    assert not warnings_of(run)
    assert server.requests[-1].body["response_format"] == {"type": "json_object"}


def test_the_schema_allows_only_the_contracts_functions(space, server, safe):
    server.answer = well
    fuzz(space, server, safe, method="seeds")
    schema = server.asked("sequencer")[0].body["response_format"]["json_schema"]["schema"]
    fields = schema["properties"]["sequences"]["items"]["properties"]["calls"]["items"]["properties"]
    assert sorted(fields["function"]["enum"]) == ["drain", "fund", "join", "unlock"]
    assert "attacker" in fields["sender"]["enum"]
