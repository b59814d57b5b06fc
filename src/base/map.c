#include "base/map.h"

#include "base/memory.h"

static MapEntry *vacancy(const Map *map, uint64_t key) {
    size_t i = hash_mix(0, key);
    while (map->entries[i & (map->capacity - 1)].used) i++;
    return &map->entries[i & (map->capacity - 1)];
}

static void grow(Map *map) {
    Map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->entries = NEW_ARRAY(MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used) *vacancy(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

MapValue *map_at(Map *map, uint64_t key) {
    MapValue *found = map_find(map, key);
    if (found) return found;
    if (++map->count * 2 > map->capacity) grow(map);
    MapEntry *entry = vacancy(map, key);
    *entry = (MapEntry){.key = key, .used = true};
    return &entry->value;
}

void map_clear(Map *map) {
    if (map->count) memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
