// All maps are one list of writes. A transaction's are added to a CheatStorage at its end, and before the next one, the
// list is cut back or extended to what the state then holds.
#include "sandbox/cheats/maps.h"

#include "sandbox/cheats/cheat_storage.h"
#include "sandbox/cheats/state.h"

// Its key and its value follow it, each padded to whole words.
typedef struct MapWrite {
    uint64_t history; // the hash of this and all earlier writes
    uint64_t map, key_hash;
    uint32_t key_size, value_size;
} MapWrite;

static_assert(sizeof(MapWrite) == WORD_SIZE, "the storage is addressed in words");

static const uint32_t REMOVED = UINT32_MAX; // as a value's size

static size_t padded(uint32_t size) {
    return size == REMOVED ? 0 : (size_t)words_in(size) * WORD_SIZE;
}

static size_t size_of(const MapWrite *write) {
    return sizeof *write + padded(write->key_size) + padded(write->value_size);
}

static Bytes value_of(const MapWrite *write) {
    return (Bytes){(const uint8_t *)(write + 1) + padded(write->key_size), write->value_size};
}

static uint64_t hash_key(const char *map, Bytes key) {
    return hash_mix(hash_string(map), hash_bytes(key.data, key.size));
}

static const MapWrite *latest_write(const CheatMaps *maps, uint64_t key_hash) {
    const MapValue *found = map_find(&maps->latest, key_hash);
    const MapWrite *write = found ? found->pointer : NULL;
    return write && write->value_size != REMOVED ? write : NULL;
}

static void push(CheatMaps *maps, MapWrite *write) {
    MapValue *latest = map_at(&maps->latest, write->key_hash);
    vector_push(&maps->writes, (ListedWrite){write, latest->pointer});
    latest->pointer = write;
    maps->size += size_of(write);
    maps->hash = write->history;
}

static void pop(CheatMaps *maps) {
    ListedWrite last = maps->writes.items[--maps->writes.count];
    map_at(&maps->latest, last.write->key_hash)->pointer = last.replaced;
    maps->size -= size_of(last.write);
    maps->hash = maps->writes.count ? vector_last(&maps->writes)->write->history : 0;
    free(last.write);
}

bool cheat_map_get(const Sandbox *sandbox, const char *map, Bytes key, Bytes *value) {
    const CheatMaps *maps = &sandbox->cheats.state->maps;
    const MapWrite *write = maps->writes.count ? latest_write(maps, hash_key(map, key)) : NULL;
    if (write && value) *value = value_of(write);
    return write;
}

bool cheat_map_next(const Sandbox *sandbox, const char *map, CheatEntry *entry) {
    const CheatMaps *maps = &sandbox->cheats.state->maps;
    for (uint64_t name = hash_string(map); entry->cursor < maps->writes.count;) {
        const MapWrite *write = maps->writes.items[entry->cursor++].write;
        if (write->map != name || latest_write(maps, write->key_hash) != write) continue;
        entry->key = (Bytes){(const uint8_t *)(write + 1), write->key_size};
        entry->value = value_of(write);
        return true;
    }
    return false;
}

static void add_write(Sandbox *sandbox, const char *map, Bytes key, const Bytes *value) {
    CheatMaps *maps = &sandbox->cheats.state->maps;
    MapWrite head = {maps->hash, hash_string(map), hash_key(map, key), (uint32_t)key.size,
                     value ? (uint32_t)value->size : REMOVED};
    MapWrite *write = memory_alloc(1, size_of(&head));
    *write = head;
    if (key.size) memcpy(write + 1, key.data, key.size);
    if (value && value->size) memcpy((void *)value_of(write).data, value->data, value->size);
    write->history = hash_bytes(write, size_of(write)) | 1;
    push(maps, write);
    sandbox->vm->memory_used += size_of(write);
    if (sandbox->vm->memory_used > sandbox->vm->governor.growth_limit) vm_abandon(sandbox->vm, STATUS_TOO_COSTLY);
}

void cheat_map_set(Sandbox *sandbox, const char *map, Bytes key, Bytes value) {
    Bytes old;
    if (!cheat_map_get(sandbox, map, key, &old) || !bytes_equal(old, value)) add_write(sandbox, map, key, &value);
}

void cheat_map_remove(Sandbox *sandbox, const char *map, Bytes key) {
    if (cheat_map_get(sandbox, map, key, NULL)) add_write(sandbox, map, key, NULL);
}

void cheat_map_clear(Sandbox *sandbox, const char *map) {
    FOR_EACH_ENTRY (entry, sandbox, map) add_write(sandbox, map, entry.key, NULL);
}

static MapWrite stored_head(Sandbox *sandbox, size_t offset) {
    MapWrite head;
    cheat_storage_read(sandbox, STORED_MAPS, offset, &head, sizeof head);
    return head;
}

void maps_recall(Sandbox *sandbox) {
    CheatMaps *maps = &sandbox->cheats.state->maps;
    size_t size = cheat_storage_size(sandbox, STORED_MAPS);
    while (maps->writes.count &&
           (maps->size > size ||
            stored_head(sandbox, maps->size - size_of(vector_last(&maps->writes)->write)).history != maps->hash))
        pop(maps);
    while (maps->size < size) {
        MapWrite head = stored_head(sandbox, maps->size), *write = memory_resize(NULL, 1, size_of(&head));
        cheat_storage_read(sandbox, STORED_MAPS, maps->size, write, size_of(&head));
        push(maps, write);
    }
}

void maps_keep(Sandbox *sandbox) {
    const CheatMaps *maps = &sandbox->cheats.state->maps;
    size_t first = maps->writes.count, offset = maps->size;
    while (offset > cheat_storage_size(sandbox, STORED_MAPS)) offset -= size_of(maps->writes.items[--first].write);
    for (; first < maps->writes.count; first++) {
        const MapWrite *write = maps->writes.items[first].write;
        cheat_storage_write(sandbox, STORED_MAPS, offset, write, size_of(write));
        offset += size_of(write);
    }
    sandbox->sequence_state.cheats.maps = maps->hash;
    sandbox->latest->cheats.changed_sequence_state = true;
}

void maps_free(CheatMaps *maps) {
    while (maps->writes.count) pop(maps);
    vector_free(&maps->writes);
    map_free(&maps->latest);
}
