#include "base/rpc.h"

#include <math.h>

#include "base/clock.h"
#include "base/thread.h"
#include "base/vector.h"

enum { BATCH_LIMIT = 32, REPLY_SIZE_LIMIT = 32 << 20, MESSAGE_LIMIT = 300 };
enum { BUSY_TRIES = 8, BROKEN_TRIES = 3 };
enum {
    TOO_MANY_REQUESTS = 429,
    SERVER_ERROR = 500,
    UNAVAILABLE = 503,
    LIMIT_EXCEEDED = -32005
}; // the last is from EIP-1474
static const double TIMEOUT = 30, FIRST_PAUSE = 0.1, LONGEST_PAUSE = 60;

struct Rpc {
    Url url;
    double rate;
    atomic_size_t batch_limit;
    pthread_mutex_t lock;
    VECTOR(Http *) idle;
    double next_turn; // nothing is sent before this time
    Arena arena;
};

typedef enum RpcResult { ANSWERED, BUSY, BROKEN, BATCH_REFUSED, FAILED } RpcResult;

Rpc *rpc_new(const char *url, double rate, Error *error) {
    Rpc *rpc = NEW(Rpc);
    *rpc = (Rpc){.rate = rate, .batch_limit = BATCH_LIMIT, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (url_parse(&rpc->arena, &rpc->url, url, error)) return rpc;
    rpc_free(rpc);
    return NULL;
}

void rpc_free(Rpc *rpc) {
    if (!rpc) return;
    FOR_EACH (http, &rpc->idle) http_free(*http);
    vector_free(&rpc->idle);
    arena_free(&rpc->arena);
    free(rpc);
}

const char *rpc_origin(const Rpc *rpc) {
    return rpc->url.origin;
}

// Quotes the server, which may repeat the key that it was sent.
static void add_message(const Rpc *rpc, Error *error, const char *message) {
    Arena arena = {0};
    const char *safe = url_blot_out(&arena, &rpc->url, message);
    text_add(&error->text, ": ");
    text_add_printable(&error->text, string_clip(&arena, safe, MESSAGE_LIMIT));
    arena_free(&arena);
}

static RpcResult judge_error(const Rpc *rpc, const json_t *answer, Error *error) {
    const char *message = json_string_at(answer, "error.message");
    if (!message) message = json_string_at(answer, "error");
    if (message) add_message(rpc, error, message);
    json_int_t code = json_integer_value(json_at(answer, "error.code"));
    bool is_busy =
        code == TOO_MANY_REQUESTS || code == LIMIT_EXCEEDED || (message && strcasestr(message, "rate limit"));
    return is_busy ? BUSY : FAILED;
}

// The answers to a batch may come in any order.
static const json_t *answer_to(const json_t *document, size_t id) {
    for (size_t i = 0; i < json_array_size(document); i++) {
        const json_t *answer = json_array_get(document, i), *given = json_object_get(answer, "id");
        if (json_is_integer(given) && json_integer_value(given) == (json_int_t)id) return answer;
    }
    return json_is_object(document) ? document : NULL;
}

static RpcResult read_reply(const Rpc *rpc, const HttpReply *reply, const json_t *batch, json_t *results,
                            Error *error) {
    const char *origin = rpc->url.origin;
    if (reply->ending != HTTP_ANSWERED) {
        error_format(error, "the node at %s gave no answer: %s", origin, reply->fault);
        return reply->ending == HTTP_BROKEN ? BROKEN : FAILED;
    }
    json_t *document = json_loads(text_string(&reply->body), 0, NULL);
    size_t count = json_array_size(batch);
    RpcResult verdict = ANSWERED;
    if (reply->status != 200 || !document || (count > 1 && !json_is_array(document))) {
        error_format(error, "the node at %s answered with HTTP status %ld%s", origin, reply->status,
                     reply->status == 200 && !document ? ", but not in JSON" : "");
        verdict = judge_error(rpc, document, error);
        if (reply->status == TOO_MANY_REQUESTS || reply->status == UNAVAILABLE) verdict = BUSY;
        if (verdict == FAILED && reply->status >= SERVER_ERROR) verdict = BROKEN;
        if (verdict == FAILED && count > 1) verdict = BATCH_REFUSED;
    }
    for (size_t id = 0; verdict == ANSWERED && id < count; id++) {
        const json_t *answer = answer_to(document, id);
        if (json_array_append(results, json_object_get(answer, "result")) == 0) continue;
        error_format(error, "the node at %s gave no result for %s", origin,
                     json_string_at(json_array_get(batch, id), "method"));
        verdict = judge_error(rpc, answer ? answer : json_array_get(document, 0), error);
        // Behind a provider's URL are many nodes, and the next may have what this one lacks.
        if (verdict == FAILED) verdict = !answer && count > 1 ? BATCH_REFUSED : BROKEN;
    }
    json_decref(document);
    return verdict;
}

// Waits for the batch's turn, sends it, and puts the next turn off if the server asks for that.
static RpcResult exchange(Rpc *rpc, const json_t *batch, json_t *results, int tries, const atomic_bool *stop,
                          Error *error) {
    size_t count = json_array_size(batch);
    pthread_mutex_lock(&rpc->lock);
    double now = clock_seconds(), turn = MAX(rpc->next_turn, now);
    if (rpc->rate) rpc->next_turn = turn + (double)count / rpc->rate;
    Http *http = rpc->idle.count ? rpc->idle.items[--rpc->idle.count] : http_new();
    pthread_mutex_unlock(&rpc->lock);

    if (turn > now) thread_wait(turn - now, stop);
    char *body = memory_checked(json_dumps(count > 1 ? batch : json_array_get(batch, 0), JSON_COMPACT));
    HttpReply reply = http_send(http, &(HttpRequest){rpc->url.whole, rpc->url.is_local, body, .seconds = TIMEOUT,
                                                     .size_limit = REPLY_SIZE_LIMIT, .stop = stop});
    RpcResult verdict = read_reply(rpc, &reply, batch, results, error);
    double pause = MIN(MAX(reply.retry_after, ldexp(FIRST_PAUSE, tries)), LONGEST_PAUSE);
    text_free(&reply.body);
    free(body);

    pthread_mutex_lock(&rpc->lock);
    if (verdict == BUSY || verdict == BROKEN) rpc->next_turn = MAX(rpc->next_turn, clock_seconds() + pause);
    vector_push(&rpc->idle, http);
    pthread_mutex_unlock(&rpc->lock);
    return verdict;
}

// The calls from `first` on, as far as one batch goes.
static json_t *batch_of(const json_t *calls, size_t first, size_t limit) {
    json_t *batch = json_array();
    for (size_t id = 0; id < limit && first + id < json_array_size(calls); id++) {
        const json_t *call = json_array_get(calls, first + id);
        json_array_append_new(batch, json_pack("{ss sI sO sO}", "jsonrpc", "2.0", "id", (json_int_t)id, "method",
                                               json_array_get(call, 0), "params", json_array_get(call, 1)));
    }
    return batch;
}

json_t *rpc_send(Rpc *rpc, json_t *calls, const atomic_bool *stop, Error *error) {
    json_t *results = json_array();
    bool may_go_on = true;
    for (int tries = 0; may_go_on && json_array_size(results) < json_array_size(calls);) {
        size_t done = json_array_size(results);
        json_t *batch = batch_of(calls, done, rpc->batch_limit);
        RpcResult verdict = exchange(rpc, batch, results, tries, stop, error);
        if (verdict == BATCH_REFUSED) rpc->batch_limit = json_array_size(batch) / 2;
        tries = json_array_size(results) > done || verdict == BATCH_REFUSED ? 0 : tries + 1;
        may_go_on = verdict != FAILED && tries < (verdict == BROKEN ? BROKEN_TRIES : BUSY_TRIES);
        json_decref(batch);
    }
    json_decref(calls);
    if (may_go_on) {
        error_free(error);
        return results;
    }
    json_decref(results);
    return NULL;
}
