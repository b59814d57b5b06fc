// Where a model is served, and exchanges with that server that never let its key out.
#pragma once

#include "base/http.h"
#include "base/json.h"

typedef struct Endpoint {
    Http *http;
    Url url;
    const char *base; // the path before /chat/completions
    const char *model;
    const char *key; // may be null
    Arena arena;
} Endpoint;

// The URL is the API's base, such as http://127.0.0.1:8080/v1. Free the endpoint even if this fails.
MUST_USE bool endpoint_init(Endpoint *endpoint, const char *url, const char *model, const char *key, Error *error);
void endpoint_free(Endpoint *endpoint);

// The key is blanked out of both its parts.
typedef struct EndpointReply {
    HttpReply http;
    json_t *document; // null unless the body is JSON
} EndpointReply;

// Sends the request to a path on the server. The key is its bearer, unless it has headers of its own.
EndpointReply endpoint_exchange(Endpoint *endpoint, const char *path, HttpRequest request);
void endpoint_reply_free(EndpointReply *reply);

// The start of what the server said, as one line of safe text without secrets.
const char *endpoint_quote(const Endpoint *endpoint, Arena *arena, const char *said);

// A count that a server gave at this path; 0 for none.
static inline size_t count_at(const json_t *object, const char *path) {
    json_int_t count = json_integer_value(json_at(object, path));
    return count > 0 && count <= UINT32_MAX ? (size_t)count : 0;
}

// How long a check before fuzzing waits for an answer.
static const double ENDPOINT_CHECK_SECONDS = 4;
