// Values that are worked out when they are first asked for: most runs need few of a project's trees and source maps.
// Any thread may ask.
#pragma once

#include <stdatomic.h>

#include "base/json.h"

// The first member of a struct that holds what the value is made from.
typedef struct Lazy {
    _Atomic(void *) value;
    void *(*make)(const struct Lazy *lazy); // never gives null
    void (*release)(void *value);
    struct Lazy *next; // in its project's list
} Lazy;

void *lazy_make(Lazy *lazy);

static inline const void *lazy_value(Lazy *lazy) {
    void *value = atomic_load_explicit(&lazy->value, memory_order_acquire);
    return LIKELY(value) ? value : lazy_make(lazy);
}

// Releases the values of a list.
void lazy_release_all(Lazy *first);

typedef struct LazyJson {
    Lazy lazy;
    Bytes text;
} LazyJson;

// Adds one to the list. The text must last as long as the arena.
LazyJson *lazy_json_new(Arena *arena, Lazy **list, Bytes text);

// Null for null, and for text that is no JSON object within the limits of a tree.
const json_t *lazy_json_tree(LazyJson *json);
