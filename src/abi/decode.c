// One walk over encoded data serves both abi_decode() and abi_find_leaves(), so that they accept the same data.
#include "abi/value.h"

// Offsets may point to the same bytes, so nested arrays can make a little data stand for an exponential amount.
// A canonical encoding is read once.
enum { REREAD_LIMIT = 8 };

typedef struct DecodeWalk {
    Bytes data;
    size_t budget;     // bytes that may still be read
    Arena *arena;      // when decoding
    AbiLeaves *leaves; // when finding leaves; the values are then null
} DecodeWalk;

// Checks that `size` bytes lie at a position, which is never past the end, and pays for reading them.
static bool claim(DecodeWalk *walk, size_t at, uint64_t size) {
    if (size > walk->data.size - at || size > walk->budget) return false;
    walk->budget -= size;
    return true;
}

// An offset or a length, in a word that is known to be there.
static uint64_t number_at(const DecodeWalk *walk, size_t at) {
    return word_clamp(word_load(walk->data.data + at));
}

static void add_leaf(DecodeWalk *walk, const AbiType *type, size_t at, size_t size) {
    assert(walk->leaves); // a walk builds values or lists leaves
    *vector_add(walk->leaves) = (AbiLeaf){type, (uint32_t)at, (uint32_t)size};
}

static bool walk_dynamic(DecodeWalk *walk, AbiValue *value, const AbiType *type, size_t at);

// The caller has claimed the items' heads.
static bool walk_items(DecodeWalk *walk, AbiValue *value, const AbiType *type, size_t count, size_t start) {
    AbiValue *items = value ? arena_take(walk->arena, count * sizeof *items) : NULL;
    if (value) *value = (AbiValue){.type = type, .items = items, .count = count};
    for (size_t i = 0, at = start; i < count; i++) {
        const AbiType *item_type = abi_item_type(type, i);
        AbiValue *item = value ? &items[i] : NULL;
        if (item_type->dynamic) {
            uint64_t offset = number_at(walk, at);
            if (offset > walk->data.size - start || !walk_dynamic(walk, item, item_type, start + offset)) return false;
        } else if (!abi_is_scalar(item_type)) {
            walk_items(walk, item, item_type, item_type->count, at); // lies within the heads, so it cannot fail
        } else if (item) {
            *item = (AbiValue){.type = item_type, .word = word_load(walk->data.data + at)};
        } else {
            add_leaf(walk, item_type, at, WORD_SIZE);
        }
        at += item_type->head_size;
    }
    return true;
}

static bool walk_composite(DecodeWalk *walk, AbiValue *value, const AbiType *type, size_t count, size_t at) {
    return claim(walk, at, abi_heads_size(type, count)) && walk_items(walk, value, type, count, at);
}

static bool walk_dynamic(DecodeWalk *walk, AbiValue *value, const AbiType *type, size_t at) {
    if (type->kind == ABI_TUPLE || type->kind == ABI_FIXED_ARRAY)
        return walk_composite(walk, value, type, type->count, at);
    if (!claim(walk, at, WORD_SIZE)) return false;
    uint64_t length = number_at(walk, at);
    at += WORD_SIZE;
    if (type->kind == ABI_ARRAY) return length <= walk->data.size && walk_composite(walk, value, type, length, at);
    if (!claim(walk, at, length)) return false;
    if (value)
        *value = (AbiValue){.type = type, .bytes = {walk->data.data + at, length}};
    else
        add_leaf(walk, type, at, length);
    return true;
}

static bool walk_tuple(DecodeWalk walk, AbiValue *value, const AbiType *type) {
    assert(type->kind == ABI_TUPLE);
    walk.budget = walk.data.size * REREAD_LIMIT;
    return walk.data.size <= UINT32_MAX && walk_composite(&walk, value, type, type->count, 0);
}

bool abi_decode(Arena *arena, AbiValue *tuple, const AbiType *type, Bytes data) {
    return walk_tuple((DecodeWalk){.data = data, .arena = arena}, tuple, type);
}

bool abi_find_leaves(AbiLeaves *leaves, const AbiType *type, Bytes data) {
    leaves->count = 0;
    if (walk_tuple((DecodeWalk){.data = data, .leaves = leaves}, NULL, type)) return true;
    leaves->count = 0;
    return false;
}
