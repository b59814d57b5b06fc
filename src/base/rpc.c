#include "base/rpc.h"

#include <math.h>

#include "base/clock.h"
#include "base/thread.h"
#include "base/vector.h"

enum { BATCH_LIMIT = 32, REPLY_SIZE_LIMIT = 32 << 20, MESSAGE_LIMIT = 300 };
enum { BUSY_TRIES = 10, BROKEN_TRIES = 3 };
enum { BATCHES_BEFORE_GROWTH = 32 }; // a refusal may have had nothing to do with the batch's size
enum { TOO_MANY_REQUESTS = 429, SERVER_ERROR = 500, UNAVAILABLE = 503 };
enum { LIMIT_EXCEEDED = -32005 }; // EIP-1474
// The pauses of a busy server add up to over a minute, since some count calls by the minute.
static const double TIMEOUT = 30, FIRST_PAUSE = 0.125, LONGEST_PAUSE = 60;

struct Rpc {
    Url url;
    double rate;
    pthread_mutex_t lock;
    size_t batch_limit, full_batches; // the second counts those that were answered since the limit changed
    VECTOR(Http *) idle;
    double next_turn; // nothing is sent before this time
    Arena arena;
};

typedef enum RpcResult {
    ANSWERED,
    BUSY,    // the server wants a pause
    BROKEN,  // it may work the next time
    REFUSED, // the same request never will
    FAILED,  // nor is a smaller one worth trying
} RpcResult;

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

// Providers agree on no code for this, and some of their limits do not pass with waiting.
static bool asks_for_pause(long status, json_int_t code, const char *message) {
    static const char *const LASTING[] = {"monthly", "returned more than", "range", "reverted"};
    static const char *const PASSING[] = {"rate limit", "rate exceeded", "request limit", "limited to",
                                          "too many requests"};
    for (size_t i = 0; i < COUNT_OF(LASTING); i++)
        if (strcasestr(message, LASTING[i])) return false;
    for (size_t i = 0; i < COUNT_OF(PASSING); i++)
        if (strcasestr(message, PASSING[i])) return true;
    return status == TOO_MANY_REQUESTS || status == UNAVAILABLE || code == TOO_MANY_REQUESTS || code == LIMIT_EXCEEDED;
}

// For an answer without a result, which may be null. Infura gives some errors bare, and says in others when to retry.
static RpcResult judge_error(const Rpc *rpc, HttpReply *reply, const json_t *answer, Error *error) {
    const json_t *fault = json_object_get(answer, "error") ?: answer;
    const char *message = json_string_value(fault) ?: json_string_at(fault, "message");
    if (message) add_message(rpc, error, message);
    reply->retry_after = MAX(reply->retry_after, json_number_value(json_at(fault, "data.rate.backoff_seconds")));
    const char *words = message ?: answer ? "" : text_string(&reply->body);
    if (asks_for_pause(reply->status, json_integer_value(json_at(fault, "code")), words)) return BUSY;
    // Behind a provider's URL are many nodes, and the next may have what this one lacks.
    return reply->status == 200 || reply->status >= SERVER_ERROR ? BROKEN : REFUSED;
}

// The answers to a batch may come in any order.
static const json_t *answer_to(const json_t *document, size_t id) {
    for (size_t i = 0; i < json_array_size(document); i++) {
        const json_t *answer = json_array_get(document, i), *given = json_object_get(answer, "id");
        if (json_is_integer(given) && json_integer_value(given) == (json_int_t)id) return answer;
    }
    return NULL;
}

static json_t *result_of(const json_t *answer) {
    const json_t *fault = json_object_get(answer, "error");
    return fault && !json_is_null(fault) ? NULL : json_object_get(answer, "result");
}

// What says why a request failed, whichever call that is about.
static const json_t *first_failure(const json_t *document) {
    for (size_t i = 0; i < json_array_size(document); i++)
        if (!result_of(json_array_get(document, i))) return json_array_get(document, i);
    return document;
}

// Adds the results, up to the first call that has none.
static RpcResult read_reply(const Rpc *rpc, HttpReply *reply, const json_t *batch, json_t *results, Error *error) {
    const char *origin = rpc->url.origin;
    if (reply->ending != HTTP_ANSWERED) {
        error_format(error, "the node at %s gave no answer: %s", origin, reply->fault);
        return reply->ending == HTTP_BROKEN ? BROKEN : reply->ending == HTTP_TOO_LARGE ? REFUSED : FAILED;
    }
    json_t *document = json_loads(text_string(&reply->body), 0, NULL);
    size_t count = json_array_size(batch);
    RpcResult verdict = ANSWERED;
    if (reply->status != 200 || !document) {
        error_format(error, "the node at %s answered with HTTP status %ld%s", origin, reply->status,
                     reply->status == 200 ? ", but not in JSON" : "");
        verdict = judge_error(rpc, reply, first_failure(document), error);
    }
    for (size_t id = 0; verdict == ANSWERED && id < count; id++) {
        const json_t *answer = count == 1 && json_is_object(document) ? document : answer_to(document, id);
        if (json_array_append(results, result_of(answer)) == 0) continue;
        error_format(error, "the node at %s gave no result for %s", origin,
                     json_string_at(json_array_get(batch, id), "method"));
        verdict = judge_error(rpc, reply, answer ?: first_failure(document), error);
    }
    json_decref(document);
    return verdict;
}

// Waits for the batch's turn, sends it, and puts the next turn off if the server asks for that.
static RpcResult exchange(Rpc *rpc, const json_t *batch, json_t *results, int pauses, const atomic_bool *stop,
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
    double pause = MIN(MAX(reply.retry_after, ldexp(FIRST_PAUSE, pauses)), LONGEST_PAUSE);
    text_free(&reply.body);
    free(body);

    pthread_mutex_lock(&rpc->lock);
    if (verdict == BUSY || (verdict == BROKEN && count == 1))
        rpc->next_turn = MAX(rpc->next_turn, clock_seconds() + pause);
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

static size_t usual_limit(Rpc *rpc) {
    pthread_mutex_lock(&rpc->lock);
    size_t limit = rpc->batch_limit;
    pthread_mutex_unlock(&rpc->lock);
    return limit;
}

// A batch was answered whole. If that is after a larger one failed, its size is the limit for a while.
static void learn_limit(Rpc *rpc, size_t count, bool has_shrunk) {
    pthread_mutex_lock(&rpc->lock);
    if (has_shrunk || (count == rpc->batch_limit && ++rpc->full_batches == BATCHES_BEFORE_GROWTH)) {
        rpc->batch_limit = has_shrunk ? count : MIN(2 * count, BATCH_LIMIT);
        rpc->full_batches = 0;
    }
    pthread_mutex_unlock(&rpc->lock);
}

// Servers refuse a large batch in too many ways to tell from other faults, so any that fails is halved.
json_t *rpc_send(Rpc *rpc, json_t *calls, const atomic_bool *stop, Error *error) {
    json_t *results = json_array();
    size_t halved = 0; // the limit after a failure
    bool may_go_on = true;
    for (int pauses = 0, breaks = 0; may_go_on && json_array_size(results) < json_array_size(calls);) {
        size_t done = json_array_size(results);
        json_t *batch = batch_of(calls, done, halved ?: usual_limit(rpc));
        size_t count = json_array_size(batch);
        RpcResult verdict = exchange(rpc, batch, results, pauses + breaks, stop, error);
        json_decref(batch);
        if (verdict == ANSWERED) learn_limit(rpc, halved ?: count, halved);
        halved = verdict == ANSWERED ? 0 : count > 1 ? count / 2 : halved;
        if (json_array_size(results) > done) pauses = breaks = 0;
        pauses += verdict == BUSY;
        breaks += verdict == BROKEN && count == 1;
        may_go_on =
            verdict != FAILED && (verdict != REFUSED || count > 1) && pauses < BUSY_TRIES && breaks < BROKEN_TRIES;
    }
    json_decref(calls);
    if (may_go_on) {
        error_free(error);
        return results;
    }
    json_decref(results);
    return NULL;
}
