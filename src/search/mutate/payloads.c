// Changes to the calls that travel inside `bytes`.
#include "search/mutate/mutators.h"
#include "search/mutate/plausible.h"
#include "subject/arguments.h"

static size_t padded(size_t size) {
    return (size + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;
}

// The data up to an offset, and then these bytes as the ABI encodes them.
static Bytes with_tail(Arena *arena, Bytes data, size_t offset, Bytes tail) {
    size_t size = offset + WORD_SIZE + padded(tail.size);
    uint8_t *joined = arena_alloc(arena, size);
    memcpy(joined, data.data, MIN(offset, data.size));
    word_store(joined + offset, word_of(tail.size));
    if (tail.size) memcpy(joined + offset + WORD_SIZE, tail.data, tail.size);
    return (Bytes){joined, size};
}

// Encoded values whose type is not known often end with `bytes` of their own, which this makes another call.
static bool replace_tail(Generator *gen, const Call *call, AbiValue *value) {
    FOR_EACH (item, value)
        if (replace_tail(gen, call, item)) return true;
    Bytes data = value->bytes;
    if (value->type->kind != ABI_BYTES || data.size % WORD_SIZE) return false;
    for (size_t at = WORD_SIZE; at < data.size; at += WORD_SIZE) {
        uint64_t length = word_clamp(word_at(data, at));
        if (length % WORD_SIZE != SELECTOR_SIZE || length > data.size || at + WORD_SIZE + padded(length) != data.size)
            continue;
        value->bytes = with_tail(&gen->scratch, data, at, plausible_inner_call(gen, call));
        return true;
    }
    return false;
}

// Leaves an inner call where a check that reads a fixed offset will see it, and points the argument at another.
static bool add_decoy(Generator *gen, Call *call) {
    size_t head = 0;
    FOR_EACH (parameter, call->function->abi->inputs) {
        if (parameter->kind == ABI_BYTES && head + WORD_SIZE <= call_arguments(call).size) {
            size_t end = padded(call_arguments(call).size);
            call->data = with_tail(&gen->scratch, call->data, SELECTOR_SIZE + end, plausible_inner_call(gen, call));
            word_store(call_edit_arguments(&gen->scratch, call, head), word_of(end));
            return true;
        }
        head += parameter->head_size;
    }
    return false;
}

bool mutate_payload(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    const AbiType *inputs = call->function->abi->inputs;
    if (!inputs->dynamic || call->function->opens || !gen->subject->rules.has_attacker || !is_on(gen, USE_SCENARIOS))
        return false;
    if (one_in(gen, 4)) return add_decoy(gen, call);
    AbiValue arguments;
    if (one_in(gen, 3) || !abi_decode(&gen->scratch, &arguments, inputs, call_arguments(call)) ||
        !replace_tail(gen, call, &arguments))
        return plausible_payload(gen, call);
    arguments_set(&gen->scratch, gen->subject, call, &arguments);
    return true;
}
