#include "llm/endpoint.h"

#include <stdlib.h>

enum {
    QUOTE_LIMIT = 500,
    SECRET_LENGTH = 8, // a shorter key is a placeholder, and blanking it out would damage answers
};

bool endpoint_init(Endpoint *endpoint, const char *url, const char *model, const char *key, Error *error) {
    static const char suffix[] = "/chat/completions";
    *endpoint = (Endpoint){.http = http_new(), .model = model, .key = key};
    if (!url_parse(&endpoint->arena, &endpoint->url, url, error)) return false;
    char *base = arena_string(&endpoint->arena, endpoint->url.path);
    while (string_ends_with(base, "/")) base[strlen(base) - 1] = '\0';
    if (string_ends_with(base, suffix)) base[strlen(base) - strlen(suffix)] = '\0';
    endpoint->base = strlen(endpoint->url.path) > 1 ? base : "/v1";
    return true;
}

void endpoint_free(Endpoint *endpoint) {
    http_free(endpoint->http);
    arena_free(&endpoint->arena);
}

static json_t *document_of(const Text *body) {
    return json_loadb(text_string(body), body->length, JSON_ALLOW_NUL, NULL);
}

// Some servers quote a key that they refuse. JSON is written afresh first, since escapes could hide the key.
static void blank_out_key(const Endpoint *endpoint, Text *body) {
    size_t length = endpoint->key ? strlen(endpoint->key) : 0;
    if (length < SECRET_LENGTH || !body->length) return;
    json_t *document = document_of(body);
    char *plain = document ? json_dumps(document, JSON_COMPACT) : NULL;
    if (plain) text_clear(body);
    if (plain) text_add(body, plain);
    free(plain);
    json_decref(document);
    for (char *found; (found = memmem(body->data, body->length, endpoint->key, length));)
        memset(found, *found == '*' ? '#' : '*', length);
}

EndpointReply endpoint_exchange(Endpoint *endpoint, const char *path, HttpRequest request) {
    Arena arena = {0};
    request.url = url_with_path(&arena, &endpoint->url, path);
    request.is_local = endpoint->url.is_local;
    request.bearer = request.headers.count ? NULL : endpoint->key;
    HttpReply http = http_send(endpoint->http, &request);
    blank_out_key(endpoint, &http.body);
    arena_free(&arena);
    return (EndpointReply){http, document_of(&http.body)};
}

void endpoint_reply_free(EndpointReply *reply) {
    json_decref(reply->document);
    text_free(&reply->http.body);
}

const char *endpoint_quote(const Endpoint *endpoint, Arena *arena, const char *said) {
    // It may come from JSON within JSON, whose escapes hid the key until now.
    Text text = {0};
    text_add(&text, said);
    blank_out_key(endpoint, &text);
    Bytes safe = bytes_of_string(url_blot_out(arena, &endpoint->url, text_string(&text)));
    text_clear(&text);
    text_add_escaped(&text, (Bytes){safe.data, MIN(safe.size, QUOTE_LIMIT)}, "");
    return text_finish(&text, arena);
}
