#include "chain/chain.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"
#include "chain/cache.h"

enum { RUN_LENGTH = 8, DECLARED_SLOTS = 1024 };
static const double FIRST_REST = 1, LONGEST_REST = 30; // in seconds, after a failure

typedef enum Standing { UNKNOWN, PENDING, KNOWN } Standing;

typedef struct Entry {
    ChainFact fact;
    Standing standing;
} Entry;

struct Chain {
    ChainHeader header;
    Rpc *node;
    Quota *quota;

    pthread_mutex_t lock; // over the rest; never held while a node is asked
    pthread_cond_t arrival;
    Map entries, foreign_callees;
    const char *fault, *foreign_call;
    double next_try, rest;
    double last_refusal, outage; // the first is 0 while the node answers
    bool is_offline;             // from the start, so that the user knows it for a run on the cache
    bool has_warned_of_cache;
    Arena arena;
};

static Entry *find(Chain *chain, const Locus *locus, bool adds) {
    for (uint64_t hash = locus_hash(locus);; hash++) {
        const MapValue *found = map_find(&chain->entries, hash);
        if (found && !locus_equal(&((Entry *)found->pointer)->fact.locus, locus)) continue;
        if (found || !adds) return found ? found->pointer : NULL;
        Entry *entry = map_at(&chain->entries, hash)->pointer = ARENA_NEW(&chain->arena, Entry);
        entry->fact.locus = *locus;
        return entry;
    }
}

static void learn(void *chain, const ChainFact *fact) {
    *find(chain, &fact->locus, true) = (Entry){*fact, KNOWN};
}

static void note_fault(Chain *chain, const char *cause) {
    if (chain->fault) return;
    chain->fault = arena_string(&chain->arena, cause);
    log_warning("calls that need uncached state of block %" PRIu64 " are dropped, since %s", chain->header.number,
                cause);
}

static void note_refusal(Chain *chain) {
    double now = clock_seconds();
    if (chain->last_refusal) chain->outage += now - chain->last_refusal;
    chain->last_refusal = now;
}

static void rest_node(Chain *chain, const char *cause) {
    chain->rest = MIN(MAX(2 * chain->rest, FIRST_REST), LONGEST_REST);
    chain->next_try = clock_seconds() + chain->rest;
    note_fault(chain, cause);
}

Chain *chain_new(const ChainHeader *header, Rpc *node, Quota *quota, const char *cause) {
    Chain *chain = NEW(Chain);
    *chain = (Chain){*header, node, quota, PTHREAD_MUTEX_INITIALIZER, .arrival = PTHREAD_COND_INITIALIZER};
    chain_cache_read_facts(&chain->arena, header->hash, learn, chain);
    chain->is_offline = cause;
    if (cause) rest_node(chain, cause);
    return chain;
}

void chain_free(Chain *chain) {
    map_free(&chain->entries);
    map_free(&chain->foreign_callees);
    arena_free(&chain->arena);
    free(chain);
}

const ChainHeader *chain_header(const Chain *chain) {
    return &chain->header;
}

const ChainFact *chain_recall(Chain *chain, const Locus *locus) {
    pthread_mutex_lock(&chain->lock);
    const Entry *entry = find(chain, locus, false);
    const ChainFact *fact = entry && entry->standing == KNOWN ? &entry->fact : NULL;
    pthread_mutex_unlock(&chain->lock);
    return fact;
}

void chain_note_fault(Chain *chain, const char *cause) {
    pthread_mutex_lock(&chain->lock);
    note_fault(chain, cause);
    pthread_mutex_unlock(&chain->lock);
}

void chain_note_foreign_call(Chain *chain, Address address, const char *kind) {
    pthread_mutex_lock(&chain->lock);
    if (map_add(&chain->foreign_callees, word_hash(address))) {
        WordText name = word_hex(address, 2 * ADDRESS_SIZE);
        log_warning("calls that reach %s are dropped: it is %s, which assay cannot run", name.text, kind);
        if (!chain->foreign_call)
            chain->foreign_call = arena_printf(&chain->arena, "%s is %s, which assay cannot run", name.text, kind);
    }
    pthread_mutex_unlock(&chain->lock);
}

const char *chain_fault(Chain *chain) {
    pthread_mutex_lock(&chain->lock);
    const char *fault = chain->fault ?: chain->foreign_call;
    pthread_mutex_unlock(&chain->lock);
    return fault;
}

double chain_outage(Chain *chain) {
    pthread_mutex_lock(&chain->lock);
    double outage = chain->is_offline ? 0 : chain->outage;
    pthread_mutex_unlock(&chain->lock);
    return outage;
}

static bool may_ask(Chain *chain, bool is_needed) {
    const Quota *quota = chain->quota;
    if (clock_seconds() < chain->next_try) {
        note_refusal(chain);
        return false;
    }
    if (!chain->node)
        note_fault(chain, "no node was given: add --fork URL");
    else if (quota->requests >= quota->limit)
        note_fault(chain, "the run has made as many requests as --fork-requests allows");
    return chain->node && quota->requests < quota->limit / (is_needed ? 1 : 2);
}

// Marks as pending what one batch will ask for. A declared variable's neighbours are likely to be wanted too, and so
// is the rest of a struct or an array that is being read in order.
static size_t plan_batch(Chain *chain, const Locus *wanted, ChainFact facts[RUN_LENGTH]) {
    Locus locus = *wanted, before = {wanted->address, word_sub(wanted->key, word_of(1)), true};
    bool is_in_run = locus.is_slot && (word_clamp(locus.key) < DECLARED_SLOTS || find(chain, &before, false));
    size_t count = 0;
    for (int i = 0; i < (is_in_run ? RUN_LENGTH : 1); i++, locus.key = word_add(locus.key, word_of(1))) {
        Entry *entry = find(chain, &locus, true);
        if (entry->standing != UNKNOWN) continue;
        entry->standing = PENDING;
        facts[count++] = (ChainFact){.locus = locus};
    }
    return count;
}

static bool read_results(Chain *chain, ChainFact *facts, size_t count, const json_t *results, Error *error) {
    for (size_t i = 0, next = 0; i < count; i++)
        if (!fact_read_results(&chain->arena, &facts[i], results, &next))
            return FAIL(error, "the node at %s gave a result that is not hexadecimal", rpc_origin(chain->node));
    return true;
}

// A node that served the block at first may prune it during the run: after 128 blocks, some chains take seconds.
static void explain_pruning(Error *error) {
    static const char *const SIGNS[] = {"missing trie node", "historical state", "pruned", "no state available"};
    bool is_pruned = false;
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) is_pruned |= strcasestr(error_message(error), SIGNS[i]) != NULL;
    if (is_pruned) error_prefix(error, "the block's state has been pruned (use an archive node)");
}

static void fetch_batch(Chain *chain, const Locus *wanted, size_t wanted_count) {
    ChainFact facts[CHAIN_WISH_LIMIT * RUN_LENGTH];
    size_t count = 0;
    for (size_t i = 0; i < wanted_count; i++) count += plan_batch(chain, &wanted[i], facts + count);
    if (!count) return;
    json_t *calls = json_array();
    for (size_t i = 0; i < count; i++) fact_add_calls(calls, &facts[i].locus, chain->header.number);
    chain->quota->requests += json_array_size(calls);
    const atomic_bool *stop = chain->quota->stop;
    Error error = {0};

    pthread_mutex_unlock(&chain->lock);
    json_t *results = rpc_send(chain->node, calls, stop, &error);
    if (!results) explain_pruning(&error);
    pthread_mutex_lock(&chain->lock);

    bool is_read = results && read_results(chain, facts, count, results, &error);
    for (size_t i = 0; i < count; i++)
        *find(chain, &facts[i].locus, true) = (Entry){facts[i], is_read ? KNOWN : UNKNOWN};
    if (is_read) chain->rest = chain->last_refusal = 0;
    if (!is_read && !(stop && *stop)) rest_node(chain, error_message(&error));
    if (is_read && !chain_cache_add_facts(chain->header.hash, facts, count, &error) && !chain->has_warned_of_cache) {
        chain->has_warned_of_cache = true;
        log_warning("replays will need the node: %s", error_message(&error));
    }
    pthread_cond_broadcast(&chain->arrival);
    json_decref(results);
    error_free(&error);
}

void chain_wish_for(Chain *chain, const Locus *loci, size_t count) {
    pthread_mutex_lock(&chain->lock);
    if (may_ask(chain, false)) fetch_batch(chain, loci, count);
    pthread_mutex_unlock(&chain->lock);
}

const ChainFact *chain_fetch(Chain *chain, const Locus *locus) {
    pthread_mutex_lock(&chain->lock);
    const Entry *entry = find(chain, locus, false);
    if ((!entry || entry->standing == UNKNOWN) && may_ask(chain, true)) fetch_batch(chain, locus, 1);
    entry = find(chain, locus, false);
    while (entry && entry->standing == PENDING) pthread_cond_wait(&chain->arrival, &chain->lock);
    const ChainFact *fact = entry && entry->standing == KNOWN ? &entry->fact : NULL;
    pthread_mutex_unlock(&chain->lock);
    return fact;
}
