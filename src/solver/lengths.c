#include "solver/lengths.h"

enum { BYTE_LIMIT = 4096, ARRAY_SIZE_LIMIT = 1024 * WORD_SIZE };

// `at` is where the value's encoding starts.
static AbiValue *sized_at(AbiValue *value, Bytes data, size_t at, size_t place) {
    if (abi_is_byte_string(value->type) || value->type->kind == ABI_ARRAY) {
        if (at == place) return value;
        at += WORD_SIZE;
    }
    size_t head = at;
    FOR_EACH (item, value) {
        AbiValue *found =
            item->type->dynamic ? sized_at(item, data, at + word_clamp(word_at(data, head)), place) : NULL;
        if (found) return found;
        head += item->type->head_size;
    }
    return NULL;
}

static size_t limit_of(const AbiType *type) {
    return type->kind == ABI_ARRAY ? ARRAY_SIZE_LIMIT / MAX(type->items->head_size, WORD_SIZE) : BYTE_LIMIT;
}

size_t lengths_limit_at(const Call *call, size_t place) {
    Arena arena = {0};
    AbiValue arguments;
    const AbiType *type = call->function->abi->inputs;
    const AbiValue *value = type->dynamic && abi_decode(&arena, &arguments, type, call_arguments(call))
                                ? sized_at(&arguments, call_arguments(call), 0, place)
                                : NULL;
    size_t limit = value ? limit_of(value->type) : 0;
    arena_free(&arena);
    return limit;
}

static void resize(Arena *arena, AbiValue *value, size_t length) {
    length = MIN(length, limit_of(value->type));
    if (value->type->kind == ABI_ARRAY) {
        AbiValue *items = ARENA_ARRAY(arena, AbiValue, length);
        for (size_t i = 0; i < length; i++)
            items[i] = value->count ? value->items[i % value->count] : abi_zero(arena, value->type->items);
        value->items = items;
        value->count = length;
        return;
    }
    uint8_t *data = arena_take(arena, length);
    for (size_t i = 0; i < length; i++) data[i] = value->bytes.size ? value->bytes.data[i % value->bytes.size] : '0';
    value->bytes = (Bytes){data, length};
}

void lengths_set(Arena *arena, const Subject *subject, Call *call, const size_t *places, size_t count, size_t length) {
    AbiValue arguments, **values = ARENA_ARRAY(arena, AbiValue *, count);
    if (!abi_decode(arena, &arguments, call->function->abi->inputs, call_arguments(call))) return;
    for (size_t i = 0; i < count; i++) values[i] = sized_at(&arguments, call_arguments(call), 0, places[i]);
    for (size_t i = 0; i < count; i++)
        if (values[i]) resize(arena, values[i], length);
    arguments_set(arena, subject, call, &arguments);
}
