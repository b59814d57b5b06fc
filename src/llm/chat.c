#include "llm/chat.h"

#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

enum {
    REPLY_SIZE_LIMIT = 1 << 20,
    LISTING_SIZE_LIMIT = 16 << 20,
    SHOWN_FAULT = 300,
    SHOWN_MODELS = 8,
    LOADING_SECONDS = 300,
    SECRET_LENGTH = 8, // a shorter key is a placeholder, and blanking it out would damage answers
};

bool chat_init(Chat *chat, const char *url, const char *model, const char *key, Error *error) {
    static const char suffix[] = "/chat/completions";
    *chat = (Chat){.http = http_new(), .model = model, .key = key};
    if (!url_parse(&chat->arena, &chat->url, url, error)) return false;
    char *base = arena_string(&chat->arena, chat->url.path);
    while (string_ends_with(base, "/")) base[strlen(base) - 1] = '\0';
    if (string_ends_with(base, suffix)) base[strlen(base) - strlen(suffix)] = '\0';
    chat->base = strlen(chat->url.path) > 1 ? base : "/v1";
    return true;
}

void chat_free(Chat *chat) {
    http_free(chat->http);
    arena_free(&chat->arena);
}

static json_t *document_of(const Text *body) {
    return json_loadb(text_string(body), body->length, JSON_ALLOW_NUL, NULL);
}

// Some servers quote a key that they refuse. JSON is written afresh first, since escapes could hide the key.
static void blank_out_key(const Chat *chat, Text *body) {
    size_t length = chat->key ? strlen(chat->key) : 0;
    if (length < SECRET_LENGTH || !body->length) return;
    json_t *document = document_of(body);
    char *plain = document ? json_dumps(document, JSON_COMPACT) : NULL;
    if (plain) text_clear(body);
    if (plain) text_add(body, plain);
    free(plain);
    json_decref(document);
    for (char *found; (found = memmem(body->data, body->length, chat->key, length));)
        memset(found, *found == '*' ? '#' : '*', length);
}

// Gives the reply's document too, if it is JSON.
static HttpReply exchange(Chat *chat, const char *path, HttpRequest request, json_t **document) {
    Arena arena = {0};
    request.url = url_with_path(&arena, &chat->url, path);
    request.is_local = chat->url.is_local;
    request.bearer = chat->key;
    HttpReply reply = http_send(chat->http, &request);
    blank_out_key(chat, &reply.body);
    *document = document_of(&reply.body);
    arena_free(&arena);
    return reply;
}

// Each server keeps its message in a place of its own.
static const char *message_of(const HttpReply *reply, const json_t *document) {
    static const char *const places[] = {"error.message", "error", "message", "detail"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_string_at(document, places[i])) return json_string_at(document, places[i]);
    return text_string(&reply->body);
}

static const char *describe(Arena *arena, const Chat *chat, const HttpReply *reply, const json_t *document) {
    if (reply->ending != HTTP_ANSWERED) return reply->fault;
    Bytes message = bytes_of_string(url_blot_out(arena, &chat->url, message_of(reply, document)));
    Text text = {0};
    text_printf(&text, "HTTP %ld%s", reply->status, message.size ? ": " : "");
    text_add_escaped(&text, (Bytes){message.data, MIN(message.size, SHOWN_FAULT)}, "");
    return text_finish(&text, arena);
}

// Ollama lists "llama3" as "llama3:latest", and Gemini puts "models/" before each name.
static bool is_name_of(const char *listed, const char *model) {
    if (string_starts_with(listed, "models/") && string_equal(listed + strlen("models/"), model)) return true;
    return string_starts_with(listed, model) &&
           (!listed[strlen(model)] || string_equal(listed + strlen(model), ":latest"));
}

static size_t window_of(Chat *chat, const json_t *entry) {
    static const char *const places[] = {"max_model_len", "context_length", "context_window"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_integer_value(json_at(entry, places[i])) > 0)
            return (size_t)json_integer_value(json_at(entry, places[i]));
    const char *owner = json_string_at(entry, "owned_by");
    if (!owner || !string_equal(owner, "llamacpp") || !string_ends_with(chat->base, "/v1")) return 0;
    // Its listing has only the window that the model was trained with.
    json_t *properties;
    const char *path = arena_printf(&chat->arena, "%.*s/props", (int)(strlen(chat->base) - strlen("/v1")), chat->base);
    HttpReply reply =
        exchange(chat, path, (HttpRequest){.seconds = CHAT_CHECK_SECONDS, .size_limit = REPLY_SIZE_LIMIT}, &properties);
    json_int_t window = json_integer_value(json_at(properties, "default_generation_settings.n_ctx"));
    json_decref(properties);
    text_free(&reply.body);
    return (size_t)MAX(window, 0);
}

// A provider with a long list may also take names that are not on it, so there a request decides. A server with one
// model answers to any name, which would hide a mistake.
static bool find_model(Chat *chat, const json_t *models, size_t *window, Error *error) {
    Text names = {0};
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *listed = json_string_at(json_array_get(models, i), "id");
        if (listed && is_name_of(listed, chat->model)) {
            *window = window_of(chat, json_array_get(models, i));
            text_free(&names);
            return true;
        }
        if (i) text_add(&names, ", ");
        text_add_printable(&names, listed ? listed : "");
    }
    bool is_lacking = json_array_size(models) && json_array_size(models) <= SHOWN_MODELS;
    if (is_lacking)
        error_format(error, "%s has no model %s, only %s", chat->url.origin, chat->model, text_string(&names));
    text_free(&names);
    return !is_lacking;
}

// llama-server answers 503 until it has loaded its model.
static HttpReply ask_for_listing(Chat *chat, json_t **listing) {
    const char *path = arena_printf(&chat->arena, "%s/models", chat->base);
    for (int waited = 0;; waited++) {
        HttpReply reply = exchange(
            chat, path, (HttpRequest){.seconds = CHAT_CHECK_SECONDS, .size_limit = LISTING_SIZE_LIMIT}, listing);
        if (reply.status != 503 || !strstr(text_string(&reply.body), "Loading") || waited == LOADING_SECONDS)
            return reply;
        if (!waited) log_progress("Waiting for %s to load its model", chat->url.origin);
        json_decref(*listing);
        text_free(&reply.body);
        sleep(1);
    }
}

bool chat_check_listing(Chat *chat, size_t *window, Error *error) {
    json_t *listing;
    HttpReply reply = ask_for_listing(chat, &listing);
    *window = 0;
    bool passes = reply.ending == HTTP_BROKEN ? FAIL(error, "cannot reach %s: %s", chat->url.origin, reply.fault)
                                              : find_model(chat, json_at(listing, "data"), window, error);
    json_decref(listing);
    text_free(&reply.body);
    return passes;
}

static char *body_of(const Chat *chat, const ChatRequest *request) {
    json_t *body = json_pack("{ss s[{ss ss} {ss ss}] sI}", "model", chat->model, "messages", "role", "system",
                             "content", request->system, "role", "user", "content", request->user,
                             chat->wants_completion_tokens ? "max_completion_tokens" : "max_tokens",
                             (json_int_t)request->token_limit);
    if (!chat->refuses_temperature) json_object_set_new(body, "temperature", json_real(request->temperature));
    if (request->schema && chat->constraint == CONSTRAIN_SCHEMA)
        json_object_set_new(body, "response_format",
                            json_pack("{ss s{ss sb sO}}", "type", "json_schema", "json_schema", "name", "answer",
                                      "strict", true, "schema", request->schema));
    if (request->schema && chat->constraint == CONSTRAIN_JSON)
        json_object_set_new(body, "response_format", json_pack("{ss}", "type", "json_object"));
    char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(3));
    json_decref(body);
    return text;
}

static bool mentions_overflow(const char *body) {
    static const char *const signs[] = {"context length", "context_length",  "context size", "context window",
                                        "too long",       "too many tokens", "max_model_len"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(body, signs[i])) return true;
    return false;
}

static bool adapt(Chat *chat, const ChatRequest *request, const char *body) {
    if (!chat->wants_completion_tokens && strstr(body, "max_completion_tokens"))
        return chat->wants_completion_tokens = true;
    if (!chat->refuses_temperature && strstr(body, "temperature")) return chat->refuses_temperature = true;
    bool is_about_shape = strstr(body, "response_format") || strcasestr(body, "schema") || strcasestr(body, "grammar");
    if (!is_about_shape || !request->schema || chat->constraint == CONSTRAIN_NOTHING) return false;
    chat->constraint++;
    return true;
}

static ChatEnding classify_failure(Chat *chat, const ChatRequest *request, const HttpReply *reply) {
    const char *body = text_string(&reply->body);
    switch (reply->status) {
    case 401:
    case 402:
    case 403:
    case 404:
    case 405: return CHAT_REFUSED;
    case 408:
    case 429: return CHAT_BUSY;
    default:
        if (reply->status == 413 || mentions_overflow(body)) return CHAT_OVERFLOW;
        if (adapt(chat, request, body)) return CHAT_ADAPTED;
        return reply->status >= 500 ? CHAT_BUSY : CHAT_REFUSED;
    }
}

static void read_completion(ChatReply *reply, Arena *arena, const json_t *document) {
    const json_t *choice = json_array_get(json_at(document, "choices"), 0);
    const char *content = json_string_at(choice, "message.content"), *reason = json_string_at(choice, "finish_reason");
    reply->content = arena_string(arena, content ? content : "");
    reply->prompt_tokens = (uint32_t)json_integer_value(json_at(document, "usage.prompt_tokens"));
    reply->answer_tokens = (uint32_t)json_integer_value(json_at(document, "usage.completion_tokens"));
    // Not every server shows the reasoning: then the answer has not even begun.
    reply->has_reasoned =
        !strchr(reply->content, '{') || json_string_length(json_at(choice, "message.reasoning_content")) ||
        json_string_length(json_at(choice, "message.reasoning")) || strstr(reply->content, "<think>") ||
        json_integer_value(json_at(document, "usage.completion_tokens_details.reasoning_tokens"));
    reply->ending = !choice ? CHAT_NONSENSE : reason && string_equal(reason, "length") ? CHAT_CUT_OFF : CHAT_ANSWERED;
}

ChatReply chat_send(Chat *chat, Arena *arena, const ChatRequest *request, const atomic_bool *stop) {
    static const ChatEnding endings[] = {[HTTP_BROKEN] = CHAT_BROKEN,
                                         [HTTP_LATE] = CHAT_LATE,
                                         [HTTP_TOO_LARGE] = CHAT_TOO_LARGE,
                                         [HTTP_ABANDONED] = CHAT_ABANDONED};
    char *body = body_of(chat, request);
    if (!body) return (ChatReply){.ending = CHAT_REFUSED, .content = "", .fault = "the request is not valid UTF-8"};
    json_t *document;
    HttpReply http = exchange(
        chat, arena_printf(arena, "%s/chat/completions", chat->base),
        (HttpRequest){.body = body, .seconds = chat->seconds, .size_limit = REPLY_SIZE_LIMIT, .stop = stop}, &document);
    ChatReply reply = {.content = "", .fault = describe(arena, chat, &http, document), .retry_after = http.retry_after};
    if (http.ending != HTTP_ANSWERED)
        reply.ending = endings[http.ending];
    else if (http.status == 200)
        read_completion(&reply, arena, document);
    else
        reply.ending = classify_failure(chat, request, &http);
    json_decref(document);
    text_free(&http.body);
    free(body);
    return reply;
}
