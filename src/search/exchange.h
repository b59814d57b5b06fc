// The sequences that a subject's workers share: a list that only grows. Any thread may use it.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "base/vector.h"
#include "proof/lead.h"
#include "subject/call.h"

typedef struct Shared {
    Sequence sequence;
    const void *origin; // who added it
    Method method;      // of the model's proposal that it descends from
} Shared;

// Most sequences differ from another by a call or two, so each call is kept once.
typedef struct Kept {
    Shared shared; // its sequence has only a count
    const Call **calls;
} Kept;

typedef struct Exchange {
    pthread_mutex_t lock;
    VECTOR(Kept) list;
    atomic_size_t count; // of the list, so that looking for news takes no lock
    Map hashes, calls;
    Arena arena;
} Exchange;

void exchange_init(Exchange *exchange);
void exchange_free(Exchange *exchange);

// Adds a copy, unless an equal sequence is there.
void exchange_add(Exchange *exchange, Shared shared);

// Gives the one at `*cursor` and moves that on. False if there is none yet. Its calls are put in the arena, and what
// they point to lasts as long as the exchange.
bool exchange_next(Exchange *exchange, Arena *arena, size_t *cursor, Shared *shared);
