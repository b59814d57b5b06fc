// A hash table from 64-bit keys to a number or a pointer. A zeroed Map is empty.
#pragma once

#include "base/hash.h"

typedef union MapValue {
    uint64_t number;
    void *pointer;
} MapValue;

typedef struct MapEntry {
    uint64_t key;
    MapValue value;
    bool used;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// The key's value, or null. The pointer lasts until the next insertion.
static inline MapValue *map_find(const Map *map, uint64_t key) {
    if (!map->count) return NULL;
    for (size_t i = hash_mix(0, key);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->used) return NULL;
        if (entry->key == key) return &entry->value;
    }
}

// The key's value, inserted as zero if it was absent. The pointer lasts until the next insertion.
MapValue *map_at(Map *map, uint64_t key);

// Uses the map as a set: true if the key is new.
static inline bool map_add(Map *map, uint64_t key) {
    return !map_find(map, key) && map_at(map, key);
}

void map_clear(Map *map);
void map_free(Map *map);
