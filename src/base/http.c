#include "base/http.h"

#include <curl/curl.h>

#include "base/memory.h"
#include "base/vector.h"

enum { POLL_MILLISECONDS = 10, SECRET_LENGTH = 4 };

struct Http {
    CURLM *multi;
};

typedef struct Sink {
    Text *body;
    size_t limit;
} Sink;

Http *http_new(void) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Http *http = NEW(Http);
    http->multi = memory_checked(curl_multi_init());
    return http;
}

void http_free(Http *http) {
    if (!http) return;
    curl_multi_cleanup(http->multi);
    curl_global_cleanup();
    free(http);
}

static size_t receive(char *data, size_t one UNUSED, size_t size, void *context) {
    Sink *sink = context;
    if (size > sink->limit - sink->body->length) return 0;
    text_append(sink->body, data, size);
    return size;
}

// The multi interface, since the simple one may not look at the stop flag for a whole second.
static CURLcode transfer(Http *http, CURL *easy, const atomic_bool *stop) {
    CURLcode code = CURLE_ABORTED_BY_CALLBACK;
    curl_multi_add_handle(http->multi, easy);
    for (int running = 1; !(stop && *stop) && curl_multi_perform(http->multi, &running) == CURLM_OK && running;)
        curl_multi_poll(http->multi, NULL, 0, POLL_MILLISECONDS, NULL);
    int left;
    const CURLMsg *message = curl_multi_info_read(http->multi, &left);
    if (message) code = message->data.result;
    curl_multi_remove_handle(http->multi, easy);
    return code;
}

static HttpEnding ending_of(CURL *easy, CURLcode code) {
    long sent = 0;
    curl_easy_getinfo(easy, CURLINFO_REQUEST_SIZE, &sent);
    switch (code) {
    case CURLE_OK: return HTTP_ANSWERED;
    case CURLE_OPERATION_TIMEDOUT: return sent ? HTTP_LATE : HTTP_BROKEN;
    case CURLE_WRITE_ERROR: return HTTP_TOO_LARGE;
    case CURLE_ABORTED_BY_CALLBACK: return HTTP_ABANDONED;
    default: return HTTP_BROKEN;
    }
}

HttpReply http_send(Http *http, const HttpRequest *request) {
    HttpReply reply = {0};
    Sink sink = {&reply.body, request->size_limit};
    struct curl_slist *headers = memory_checked(curl_slist_append(NULL, "Content-Type: application/json"));
    FOR_EACH (header, &request->headers) headers = memory_checked(curl_slist_append(headers, *header));
    CURL *easy = memory_checked(curl_easy_init());
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "assay/" ASSAY_VERSION);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(request->seconds * 1000) + 1);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &sink);
    // What is meant for this machine must not leave it by way of $http_proxy.
    if (request->is_local) curl_easy_setopt(easy, CURLOPT_PROXY, "");
    if (request->body) curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    if (request->bearer) {
        curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(easy, CURLOPT_XOAUTH2_BEARER, request->bearer);
    }
    CURLcode code = transfer(http, easy, request->stop);
    curl_off_t retry_after = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &retry_after);
    reply.retry_after = (double)retry_after;
    reply.ending = ending_of(easy, code);
    reply.fault = curl_easy_strerror(code);
    curl_easy_cleanup(easy);
    curl_slist_free_all(headers);
    return reply;
}

static const char *part_of(Arena *arena, CURLU *handle, CURLUPart part) {
    char *text = NULL;
    const char *copy = curl_url_get(handle, part, &text, 0) == CURLUE_OK ? arena_string(arena, text) : "";
    curl_free(text);
    return copy;
}

bool url_parse(Arena *arena, Url *url, const char *text, Error *error) {
    CURLU *handle = memory_checked(curl_url());
    bool is_url = curl_url_set(handle, CURLUPART_URL, text, 0) == CURLUE_OK;
    const char *scheme = part_of(arena, handle, CURLUPART_SCHEME), *port = part_of(arena, handle, CURLUPART_PORT);
    const char *host = part_of(arena, handle, CURLUPART_HOST);
    bool is_local = string_equal(host, "localhost") || string_equal(host, "[::1]") ||
                    (string_starts_with(host, "127.") && !host[strspn(host, "0123456789.")]);
    *url = (Url){arena_printf(arena, "%s://%s%s%s", scheme, host, *port ? ":" : "", port),
                 part_of(arena, handle, CURLUPART_PATH), part_of(arena, handle, CURLUPART_URL), is_local};
    curl_url_cleanup(handle);
    return (is_url && (string_equal(scheme, "http") || string_equal(scheme, "https"))) ||
           FAIL(error, "expected a URL that starts with http:// or https://");
}

const char *url_with_path(Arena *arena, const Url *url, const char *path) {
    CURLU *handle = memory_checked(curl_url());
    curl_url_set(handle, CURLUPART_URL, url->whole, 0);
    curl_url_set(handle, CURLUPART_PATH, path, 0);
    const char *whole = part_of(arena, handle, CURLUPART_URL);
    curl_url_cleanup(handle);
    return whole;
}

static const char *unescaped(Arena *arena, const char *text) {
    char *plain = memory_checked(curl_easy_unescape(NULL, text, 0, NULL));
    const char *copy = arena_string(arena, plain);
    curl_free(plain);
    return copy;
}

static void blot_out(char *text, const char *secret) {
    size_t length = strlen(secret);
    for (; length >= SECRET_LENGTH && (text = strstr(text, secret)); text += length) memset(text, '*', length);
}

const char *url_blot_out(Arena *arena, const Url *url, const char *text) {
    char *safe = arena_string(arena, text), *rest = arena_string(arena, url->whole);
    for (char *part; (part = strsep(&rest, ":/@?&=#"));) {
        if (strstr(url->origin, part)) continue;
        blot_out(safe, part);
        blot_out(safe, unescaped(arena, part));
    }
    return safe;
}
