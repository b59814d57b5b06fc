#include "llm/chat.h"

#include <stdlib.h>

enum { REPLY_SIZE_LIMIT = 1 << 20 };

#define MENTIONS(text, ...) mentions(text, (const char *const[]){__VA_ARGS__, NULL})

static bool mentions(const char *text, const char *const *signs) {
    while (*signs && !strcasestr(text, *signs)) signs++;
    return *signs;
}

static const char *text_at(const json_t *object, const char *path) {
    const char *text = json_string_at(object, path);
    return text ? text : "";
}

// A server's error, whichever way it came.
typedef struct Complaint {
    long status;
    const char *message;
    const json_t *report; // what holds the "error"; may be null
    const char *body;
} Complaint;

// Each server keeps its message in a place of its own. OpenRouter's may be only that another server had one.
static const char *message_of(Arena *arena, const json_t *report, const char *otherwise) {
    static const char *const places[] = {"error.message", "error", "message", "detail"};
    const char *relayed = json_string_at(report, "error.metadata.raw");
    if (relayed) {
        json_t *inner = json_loads(relayed, 0, NULL);
        const char *message = arena_string(arena, message_of(arena, inner, relayed));
        json_decref(inner);
        return message;
    }
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_string_at(report, places[i])) return json_string_at(report, places[i]);
    return otherwise;
}

// Its status is 200 only if there is no error. Gemini puts its own in a list. A server that has sent its status
// before the model fails has only the body left to say so.
static Complaint complaint_of(Arena *arena, const EndpointReply *reply) {
    const json_t *report = json_is_array(reply->document) ? json_array_get(reply->document, 0) : reply->document;
    const json_t *choice = json_array_get(json_at(report, "choices"), 0);
    long status = reply->http.status;
    if (status == 200 && choice && MENTIONS(text_at(choice, "finish_reason"), "error", "insufficient_system")) {
        report = choice;
        status = 500;
    } else if (status == 200 && !choice && json_at(report, "error")) {
        status = 400;
    }
    size_t code = count_at(report, "error.code");
    if (status != reply->http.status && code >= 400) status = (long)code;
    const char *body = text_string(&reply->http.body);
    return (Complaint){status, message_of(arena, report, body), report, body};
}

static bool is_overflow(const Complaint *complaint) {
    return complaint->status == 413 || MENTIONS(text_at(complaint->report, "error.code"), "context_length") ||
           MENTIONS(complaint->message, "context length", "context size", "context window", "context limit",
                    "is too long", "too many tokens", "max_model_len", "input token count", "reduce the length");
}

// Waiting helps only against a limit on the rate, and only if the request alone is within it.
static ChatEnding classify_limit(const Complaint *complaint) {
    if (MENTIONS(complaint->message, "request too large")) return CHAT_OVERFLOW;
    return MENTIONS(complaint->body, "insufficient_quota", "PerDay", "limit: 0,") ? CHAT_REFUSED : CHAT_BUSY;
}

static ChatEnding classify(Quirks *quirks, const ChatRequest *request, const Complaint *complaint) {
    const char *message = complaint->message;
    long status = complaint->status;
    if (MENTIONS(text_at(complaint->report, "error.code"), "content_filter", "invalid_prompt") ||
        json_at(complaint->report, "error.metadata.flagged_input"))
        return CHAT_DECLINED;
    if (status == 408) return CHAT_BUSY;
    if (status == 429) return classify_limit(complaint);
    if (status == 402) return quirks_learn_limit(quirks, request, message) ? CHAT_ADAPTED : CHAT_REFUSED;
    if (status < 400 || (status > 400 && status <= 405)) return CHAT_REFUSED;
    if (MENTIONS(message, "output limit was reached")) return CHAT_CUT_OFF;
    if (is_overflow(complaint)) return CHAT_OVERFLOW;
    if (quirks_learn_limit(quirks, request, message) || quirks_learn(quirks, request, message)) return CHAT_ADAPTED;
    // Gemini refuses a schema that is too complex without saying what is wrong.
    bool may_be_schema = status < 500 || MENTIONS(message, "response_format", "schema", "grammar");
    if (may_be_schema && quirks_loosen(quirks, request)) return CHAT_ADAPTED;
    return status >= 500 ? CHAT_BUSY : CHAT_REFUSED;
}

static void read_complaint(ChatReply *reply, Arena *arena, Quirks *quirks, const ChatRequest *request,
                           const Complaint *complaint) {
    // Groq checks the JSON once it is written, and is stricter than we need.
    const char *written = json_string_at(complaint->report, "error.failed_generation");
    if (!written)
        reply->ending = classify(quirks, request, complaint);
    else if (!*written || string_starts_with(written, "max completion tokens reached"))
        reply->ending = CHAT_CUT_OFF;
    else
        reply->content = arena_string(arena, written);
    reply->has_reasoned = reply->ending == CHAT_CUT_OFF;
    if (reply->ending == CHAT_CUT_OFF) reply->answer_tokens = request->token_limit;
    const json_t *details = json_at(complaint->report, "error.details");
    for (size_t i = 0; i < json_array_size(details) && reply->retry_after <= 0; i++)
        reply->retry_after = (double)strtoul(text_at(json_array_get(details, i), "retryDelay"), NULL, 10);
}

// The content is a string, or a list of parts of which some may be reasoning.
static void read_message(ChatReply *reply, Arena *arena, const json_t *message) {
    const json_t *parts = json_at(message, "content");
    Text content = {0};
    text_add(&content, text_at(message, "content"));
    for (size_t i = 0; i < json_array_size(parts); i++) {
        text_add(&content, text_at(json_array_get(parts, i), "text"));
        if (json_at(json_array_get(parts, i), "thinking")) reply->has_reasoned = true;
    }
    reply->content = text_finish(&content, arena);
    reply->has_reasoned |=
        *text_at(message, "reasoning_content") || *text_at(message, "reasoning") || strstr(reply->content, "<think>");
}

static void read_usage(ChatReply *reply, const json_t *usage) {
    size_t prompt = count_at(usage, "prompt_tokens"), written = count_at(usage, "completion_tokens");
    size_t total = count_at(usage, "total_tokens");
    reply->prompt_tokens = prompt;
    // Gemini counts its thinking only in the total.
    reply->answer_tokens = prompt && total > prompt + written ? total - prompt : written;
    reply->has_reasoned |=
        reply->answer_tokens > written || count_at(usage, "completion_tokens_details.reasoning_tokens");
}

// Not every server shows the reasoning. Then the answer has not even begun, or is too short for the tokens it took.
static bool has_hidden_reasoning(const ChatReply *reply, const ChatRequest *request) {
    if (!request->schema) return !*reply->content;
    return !strchr(reply->content, '{') || strlen(reply->content) < 2 * reply->answer_tokens;
}

static void read_completion(ChatReply *reply, Arena *arena, const Chat *chat, const ChatRequest *request,
                            const json_t *document) {
    const json_t *choice = json_array_get(json_at(document, "choices"), 0);
    const char *reason = text_at(choice, "finish_reason"), *refusal = text_at(choice, "message.refusal");
    read_message(reply, arena, json_at(choice, "message"));
    read_usage(reply, json_at(document, "usage"));
    if (!choice) {
        reply->ending = CHAT_NONSENSE;
    } else if (*refusal || MENTIONS(reason, "content_filter", "refusal")) {
        reply->ending = CHAT_DECLINED;
        reply->fault = endpoint_quote(&chat->endpoint, arena, *refusal ? refusal : reason);
    } else if (MENTIONS(reason, "length")) {
        reply->ending = CHAT_CUT_OFF;
        reply->has_reasoned |= has_hidden_reasoning(reply, request);
    }
}

static ChatReply read_reply(Chat *chat, Arena *arena, const ChatRequest *request, const EndpointReply *sent_back) {
    static const ChatEnding endings[] = {[HTTP_BROKEN] = CHAT_BROKEN,
                                         [HTTP_LATE] = CHAT_LATE,
                                         [HTTP_TOO_LARGE] = CHAT_TOO_LARGE,
                                         [HTTP_ABANDONED] = CHAT_ABANDONED};
    const HttpReply *http = &sent_back->http;
    if (http->ending != HTTP_ANSWERED) return (ChatReply){endings[http->ending], .content = "", .fault = http->fault};
    Complaint complaint = complaint_of(arena, sent_back);
    const char *said = endpoint_quote(&chat->endpoint, arena, complaint.message);
    ChatReply reply = {CHAT_ANSWERED, .content = "", .retry_after = http->retry_after,
                       .fault = arena_printf(arena, "HTTP %ld%s%s", complaint.status, *said ? ": " : "", said)};
    if (complaint.status != 200) {
        read_complaint(&reply, arena, &chat->quirks, request, &complaint);
    } else {
        quirks_confirm(&chat->quirks, request);
        read_completion(&reply, arena, chat, request, sent_back->document);
    }
    return reply;
}

ChatReply chat_send(Chat *chat, Arena *arena, const ChatRequest *request, const atomic_bool *stop) {
    char *body = request_body(&chat->quirks, chat->endpoint.model, request);
    if (!body) return (ChatReply){.ending = CHAT_REFUSED, .content = "", .fault = "the request is not valid UTF-8"};
    EndpointReply sent_back = endpoint_exchange(
        &chat->endpoint, arena_printf(arena, "%s/chat/completions", chat->endpoint.base),
        (HttpRequest){.body = body, .seconds = chat->seconds, .size_limit = REPLY_SIZE_LIMIT, .stop = stop});
    ChatReply reply = read_reply(chat, arena, request, &sent_back);
    endpoint_reply_free(&sent_back);
    free(body);
    return reply;
}
