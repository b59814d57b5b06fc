"""Runs against a mock of each provider, with no flag but its URL and the model's name."""

import json
import time

import pytest
from providers import (
    BOUNDS,
    KEY,
    Anthropic,
    Azure,
    DeepSeek,
    Gemini,
    Groq,
    LlamaCpp,
    Mistral,
    Ollama,
    OpenAI,
    OpenRouter,
    RefusalError,
    Vllm,
)
from scripted_model import FUND, SAFE, THEFT, call, fuzz

SCORES = dict.fromkeys(["fund", "join", "unlock", "drain"], 50)
LISTS = {
    "sequences": [{"calls": THEFT, "functions": ["join", "unlock"], "score": 50}],
    "calls": THEFT,
    "arguments": [call["arguments"] for call in THEFT],
    "senders": [call["sender"] for call in THEFT],
    "values": [call["value"] for call in THEFT],
}
CUT = "part of a prompt or of an answer was left out"
# A prompt with all of it takes some 6,000 tokens.
LONG = SAFE.replace("isOpen = true;", "isOpen = true;" + "\n        // and so on, and so on, and so on" * 600)


def well(chat, lists=LISTS):
    return json.dumps(SCORES | {name: items for name, items in lists.items() if f'"{name}"' in chat.prompt})


def failing_first(times, refusal):
    left = [refusal] * times

    def answer(chat):
        if left:
            raise left.pop()
        return well(chat)

    return answer


@pytest.fixture
def run_on(space, monkeypatch):
    monkeypatch.setenv("ASSAY_LLM_KEY", KEY)

    def run(provider, *words, source=SAFE, method="seeds"):
        with provider:
            return fuzz(space, provider, space.source(source), *words, method=method)

    return run


def warnings_of(run):
    return [line for line in run.stderr.splitlines() if line.startswith("warning")]


def assert_worked(run, *warnings):
    assert run.only_finding()["function"] == "drain"
    assert len(warnings_of(run)) == len(warnings), run.stderr
    for warning in warnings:
        assert warning in run.stderr


@pytest.mark.parametrize(
    ("kind", "bounds", "refusals", "tells_window"),
    [
        (OpenAI, BOUNDS, 1, False),
        (Azure, set(), 5, False),
        (Anthropic, {"minItems"}, 4, True),
        (Gemini, BOUNDS, 2, True),
        (OpenRouter, BOUNDS, 0, True),
        (Groq, None, 4, True),
        (Mistral, BOUNDS, 0, True),
        (DeepSeek, None, 5, False),
        (LlamaCpp, BOUNDS, 0, True),
        (Ollama, BOUNDS, 0, True),
        (Vllm, BOUNDS, 0, True),
    ],
)
def test_a_provider_works_at_the_first_try_with_what_it_takes_of_the_schema(
    run_on, kind, bounds, refusals, tells_window
):
    provider = kind(well)
    run = run_on(provider, method=None)
    assert_worked(run)
    answered = provider.had("answered")
    assert {chat.format for chat in answered} == {"json_object" if bounds is None else "json_schema"}
    keywords = set().union(*(chat.keywords for chat in answered))
    assert bounds is None or ("enum" in keywords and keywords & BOUNDS == bounds)
    assert not provider.had("cut off")
    assert len(provider.had("refused")) <= refusals
    assert run.stderr.count("taken to be 128000 tokens") == (not tells_window)


def test_a_bound_that_is_refused_is_lowered_or_described(run_on):
    provider = Anthropic(lambda chat: well(chat, LISTS | {"calls": [FUND, call("join")], "values": ["0", "0"]}))
    run_on(provider, "--llm-requests=12", method="agents")
    fields = [chat.nodes[0]["properties"] for chat in provider.had("answered")]
    values = next(each["values"] for each in fields if "values" in each)
    assert (values["minItems"], values["description"]) == (1, "minItems: 2, maxItems: 2")


def test_a_schema_that_is_refused_for_its_names_costs_no_other(run_on):
    provider = Anthropic(well)
    assert_worked(
        run_on(provider, source=SAFE.replace("bool public isOpen;", "bool public isOpen; function a$() external {}"))
    )
    assert [chat.format for chat in provider.had("answered")][:2] == [None, "json_schema"]


def test_a_refusal_that_is_not_of_the_schema_costs_none(run_on):
    forms = 3  # of the first request: with its schema, as any JSON, and plain
    provider = OpenAI(failing_first(forms, RefusalError(400, "Your credit balance is too low")))
    assert_worked(run_on(provider), "HTTP 400: Your credit balance is too low")
    assert {chat.format for chat in provider.had("answered")} == {"json_schema"}
    assert "maxItems" in set().union(*(chat.keywords for chat in provider.had("answered")))


@pytest.mark.parametrize("kind", [OpenAI, Anthropic, Gemini, Groq])
def test_an_answer_that_thinking_cuts_short_is_asked_again_with_the_same_schema(run_on, kind):
    def answer(chat):
        # It did not think at the check. Now it leaves room for only the start of its first answer.
        provider.thinking = provider.thinking or (20_000 if kind is OpenAI else chat.limit - 5)
        return well(chat)

    provider = kind(answer, thinking=0)
    assert_worked(run_on(provider))
    assert provider.had("cut off")
    assert provider.had("answered")[0].format == provider.had("cut off")[0].format


def test_thinking_counts_against_the_limit_on_tokens(run_on):
    provider = Gemini(well)
    run = run_on(provider, "--llm-tokens=10000")
    assert "reached --llm-tokens" in run.stderr
    assert run.report["model"]["answer_tokens"] > 2 * provider.thinking
    assert max(chat.limit for chat in provider.chats) < 10_000


@pytest.mark.parametrize(
    ("kind", "settings", "refusals"),
    [
        (OpenAI, {"output_limit": 4096}, 2),
        (Gemini, {"output_limit": 4096, "has_system_role": False}, 1),
        (OpenRouter, {"output_limit": 4096}, 0),
        (OpenRouter, {"credit": 4096}, 1),
    ],
)
def test_no_more_tokens_are_asked_for_than_are_allowed(run_on, kind, settings, refusals):
    provider = kind(well, **settings)
    assert_worked(run_on(provider))
    assert {chat.limit for chat in provider.had("answered")} == {4096}
    assert len(provider.had("refused")) == refusals


@pytest.mark.parametrize(
    ("kind", "settings", "least", "most", "notice"),
    [
        (Azure, {}, 5000, 128_000, "taken to be 128000"),
        (Ollama, {"window": 32_768}, 5000, 32_768, "a window of 32768"),
        (Ollama, {"tells_window": False}, 0, 4096, "taken to be 4096"),
    ],
)
def test_prompts_fill_the_window_and_no_more(run_on, kind, settings, least, most, notice):
    provider = kind(well, **settings)
    run = run_on(provider, source=LONG)
    assert_worked(run, *[CUT] * (most < 6000))
    assert least < max(chat.prompt_tokens for chat in provider.had("answered")) < most
    assert run.stderr.count(notice) == 1


def test_a_window_larger_than_the_servers_is_warned_of(run_on):
    assert_worked(run_on(Ollama(well), "--llm-window=32768"), "more than the 4096 tokens")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(OpenAI, {"tokens_a_minute": 10_000}), (Groq, {"tokens_a_minute": 6000}), (DeepSeek, {"window": 6000})],
)
def test_a_request_that_is_too_large_shrinks_the_window(run_on, kind, settings):
    is_cut = 6000 in settings.values()
    assert_worked(run_on(kind(well, **settings), source=LONG), "overflowed", *[CUT] * is_cut)


@pytest.mark.parametrize("kind", [OpenAI, Anthropic, Gemini])
def test_the_large_request_for_a_harness_keeps_its_schema(run_on, kind):
    provider = kind(lambda chat: '{"code": "", "properties": [], "remove": []}')
    assert not warnings_of(run_on(provider, "--calls=2000", method="harness"))
    (asked,) = (chat for chat in provider.had("answered") if "Improve the harness" in chat.prompt)
    assert asked.format == "json_schema" and asked.limit >= 6000


def test_code_that_is_not_escaped_is_understood_even_if_the_server_refuses_it(run_on):
    assert_worked(run_on(Groq(lambda chat: well(chat).replace('"fund": 50', '"fund": "f() {\n\tg();\n}"'))))


def test_an_error_with_the_status_200_is_tried_again(run_on):
    provider = OpenRouter(failing_first(1, RefusalError(502, "The model is down")))
    assert_worked(run_on(provider), "HTTP 502: The model is down")
    assert provider.had("refused")[0].body == provider.had("answered")[0].body


def test_a_delay_in_the_body_is_obeyed(run_on):
    times = []
    details = [{"violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]}, {"retryDelay": "1s"}]
    limited = failing_first(1, RefusalError(429, "You exceeded your current quota", details=details))
    assert_worked(run_on(Gemini(lambda chat: times.append(time.monotonic()) or limited(chat))), "busy")
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("kind", "refusal", "cause"),
    [
        (OpenAI, RefusalError(429, "You exceeded your quota", code="insufficient_quota"), "429: You exceeded"),
        (Gemini, RefusalError(429, "Quota exceeded for metric: requests, limit: 0, model: x"), "429: Quota exceeded"),
        (
            Gemini,
            RefusalError(429, "No more", details=[{"violations": [{"quotaId": "RequestsPerDay"}]}]),
            "429: No more",
        ),
        (Gemini, RefusalError(400, "API key not valid."), "400: API key not valid.\nThe key comes from"),
        (OpenRouter, OpenRouter.relayed(f"Bad max_tokens for {KEY}"), "400: Bad max_tokens for ***"),
    ],
)
def test_the_check_shows_what_a_provider_refuses(run_on, kind, refusal, cause):
    def validate(chat):
        raise refusal

    run_on(kind(well, validate=validate)).assert_refused(cause)


@pytest.mark.parametrize(
    "refusal",
    [
        RefusalError(400, "It was filtered", code="content_filter"),
        RefusalError(403, "It was filtered", metadata={"flagged_input": "x"}),
    ],
)
def test_a_filter_does_not_end_the_asking(run_on, refusal):
    assert_worked(run_on(OpenRouter(failing_first(6, refusal)), method=None), "declined to answer: HTTP 40")
