#include "search/exchange.h"

void exchange_init(Exchange *exchange) {
    *exchange = (Exchange){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void exchange_free(Exchange *exchange) {
    vector_free(&exchange->list);
    map_free(&exchange->hashes);
    arena_free(&exchange->arena);
}

void exchange_add(Exchange *exchange, Shared shared) {
    uint64_t hash = sequence_hash(shared.sequence);
    pthread_mutex_lock(&exchange->lock);
    if (map_add(&exchange->hashes, hash)) {
        shared.sequence = sequence_copy(&exchange->arena, shared.sequence);
        vector_push(&exchange->list, shared);
        exchange->count = exchange->list.count;
    }
    pthread_mutex_unlock(&exchange->lock);
}

bool exchange_next(Exchange *exchange, size_t *cursor, Shared *shared) {
    if (*cursor == atomic_load_explicit(&exchange->count, memory_order_relaxed)) return false;
    pthread_mutex_lock(&exchange->lock);
    *shared = exchange->list.items[(*cursor)++];
    pthread_mutex_unlock(&exchange->lock);
    return true;
}
