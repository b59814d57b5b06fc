#include "search/exchange.h"

void exchange_init(Exchange *exchange) {
    *exchange = (Exchange){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void exchange_free(Exchange *exchange) {
    vector_free(&exchange->list);
    map_free(&exchange->hashes);
    map_free(&exchange->calls);
    arena_free(&exchange->arena);
}

static const Call *keep(Exchange *exchange, Call *call) {
    Sequence alone = {call, 1};
    MapValue *known = map_at(&exchange->calls, sequence_hash(alone));
    if (!known->pointer) known->pointer = sequence_copy(&exchange->arena, alone).items;
    return known->pointer;
}

void exchange_add(Exchange *exchange, Shared shared) {
    uint64_t hash = sequence_hash(shared.sequence);
    pthread_mutex_lock(&exchange->lock);
    if (map_add(&exchange->hashes, hash)) {
        const Call **calls = ARENA_ARRAY(&exchange->arena, const Call *, shared.sequence.count);
        for (size_t i = 0; i < shared.sequence.count; i++) calls[i] = keep(exchange, &shared.sequence.items[i]);
        shared.sequence.items = NULL;
        vector_push(&exchange->list, (Kept){shared, calls});
        exchange->count = exchange->list.count;
    }
    pthread_mutex_unlock(&exchange->lock);
}

bool exchange_next(Exchange *exchange, Arena *arena, size_t *cursor, Shared *shared) {
    if (*cursor == atomic_load_explicit(&exchange->count, memory_order_relaxed)) return false;
    pthread_mutex_lock(&exchange->lock);
    Kept kept = exchange->list.items[(*cursor)++];
    pthread_mutex_unlock(&exchange->lock);
    *shared = kept.shared;
    shared->sequence.items = ARENA_ARRAY(arena, Call, shared->sequence.count);
    for (size_t i = 0; i < shared->sequence.count; i++) shared->sequence.items[i] = *kept.calls[i];
    return true;
}
