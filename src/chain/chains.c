#include "chain/chains.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/log.h"
#include "base/vector.h"
#include "chain/cache.h"

enum { USUAL_REQUEST_LIMIT = 20000, CHAIN_LIMIT = 16 };

typedef struct Opened {
    ChainRequest request;
    Chain *chain;      // null if it could not be opened
    const char *cause; // and then why
} Opened;

struct Chains {
    ChainOptions options;
    Quota quota;
    pthread_mutex_t lock;
    VECTOR(Opened) opened;
    Arena arena;
};

Chains *chains_new(const ChainOptions *options) {
    Chains *chains = NEW(Chains);
    *chains = (Chains){.options = *options, .lock = PTHREAD_MUTEX_INITIALIZER};
    chains->quota.limit = options->request_limit ? options->request_limit : USUAL_REQUEST_LIMIT;
    return chains;
}

void chains_free(Chains *chains) {
    FOR_EACH (opened, &chains->opened)
        if (opened->chain) chain_free(opened->chain);
    vector_free(&chains->opened);
    arena_free(&chains->arena);
    free(chains);
}

void chains_stop_on(Chains *chains, const atomic_bool *stop) {
    chains->quota.stop = stop;
}

uint64_t chains_request_count(const Chains *chains) {
    return chains->quota.requests;
}

static json_t *ask(Chains *chains, Rpc *node, json_t *calls, Error *error) {
    chains->quota.requests += json_array_size(calls);
    return rpc_send(node, calls, chains->quota.stop, error);
}

static bool ask_header(Chains *chains, Rpc *node, ChainHeader *header, uint64_t number, Error *error) {
    WordText tag = number ? word_hex(word_of(number), 1) : (WordText){"latest"};
    json_t *results =
        ask(chains, node, json_pack("[[s[]] [s[sb]]]", "eth_chainId", "eth_getBlockByNumber", tag.text, false), error);
    if (!results) return false;
    json_t *block = json_array_get(results, 1);
    json_object_set(block, "chainId", json_array_get(results, 0));
    bool is_read = header_read(header, block) && (!number || header->number == number);
    if (json_is_null(block))
        error_format(error, "the node at %s has no block %" PRIu64, rpc_origin(node), number);
    else if (!is_read)
        error_format(error, "the node at %s gave something other than the block", rpc_origin(node));
    json_decref(results);
    return is_read;
}

// Most nodes keep every header, but the state of recent blocks only.
static bool has_state(Chains *chains, Rpc *node, const ChainHeader *header, Error *error) {
    json_t *calls = json_array();
    fact_add_calls(calls, &(Locus){0}, header->number);
    json_t *results = ask(chains, node, calls, error);
    json_decref(results);
    return results ||
           FAIL_WITHIN(error, "the state of block %" PRIu64 " is not served (an old one needs an archive node)",
                       header->number);
}

static void keep(const ChainHeader *header, ChainRequest request) {
    Error error = {0};
    if (!chain_cache_write_header(header, &error) ||
        !chain_cache_write_pin(header->hash, request.url, header->number, &error) ||
        !chain_cache_write_pin(header->hash, request.url, request.block, &error))
        log_warning("replays will need the node: %s", error_message(&error));
    error_free(&error);
}

// Fills in the header. An error that comes with one says why the node is of no use.
static bool find_header(Chains *chains, Rpc *node, ChainHeader *header, ChainRequest request, Error *error) {
    Word hash = chains->options.pinned.hash;
    bool is_pinned = !word_is_zero(hash) && request.block == chains->options.pinned.number;
    if (is_pinned && chain_cache_read_header(header, hash, error)) return true;
    if (error->text.length) return false;
    if (!node) return FAIL(error, "block %" PRIu64 " is not in the cache: add --fork URL", request.block);

    if (!ask_header(chains, node, header, request.block, error) || !has_state(chains, node, header, error))
        return !is_pinned && chain_cache_read_pin(&hash, request.url, request.block) &&
               chain_cache_read_header(header, hash, error);
    if (is_pinned && !word_equal(header->hash, hash))
        return FAIL(error, "the node at %s has another block %" PRIu64 ": is it the same chain?", rpc_origin(node),
                    request.block);
    ChainHeader cached;
    if (!chain_cache_read_header(&cached, header->hash, error) && error->text.length) return false;
    keep(header, request);
    return true;
}

static Chain *open_chain(Chains *chains, ChainRequest request, Error *error) {
    Rpc *node = request.url ? rpc_new(request.url, (double)chains->options.rate, error) : NULL;
    ChainHeader header;
    if ((request.url && !node) || !find_header(chains, node, &header, request, error)) {
        rpc_free(node);
        return NULL;
    }
    log_progress("Forking chain %" PRIu64 " at block %" PRIu64 "%s.", header.block.chain_id, header.number,
                 error->text.length && !request.block ? ", the latest that is cached" : "");
    return chain_new(&header, node, &chains->quota, error->text.length ? error_message(error) : NULL);
}

static bool serves(const Opened *opened, ChainRequest request) {
    const char *url = opened->request.url;
    if (url && request.url ? !string_equal(url, request.url) : url != request.url) return false;
    return request.block == opened->request.block ||
           (opened->chain && request.block == chain_header(opened->chain)->number);
}

static const Opened *find_or_open(Chains *chains, ChainRequest request) {
    FOR_EACH (opened, &chains->opened)
        if (serves(opened, request)) return opened;
    if (chains->opened.count == CHAIN_LIMIT) return NULL;
    if (request.url) request.url = arena_string(&chains->arena, request.url);
    Error error = {0};
    Chain *chain = open_chain(chains, request, &error);
    vector_push(&chains->opened, (Opened){request, chain, text_finish(&error.text, &chains->arena)});
    return vector_last(&chains->opened);
}

Chain *chains_open(Chains *chains, ChainRequest request, Error *error) {
    if (!request.block) request.block = MAX(chains->options.pinned.number, chains->options.request.block);
    pthread_mutex_lock(&chains->lock);
    const Opened *opened = find_or_open(chains, request);
    Chain *chain = opened ? opened->chain : NULL;
    if (!chain) error_format(error, "cannot fork: %s", opened ? opened->cause : "the run has forked too many blocks");
    pthread_mutex_unlock(&chains->lock);
    return chain;
}

Chain *chains_reopen(Chains *chains, const Chain *chain, uint64_t block, Error *error) {
    ChainRequest request = {NULL, block};
    pthread_mutex_lock(&chains->lock);
    FOR_EACH (opened, &chains->opened)
        if (opened->chain == chain) request.url = opened->request.url;
    pthread_mutex_unlock(&chains->lock);
    return chains_open(chains, request, error);
}
