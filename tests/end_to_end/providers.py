"""Servers on loopback that differ from the chat API as each provider does, by its documents and its users' reports.

An error's text keeps the provider's own key words, since those are what a client has to go by.
"""

import json
import re
import threading
from dataclasses import dataclass
from http.server import ThreadingHTTPServer

import scripted_model
from scripted_model import NAME, Raw

KEY = "key-0123456789"
BOUNDS = {"minItems", "maxItems", "minimum", "maximum"}


class RefusalError(Exception):
    def __init__(self, status, message, **fields):
        self.status, self.message, self.fields = status, message, fields


def nodes_of(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from nodes_of(child)


@dataclass
class Chat:
    """A request for a completion."""

    body: dict
    outcome: str = "refused"  # or "cut off", or "answered"

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def is_check(self):
        return self.prompt.endswith("Ready?")

    @property
    def prompt_tokens(self):
        return len(self.prompt) // 4

    @property
    def limit(self):
        return self.body.get("max_tokens") or self.body["max_completion_tokens"]

    @property
    def format(self):
        return self.body.get("response_format", {}).get("type")

    @property
    def nodes(self):
        is_schema = self.format == "json_schema"
        return list(nodes_of(self.body["response_format"]["json_schema"]["schema"])) if is_schema else []

    @property
    def keywords(self):
        return {keyword for node in self.nodes for keyword in node}


class Handler(scripted_model.Handler):
    def do_GET(self):
        self.serve(lambda: self.server.get(self.path, self.headers))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.serve(lambda: self.server.post(self.path, self.headers, body))

    def serve(self, respond):
        try:
            self.send(Raw(200, respond()))
        except RefusalError as refusal:
            self.send(self.server.report(refusal))


class Provider(ThreadingHTTPServer):
    """The plain API. `answer` maps a Chat to what the model says, and may raise a RefusalError."""

    base = "/v1"
    window, output_limit = 128_000, 64_000
    thinking = 0  # tokens before each answer

    def __init__(self, answer, **settings):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{self.base}"
        self.answer, self.chats = answer, []
        vars(self).update(settings)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def had(self, outcome):
        return [chat for chat in self.chats if chat.outcome == outcome and not chat.is_check]

    def report(self, refusal):
        return Raw(refusal.status, {"error": {"message": refusal.message, **refusal.fields}})

    def authorise(self, headers):
        if headers["Authorization"] != f"Bearer {KEY}":
            raise RefusalError(401, "Incorrect API key provided")

    def entry(self):
        return {"id": NAME}

    def get(self, path, headers):
        if path != f"{self.base}/models":
            raise RefusalError(404, "Not found")
        self.authorise(headers)
        return {"data": [self.entry(), *({"id": f"other-{i}"} for i in range(20))]}

    def post(self, path, headers, body):
        if path != f"{self.base}/chat/completions":
            raise RefusalError(404, "Not found")
        self.authorise(headers)
        chat = Chat(body)
        self.chats.append(chat)
        self.validate(chat)
        text = "Yes" if chat.is_check else self.answer(chat)
        thought = min(self.thinking, chat.limit)
        written = text[: 4 * (chat.limit - thought)]
        chat.outcome = "answered" if written == text else "cut off"
        choice = {"message": {"content": written}, "finish_reason": "stop" if written == text else "length"}
        tokens = thought + len(written) // 4
        usage = {
            "prompt_tokens": chat.prompt_tokens,
            "completion_tokens": tokens,
            "total_tokens": chat.prompt_tokens + tokens,
        }
        self.finish(chat, choice, usage, thought)
        return {"choices": [choice], "usage": usage}

    def validate(self, chat):
        if chat.prompt_tokens + chat.limit > self.window:
            raise RefusalError(400, f"This model's maximum context length is {self.window} tokens.")

    def finish(self, chat, choice, usage, thought):
        """Changes a completion before it is sent."""


class OpenAI(Provider):
    """A model that reasons."""

    thinking = 3000
    tokens_a_minute = 500_000

    def validate(self, chat):
        if "max_tokens" in chat.body and self.thinking:
            raise RefusalError(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if chat.body.get("temperature", 1) != 1 and self.thinking:
            raise RefusalError(400, "Unsupported value: 'temperature'. Only the default (1) value is supported.")
        if chat.limit > self.output_limit:
            most = f"This model supports at most {self.output_limit} completion tokens"
            raise RefusalError(
                400, f"max_tokens is too large: {chat.limit}. {most}, whereas you provided {chat.limit}."
            )
        if (wanted := max(chat.prompt_tokens, chat.limit)) > self.tokens_a_minute:
            rate = f"tokens per min (TPM): Limit {self.tokens_a_minute}, Requested {wanted}"
            raise RefusalError(429, f"Request too large for {NAME} on {rate}.", code="rate_limit_exceeded")
        for node in chat.nodes:
            is_strict = node.get("additionalProperties") is False and node["required"] == list(node["properties"])
            if node["type"] == "object" and not is_strict:
                raise RefusalError(400, "Invalid schema for response_format 'answer'", param="response_format")
        super().validate(chat)

    def finish(self, chat, choice, usage, thought):
        if chat.outcome == "cut off" and thought:
            raise RefusalError(
                400, "Could not finish the message because max_tokens or model output limit was reached."
            )
        choice["message"]["refusal"] = None
        usage["completion_tokens_details"] = {"reasoning_tokens": thought}


class Azure(OpenAI):
    """Its list has models, while a request names a deployment."""

    base = "/openai/v1"
    thinking, output_limit = 0, 16_384

    def entry(self):
        return {"id": "gpt-4o"}

    def validate(self, chat):
        if bounds := BOUNDS & chat.keywords:
            raise RefusalError(400, f"Invalid schema for response_format 'answer': '{min(bounds)}' is not permitted.")
        super().validate(chat)


class Anthropic(Provider):
    """The model is named by an alias. Its thinking shows nowhere."""

    window = 200_000

    def entry(self):
        return {"id": f"{NAME}-20251001", "max_input_tokens": self.window, "max_tokens": self.output_limit}

    def get(self, path, headers):
        if not headers["anthropic-version"]:
            raise RefusalError(400, "anthropic-version: header is required")
        if headers["x-api-key"] != KEY or headers["Authorization"]:
            raise RefusalError(401, "invalid x-api-key")
        if path not in ("/v1/models", f"/v1/models/{NAME}"):
            raise RefusalError(404, "Not found")
        return {"data": [self.entry()], "has_more": False} if path == "/v1/models" else self.entry()

    def validate(self, chat):
        if "temperature" in chat.body and chat.body["temperature"] != 1:
            raise RefusalError(400, "`temperature` is deprecated for this model.")
        if chat.limit > self.output_limit:
            raise RefusalError(400, f"max_tokens: {chat.limit} > {self.output_limit}, which is the maximum allowed")
        if chat.prompt_tokens > self.window:
            raise RefusalError(400, f"prompt is too long: {chat.prompt_tokens} tokens > {self.window} maximum")
        if chat.format == "json_object":
            raise RefusalError(400, "response_format.type: Input should be 'json_schema'")
        for node in chat.nodes:
            where = f"response_format.json_schema.schema: For '{node['type']}' type,"
            if bounds := sorted(BOUNDS - {"minItems"} & set(node)):
                raise RefusalError(400, f"{where} properties {', '.join(bounds)} are not supported")
            if node.get("minItems", 0) > 1:
                raise RefusalError(400, f"{where} 'minItems' values other than 0 or 1 are not supported")
            if not all(re.fullmatch(r"[\w.-]{1,64}", name) for name in node.get("properties", {})):
                raise RefusalError(400, "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'")


class Gemini(Provider):
    base = "/v1beta/openai"
    window, output_limit, thinking = 1_048_576, 65_536, 3000
    has_system_role = True

    def report(self, refusal):
        return Raw(refusal.status, [{"error": {"code": refusal.status, "message": refusal.message, **refusal.fields}}])

    def authorise(self, headers):
        if headers["Authorization"] != f"Bearer {KEY}":
            raise RefusalError(400, "API key not valid. Please pass a valid API key.")

    def entry(self):
        return {"id": f"models/{NAME}", "owned_by": "google"}

    def get(self, path, headers):
        if path != f"/v1beta/models/{NAME}":
            return super().get(path, headers)
        if headers["x-goog-api-key"] != KEY or headers["Authorization"]:
            raise RefusalError(401, "Request had invalid authentication credentials.")
        return {"inputTokenLimit": self.window, "outputTokenLimit": self.output_limit}

    def validate(self, chat):
        if not self.has_system_role and chat.body["messages"][0]["role"] == "system":
            raise RefusalError(400, f"Developer instruction is not enabled for models/{NAME}")
        if chat.prompt_tokens > self.window:
            raise RefusalError(400, f"The input token count ({chat.prompt_tokens}) exceeds the maximum")
        # The real limit on a schema's size is not published. Bounded lists within each other reach it soonest.
        if chat.limit > self.output_limit or sum("maxItems" in node for node in chat.nodes) > 2:
            raise RefusalError(400, "Request contains an invalid argument.")

    def finish(self, chat, choice, usage, thought):
        usage["completion_tokens"] -= thought
        if not choice["message"]["content"]:
            del choice["message"]["content"]


class OpenRouter(Provider):
    base = "/api/v1"
    thinking = 3000
    credit = 10**6  # in tokens

    def report(self, refusal):
        error = {"code": refusal.status, "message": refusal.message, **refusal.fields}
        return Raw(200 if refusal.status >= 500 else refusal.status, "\n \n" + json.dumps({"error": error}))

    def entry(self):
        return {"id": NAME, "context_length": self.window, "top_provider": {"max_completion_tokens": self.output_limit}}

    @staticmethod
    def relayed(message):
        raw = json.dumps({"error": {"message": message}}, indent=2).replace("-", "\\u002d")
        return RefusalError(400, "Provider returned error", metadata={"raw": raw})

    def validate(self, chat):
        if chat.limit < 16:
            raise self.relayed("Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16")
        if chat.limit > self.output_limit:
            raise self.relayed(f"max_tokens (current value: {chat.limit}) must be between 0 and {self.output_limit}")
        if chat.limit > self.credit:
            afford = f"You requested up to {chat.limit} tokens, but can only afford {self.credit}."
            raise RefusalError(402, f"This request requires more credits, or fewer max_tokens. {afford}")
        super().validate(chat)

    def finish(self, chat, choice, usage, thought):
        choice["message"]["reasoning"] = "Hm. " * thought


class Groq(Provider):
    base = "/openai/v1"
    output_limit = 32_768
    tokens_a_minute = 300_000

    def entry(self):
        return {"id": NAME, "context_window": self.window, "max_completion_tokens": self.output_limit}

    def validate(self, chat):
        if chat.format == "json_schema":
            raise RefusalError(400, "This model does not support response format `json_schema`.")
        if chat.limit > self.output_limit:
            raise RefusalError(400, f"`max_tokens` must be less than or equal to `{self.output_limit}`")
        if chat.prompt_tokens + chat.limit > self.tokens_a_minute:
            raise RefusalError(413, f"Request too large on tokens per minute (TPM): Limit {self.tokens_a_minute}")
        if chat.prompt_tokens + chat.limit > self.window:
            raise RefusalError(400, "Please reduce the length of the messages or completion.")

    def finish(self, chat, choice, usage, thought):
        written = choice["message"]["content"]
        try:
            if chat.format:
                json.loads(written)
        except ValueError:
            cut = chat.outcome == "cut off" and "max completion tokens reached before generating a valid document"
            fields = {"code": "json_validate_failed", "failed_generation": cut or written}
            raise RefusalError(400, "Failed to generate JSON.", **fields) from None


class Mistral(Provider):
    thinking = 3000

    def report(self, refusal):
        return Raw(refusal.status, {"object": "error", "message": refusal.message})

    def entry(self):
        return {"id": NAME, "max_context_length": self.window}

    def finish(self, chat, choice, usage, thought):
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": 'Perhaps {"calls": []}'}]}
        choice["message"]["content"] = [thinking, {"type": "text", "text": choice["message"]["content"]}]


class DeepSeek(Provider):
    output_limit, thinking = 8192, 100

    def validate(self, chat):
        if chat.format == "json_schema":
            raise RefusalError(400, "This response_format type is unavailable now")
        if chat.format and "json" not in chat.prompt.lower():
            raise RefusalError(400, "Prompt must contain the word 'json' in some form to use 'response_format'")
        if chat.limit > self.output_limit:
            raise RefusalError(400, f"Invalid max_tokens value, the valid range is [1, {self.output_limit}]")
        super().validate(chat)

    def finish(self, chat, choice, usage, thought):
        choice["message"]["reasoning_content"] = "Hm. " * thought


class LlamaCpp(Provider):
    window = 8192

    def entry(self):
        return {"id": NAME, "owned_by": "llamacpp", "meta": {"n_ctx_train": 131_072}}

    def get(self, path, headers):
        return (
            {"default_generation_settings": {"n_ctx": self.window}} if path == "/props" else super().get(path, headers)
        )


class Ollama(Provider):
    """It refuses no prompt, and tells the window only of a model that it has loaded."""

    window = 4096
    is_loaded, tells_window = False, True

    def entry(self):
        return {"id": f"{NAME}:latest", "owned_by": "library"}

    def get(self, path, headers):
        if path != "/api/ps":
            return super().get(path, headers)
        running = {"name": f"{NAME}:latest"} | ({"context_length": self.window} if self.tells_window else {})
        return {"models": [{"name": "other:latest", "context_length": 65_536}] + [running] * self.is_loaded}

    def post(self, path, headers, body):
        self.is_loaded |= body["model"] == NAME
        return {"done": True, "done_reason": "load"} if path == "/api/generate" else super().post(path, headers, body)

    def validate(self, chat):
        pass


class Vllm(Provider):
    window, thinking = 8192, 1000

    def entry(self):
        return {"id": NAME, "owned_by": "vllm", "max_model_len": self.window}

    def finish(self, chat, choice, usage, thought):
        choice["message"]["reasoning"] = "Hm. " * thought
