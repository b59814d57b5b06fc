#include "harness/write/sample.h"

const AbiType PAID_TYPE = {ABI_UINT, ETHER_BITS, .canonical = "uint256", .name = "value", .internal_type = "uint256"};

const AbiType *type_with_named_items(Arena *arena, const AbiType *type) {
    AbiType *copy = arena_copy(arena, type, sizeof *type);
    size_t count = type->kind == ABI_TUPLE ? type->count : type->kind >= ABI_FIXED_ARRAY;
    AbiType *items = ARENA_ARRAY(arena, AbiType, count);
    copy->items = items;
    for (size_t i = 0; i < count; i++) {
        AbiType item = type->items[i];
        if (type->kind != ABI_TUPLE) {
            const char *internal = type->internal_type, *bracket = strrchr(internal, '[') ?: internal;
            item.name = type->name;
            item.internal_type = arena_substring(arena, internal, (size_t)(bracket - internal));
        }
        items[i] = *type_with_named_items(arena, &item);
    }
    return copy;
}

static void list_leaves(Sample *sample, AbiValue *value) {
    if (value->type->kind < ABI_FIXED_ARRAY) vector_push(&sample->leaves, value);
    FOR_EACH (item, value) list_leaves(sample, item);
}

bool sample_open(Sample *sample, Arena *lasting, Example example) {
    const Call *call = &example.call;
    sample->example = example;
    sample->paid = (AbiValue){&PAID_TYPE, .word = call->value};
    if (!abi_decode(lasting, &sample->arguments, type_with_named_items(lasting, call->function->abi->inputs),
                    bytes_copy(lasting, call_arguments(call))))
        return false;
    list_leaves(sample, &sample->arguments);
    FOR_EACH (leaf, &sample->leaves)
        if ((*leaf)->type->kind == ABI_UINT && !word_is_zero(call->value) && word_equal((*leaf)->word, call->value))
            sample->tied = *leaf;
    vector_push(&sample->leaves, &sample->paid);
    return true;
}

static bool works_with(Sample *sample, AbiValue *leaf, AbiValue changed) {
    AbiValue original = *leaf;
    *leaf = changed;
    if (sample->tied) sample->tied->word = sample->paid.word;
    Call call = sample->example.call;
    call.data = abi_encode(sample->arena, call.function->abi->prefix, &sample->arguments);
    call.value = sample->paid.word;
    *leaf = original;
    if (sample->tied) sample->tied->word = sample->paid.word;
    return example_works(sample->runner, sample->example.before, &call);
}

bool sample_works_with(Sample *sample, size_t leaf, Word word) {
    AbiValue *value = sample->leaves.items[leaf];
    return works_with(sample, value, (AbiValue){value->type, .word = word});
}

bool sample_works_with_bytes(Sample *sample, size_t leaf, Bytes bytes) {
    AbiValue *value = sample->leaves.items[leaf];
    return works_with(sample, value, (AbiValue){value->type, .bytes = bytes});
}
