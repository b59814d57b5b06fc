// HTTP requests that exchange JSON, over libcurl. Redirects are not followed, so data goes only where it was sent.
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct HttpRequest {
    const char *url;
    bool is_local;           // no proxy is used
    const char *body;        // JSON to post; null for a GET
    const char *bearer;      // a key; may be null
    double seconds;          // for the whole exchange
    size_t size_limit;       // of the reply
    const atomic_bool *stop; // abandons the request within a few milliseconds; may be null
    Strings headers;         // any more, each as "Name: value"
} HttpRequest;

typedef enum HttpEnding {
    HTTP_ANSWERED, // with any status
    HTTP_BROKEN,   // no connection could be made, or it was lost
    HTTP_LATE,     // the request was sent, and the time ran out
    HTTP_TOO_LARGE,
    HTTP_ABANDONED,
} HttpEnding;

// Whoever declared it frees its body.
typedef struct HttpReply {
    HttpEnding ending;
    long status;
    double retry_after; // seconds; 0 without that header
    Text body;
    const char *fault; // libcurl's words, unless it was answered; they never hold the URL
} HttpReply;

// Keeps connections open between requests. One thread uses it at a time.
typedef struct Http Http;

Http *http_new(void);
void http_free(Http *http);

HttpReply http_send(Http *http, const HttpRequest *request);

typedef struct Url {
    const char *origin; // "https://host:port", without a user or password, so that it may be shown
    const char *path;
    const char *whole;
    bool is_local; // its host is this machine's loopback
} Url;

// Takes http and https only. The error does not repeat the text, which may hold a secret.
MUST_USE bool url_parse(Arena *arena, Url *url, const char *text, Error *error);

// The whole URL with another path.
const char *url_with_path(Arena *arena, const Url *url, const char *path);

// A copy of what a server said, with stars for each part of its URL beyond the origin: any of those may be a key.
const char *url_blot_out(Arena *arena, const Url *url, const char *text);
