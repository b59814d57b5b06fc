#include "abi/value.h"

AbiValue abi_zero(Arena *arena, const AbiType *type) {
    AbiValue value = {.type = type, .count = type->count};
    if (value.count) value.items = arena_take(arena, value.count * sizeof *value.items);
    for (size_t i = 0; i < value.count; i++) value.items[i] = abi_zero(arena, abi_item_type(type, i));
    return value;
}

static size_t padded(size_t size) {
    return (size + WORD_SIZE - 1) & -(size_t)WORD_SIZE;
}

// Without the offset that leads to it.
static size_t encoded_size(const AbiValue *value) {
    const AbiType *type = value->type;
    if (!type->dynamic) return type->head_size;
    if (abi_is_byte_string(type)) return WORD_SIZE + padded(value->bytes.size);
    size_t size = type->kind == ABI_ARRAY ? WORD_SIZE : 0;
    FOR_EACH (item, value) size += item->type->head_size + (item->type->dynamic ? encoded_size(item) : 0);
    return size;
}

// Each of these three returns the end of what it wrote.
static uint8_t *write_word(uint8_t *out, Word word) {
    word_store(out, word);
    return out + WORD_SIZE;
}

static uint8_t *write_byte_string(uint8_t *out, Bytes bytes) {
    out = write_word(out, word_of(bytes.size));
    if (!bytes.size) return out;
    uint8_t *end = out + padded(bytes.size);
    memset(end - WORD_SIZE, 0, WORD_SIZE);
    memcpy(out, bytes.data, bytes.size);
    return end;
}

static uint8_t *write_non_scalar(uint8_t *out, const AbiValue *value) {
    if (abi_is_byte_string(value->type)) return write_byte_string(out, value->bytes);
    if (value->type->kind == ABI_ARRAY) out = write_word(out, word_of(value->count));
    uint8_t *head = out, *tail = out + abi_heads_size(value->type, value->count);
    FOR_EACH (item, value) {
        if (abi_is_scalar(item->type)) {
            head = write_word(head, item->word);
        } else if (item->type->dynamic) {
            head = write_word(head, word_of((size_t)(tail - out)));
            tail = write_non_scalar(tail, item);
        } else {
            head = write_non_scalar(head, item);
        }
    }
    return tail;
}

Bytes abi_encode(Arena *arena, Bytes prefix, const AbiValue *tuple) {
    assert(tuple->type->kind == ABI_TUPLE);
    size_t size = prefix.size + encoded_size(tuple);
    uint8_t *data = arena_take(arena, size);
    if (prefix.size) memcpy(data, prefix.data, prefix.size);
    write_non_scalar(data + prefix.size, tuple);
    return (Bytes){data, size};
}
