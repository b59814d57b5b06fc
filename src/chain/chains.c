#include "chain/chains.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/log.h"
#include "base/map.h"
#include "base/vector.h"
#include "chain/cache.h"

enum { USUAL_REQUEST_LIMIT = 20000 };

// As the number that a pin is kept under. There, 0 stands for the latest block.
static const uint64_t FIRST_BLOCK = UINT64_MAX;

typedef struct Node {
    const char *url;
    Rpc *rpc;
    json_t *answers; // by the text of each call: [result], or why it failed
} Node;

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
    VECTOR(Node) nodes;
    Map hashes; // of earlier blocks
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
    FOR_EACH (node, &chains->nodes) {
        rpc_free(node->rpc);
        json_decref(node->answers);
    }
    vector_free(&chains->opened);
    vector_free(&chains->nodes);
    map_free(&chains->hashes);
    arena_free(&chains->arena);
    free(chains);
}

void chains_stop_on(Chains *chains, const atomic_bool *stop) {
    chains->quota.stop = stop;
}

uint64_t chains_request_count(const Chains *chains) {
    return chains->quota.requests;
}

// It lasts until another node is added.
static Node *node_at(Chains *chains, const char *url, Error *error) {
    FOR_EACH (node, &chains->nodes)
        if (string_equal(node->url, url)) return node;
    Rpc *rpc = rpc_new(url, (double)chains->options.rate, error);
    if (!rpc) return NULL;
    vector_push(&chains->nodes, (Node){arena_string(&chains->arena, url), rpc, json_object()});
    return vector_last(&chains->nodes);
}

static bool has_quota(const Chains *chains, Error *error) {
    return chains->quota.requests < chains->quota.limit ||
           FAIL(error, "the run has made as many requests as --fork-requests allows");
}

static json_t *ask(Chains *chains, Rpc *node, json_t *calls, Error *error) {
    chains->quota.requests += json_array_size(calls);
    return rpc_send(node, calls, chains->quota.stop, error);
}

static bool ask_header(Chains *chains, Rpc *node, ChainHeader *header, ChainRequest request, Error *error) {
    uint64_t number = request.block;
    WordText tag = request.is_exact ? word_hex(word_of(number), 1) : (WordText){"latest"};
    json_t *results =
        ask(chains, node, json_pack("[[s[]] [s[sb]]]", "eth_chainId", "eth_getBlockByNumber", tag.text, false), error);
    if (!results) return false;
    json_t *block = json_array_get(results, 1);
    json_object_set(block, "chainId", json_array_get(results, 0));
    bool is_read = header_read(header, block) && (!request.is_exact || header->number == number);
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

static uint64_t pin_number(ChainRequest request) {
    return request.is_exact && !request.block ? FIRST_BLOCK : request.block;
}

static void keep(const ChainHeader *header, ChainRequest request) {
    Error error = {0};
    if (!chain_cache_write_header(header, &error) ||
        !chain_cache_write_pin(header->hash, request.url, header->number ?: FIRST_BLOCK, &error) ||
        !chain_cache_write_pin(header->hash, request.url, pin_number(request), &error))
        log_warning("replays will need the node: %s", error_message(&error));
    error_free(&error);
}

static bool read_last_given(ChainHeader *header, ChainRequest request, Error *error) {
    Word hash;
    return chain_cache_read_pin(&hash, request.url, pin_number(request)) &&
           chain_cache_read_header(header, hash, error);
}

// In a replay, whether the node is known to be of another chain than the pinned block is.
static bool is_of_other_chain(Chains *chains, ChainRequest request) {
    const ChainOptions *options = &chains->options;
    if (word_is_zero(options->pinned.hash) || !request.url || string_equal(request.url, options->request.url ?: ""))
        return false;
    Error unknown = {0};
    ChainHeader header;
    const Node *node = node_at(chains, request.url, &unknown);
    bool is_known = node && (read_last_given(&header, request, &unknown) ||
                             ask_header(chains, node->rpc, &header, (ChainRequest){0}, &unknown));
    error_free(&unknown);
    return is_known && header.block.chain_id != options->pinned.chain_id;
}

// Fills in the header. An error that comes with one says why the node is of no use.
static bool find_header(Chains *chains, Rpc *node, ChainHeader *header, ChainRequest request, Error *error) {
    Word hash = chains->options.pinned.hash;
    bool is_replay = !word_is_zero(hash);
    bool is_pinned = is_replay && (!request.is_exact || request.block == chains->options.pinned.number) &&
                     !is_of_other_chain(chains, request);
    if (is_pinned) request = (ChainRequest){request.url, chains->options.pinned.number, true};
    if (is_pinned ? chain_cache_read_header(header, hash, error)
                  : is_replay && node && read_last_given(header, request, error))
        return true;
    if (error->text.length) return false;
    if (!node) return FAIL(error, "block %" PRIu64 " is not in the cache: add --fork URL", request.block);

    if (!ask_header(chains, node, header, request, error) || !has_state(chains, node, header, error))
        return !is_pinned && read_last_given(header, request, error);
    if (is_pinned && !word_equal(header->hash, hash))
        return FAIL(error, "the node at %s has another block %" PRIu64 ": is it the same chain?", rpc_origin(node),
                    request.block);
    ChainHeader cached;
    if (!chain_cache_read_header(&cached, header->hash, error) && error->text.length) return false;
    keep(header, request);
    return true;
}

static Chain *open_chain(Chains *chains, ChainRequest request, Error *error) {
    const Node *node = request.url ? node_at(chains, request.url, error) : NULL;
    Rpc *rpc = node ? node->rpc : NULL;
    ChainHeader header;
    if ((request.url && !node) || !find_header(chains, rpc, &header, request, error)) return NULL;
    log_progress("Forking chain %" PRIu64 " at block %" PRIu64 "%s.", header.block.chain_id, header.number,
                 error->text.length && !request.is_exact ? ", the latest that is cached" : "");
    return chain_new(&header, rpc, &chains->quota, error->text.length ? error_message(error) : NULL);
}

static bool serves(const Opened *opened, ChainRequest request) {
    const char *url = opened->request.url;
    if (url && request.url ? !string_equal(url, request.url) : url != request.url) return false;
    if (!request.is_exact) return !opened->request.is_exact;
    return opened->chain ? request.block == chain_header(opened->chain)->number
                         : opened->request.is_exact && request.block == opened->request.block;
}

static const Opened *find_or_open(Chains *chains, ChainRequest request, Error *refusal) {
    FOR_EACH (opened, &chains->opened)
        if (serves(opened, request)) return opened;
    if (!has_quota(chains, refusal)) return NULL;
    if (request.url) request.url = arena_string(&chains->arena, request.url);
    Error error = {0};
    Chain *chain = open_chain(chains, request, &error);
    vector_push(&chains->opened, (Opened){request, chain, text_finish(&error.text, &chains->arena)});
    return vector_last(&chains->opened);
}

Chain *chains_open(Chains *chains, ChainRequest request, Error *error) {
    if (!request.is_exact && !request.block) request.block = chains->options.request.block;
    request.is_exact |= request.block != 0;
    pthread_mutex_lock(&chains->lock);
    const Opened *opened = find_or_open(chains, request, error);
    Chain *chain = opened ? opened->chain : NULL;
    if (!chain) error_format(error, "cannot fork: %s", opened ? opened->cause : error_message(error));
    pthread_mutex_unlock(&chains->lock);
    return chain;
}

const char *chains_url(Chains *chains, const Chain *chain) {
    const char *url = NULL;
    pthread_mutex_lock(&chains->lock);
    FOR_EACH (opened, &chains->opened)
        if (opened->chain == chain) url = opened->request.url;
    pthread_mutex_unlock(&chains->lock);
    return url;
}

Chain *chains_reopen(Chains *chains, const Chain *chain, uint64_t block, Error *error) {
    return chains_open(chains, (ChainRequest){chains_url(chains, chain), block, true}, error);
}

bool chains_may_send(const char *method) {
    static const char *const READERS[] = {
        "eth_blobBaseFee", "eth_blockNumber",      "eth_call",
        "eth_chainId",     "eth_createAccessList", "eth_estimateGas",
        "eth_feeHistory",  "eth_gasPrice",         "eth_maxPriorityFeePerGas",
        "eth_simulateV1",  "eth_syncing",          "net_listening",
        "net_peerCount",   "net_version",          "web3_clientVersion",
        "web3_sha3",       "debug_traceCall",      "debug_traceTransaction",
    };
    return string_starts_with(method, "eth_get") || strings_contain((Strings){READERS, COUNT_OF(READERS)}, method);
}

static const json_t *answer_of(Chains *chains, Node *node, json_t *call, Error *error) {
    char *key = memory_checked(json_dumps(call, JSON_COMPACT));
    json_t *answer = json_object_get(node->answers, key);
    if (!answer && has_quota(chains, error)) {
        answer = ask(chains, node->rpc, json_pack("[O]", call), error) ?: json_string(error_message(error));
        json_object_set_new(node->answers, key, answer);
    }
    free(key);
    if (json_is_string(answer)) error_format(error, "%s", json_string_value(answer));
    return json_array_get(answer, 0);
}

const json_t *chains_ask(Chains *chains, const char *url, json_t *call, Error *error) {
    assert(chains_may_send(json_string_value(json_array_get(call, 0))));
    if (!url) error_format(error, "no node was given: add --fork URL");
    pthread_mutex_lock(&chains->lock);
    Node *node = url ? node_at(chains, url, error) : NULL;
    const json_t *result = node ? answer_of(chains, node, call, error) : NULL;
    pthread_mutex_unlock(&chains->lock);
    json_decref(call);
    return result;
}

static bool fetch_hash(Chains *chains, Chain *chain, uint64_t number, Word *hash) {
    Word own = chain_header(chain)->hash;
    if (chain_cache_read_ancestor(hash, own, number)) return true;
    Error error = {0};
    json_t *call = json_pack("[s[ob]]", "eth_getBlockByNumber", quantity_to_json(word_of(number)), false);
    const json_t *block = chains_ask(chains, chains_url(chains, chain), call, &error);
    bool is_found = quantity_read(hash, json_at(block, "hash"));
    if (!is_found)
        chain_note_fault(chain, block ? "the node has no hash for an earlier block" : error_message(&error));
    else if (!chain_cache_write_ancestor(*hash, own, number, &error))
        log_warning("replays will need the node: %s", error_message(&error));
    error_free(&error);
    return is_found;
}

bool chains_find_hash(Chains *chains, Chain *chain, uint64_t number, Word *hash) {
    *hash = chain_header(chain)->hash;
    if (number == chain_header(chain)->number) return true;
    uint64_t key = hash_mix(word_hash(*hash), number);
    pthread_mutex_lock(&chains->lock);
    const MapValue *known = map_find(&chains->hashes, key);
    if (known) *hash = *(const Word *)known->pointer;
    pthread_mutex_unlock(&chains->lock);
    if (known) return true;
    if (!fetch_hash(chains, chain, number, hash)) return false;
    pthread_mutex_lock(&chains->lock);
    map_at(&chains->hashes, key)->pointer = arena_copy(&chains->arena, hash, sizeof *hash);
    pthread_mutex_unlock(&chains->lock);
    return true;
}

const char *chains_fault(Chains *chains) {
    const char *fault = NULL;
    pthread_mutex_lock(&chains->lock);
    FOR_EACH (opened, &chains->opened)
        if (!fault && opened->chain) fault = chain_fault(opened->chain);
    pthread_mutex_unlock(&chains->lock);
    return fault;
}
