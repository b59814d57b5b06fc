// Named maps from bytes to bytes, for whatever a cheatcode must remember. As under forge, a revert does not undo a
// write. The maps belong to the state all the same: what set-up leaves is in every sequence, and what one sequence
// writes is gone in the next.
#pragma once

#include "sandbox/sandbox.h"

// The bytes of a variable, as a key or a value. It must have no padding.
#define BYTES_OF(variable) ((Bytes){(const uint8_t *)&(variable), sizeof(variable)})

// Keys and values that these give are aligned for any type, and last for the transaction.
typedef struct CheatEntry {
    Bytes key, value;
    size_t cursor;
} CheatEntry;

// The value may be null.
bool cheat_map_get(const Sandbox *sandbox, const char *map, Bytes key, Bytes *value);
// Steps to the next entry, in the order of their latest writes; to the first, from a zeroed one.
bool cheat_map_next(const Sandbox *sandbox, const char *map, CheatEntry *entry);
#define FOR_EACH_ENTRY(entry, sandbox, map) for (CheatEntry entry = {0}; cheat_map_next(sandbox, map, &entry);)

void cheat_map_set(Sandbox *sandbox, const char *map, Bytes key, Bytes value);
void cheat_map_remove(Sandbox *sandbox, const char *map, Bytes key);
void cheat_map_clear(Sandbox *sandbox, const char *map);
