#include "search/mutate/precedents.h"

enum { LIST_LIMIT = 12, SIZE_LIMIT = 4096 };

typedef struct List {
    const void *items[LIST_LIMIT];
    size_t count;
} List;

// Null if it is full.
static List *list_with_room(Precedents *precedents, Map *map, uint64_t key) {
    MapValue *known = map_at(map, key);
    if (!known->pointer) known->pointer = ARENA_NEW(&precedents->arena, List);
    List *list = known->pointer;
    return list->count < LIST_LIMIT ? list : NULL;
}

static const void *any_of(const Map *map, Random *random, uint64_t key) {
    const MapValue *known = map_find(map, key);
    const List *list = known ? known->pointer : NULL;
    return list && list->count ? RANDOM_ITEM(random, list) : NULL;
}

static bool is_kept(const AbiType *type) {
    const AbiType *item = type->kind == ABI_ARRAY ? type->items : type;
    return type->kind == ABI_TUPLE || type->kind == ABI_BYTES ||
           (item->kind == ABI_FIXED_BYTES && item->bits == WORD_BITS);
}

static uint64_t hash_of(const AbiValue *value) {
    uint64_t hash = hash_mix(word_hash(value->word), hash_bytes(value->bytes.data, value->bytes.size));
    FOR_EACH (item, value) hash = hash_mix(hash, hash_of(item));
    return hash;
}

static AbiValue copy_of(Arena *arena, AbiValue value) {
    value.bytes = bytes_copy(arena, value.bytes);
    value.items = ARENA_COPY_ITEMS(arena, value);
    FOR_EACH (item, &value) *item = copy_of(arena, *item);
    return value;
}

static void add_value(Precedents *precedents, const AbiValue *value) {
    FOR_EACH (item, value) add_value(precedents, item);
    if (!is_kept(value->type) || (!value->count && !value->bytes.size && word_is_zero(value->word))) return;
    List *list = list_with_room(precedents, &precedents->values, hash_string(value->type->canonical));
    if (!list) return;
    FOR_EACH (known, list)
        if (hash_of(*known) == hash_of(value)) return;
    AbiValue copy = copy_of(&precedents->arena, *value);
    list->items[list->count++] = arena_copy(&precedents->arena, &copy, sizeof copy);
}

void precedents_add_values(Precedents *precedents, const Call *call) {
    Arena arena = {0};
    AbiValue arguments;
    if (call->data.size <= SIZE_LIMIT &&
        abi_decode(&arena, &arguments, call->function->abi->inputs, call_arguments(call)))
        FOR_EACH (argument, &arguments) add_value(precedents, argument);
    arena_free(&arena);
}

void precedents_add(Precedents *precedents, const Call *call) {
    precedents_add_values(precedents, call);
    List *list =
        call->data.size <= SIZE_LIMIT ? list_with_room(precedents, &precedents->calls, call->function->id) : NULL;
    if (!list) return;
    Call copy = call_copy(&precedents->arena, call);
    list->items[list->count++] = arena_copy(&precedents->arena, &copy, sizeof copy);
}

void precedents_free(Precedents *precedents) {
    map_free(&precedents->calls);
    map_free(&precedents->values);
    arena_free(&precedents->arena);
}

const Call *precedents_call(const Precedents *precedents, Random *random, const Function *function) {
    return any_of(&precedents->calls, random, function->id);
}

const AbiValue *precedents_value(const Precedents *precedents, Random *random, const AbiType *type) {
    return precedents->values.count && is_kept(type) ? any_of(&precedents->values, random, hash_string(type->canonical))
                                                     : NULL;
}
