// Changes to a call's data.
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/mutate/values.h"

static Word changed_scalar(Search *search, const Call *call, const AbiLeaf *leaf) {
    const AbiType *type = leaf->type;
    Bytes arguments = call_arguments(call);
    Word word = word_at(arguments, leaf->offset);
    const AbiLeaf *sibling = &RANDOM_ITEM(&search->random, &search->leaves);
    if (type->kind == ABI_BOOL) return word_of(word_is_zero(word));
    if (sibling != leaf && sibling->type->kind == type->kind && one_in(search, 6))
        return abi_normalise(
            type, word_add(word_at(arguments, sibling->offset), word_of(type->kind == ABI_UINT && one_in(search, 3))));
    if (type->kind == ABI_ADDRESS || one_in(search, 2)) return values_scalar(search, call, type);
    if (type->kind != ABI_FIXED_BYTES) return abi_normalise(type, values_nudge(search, word, type->bits));
    unsigned padding = WORD_BITS - type->bits;
    return word_shl(values_nudge(search, word_shr(word, padding), type->bits), padding);
}

static void change_bytes(Search *search, uint8_t *data, size_t size) {
    uint8_t word[WORD_SIZE];
    Word number = values_number(search, WORD_BITS);
    word_store(word, number);
    size_t at = one_in(search, 3) ? 0 : below(search, size);
    if (one_in(search, 2))
        data[at] = one_in(search, 2) ? word[WORD_SIZE - 1] : word[0];
    else
        memcpy(data + at, word, MIN(size - at, WORD_SIZE));
}

// Each array and string has an equal chance to be `chosen`.
static void choose_sized(Search *search, AbiValue *value, AbiValue **chosen, size_t *seen) {
    if ((abi_is_byte_string(value->type) || value->type->kind == ABI_ARRAY) && one_in(search, ++*seen)) *chosen = value;
    if (value->type->dynamic)
        FOR_EACH (item, value) choose_sized(search, item, chosen, seen);
}

static bool change_shape(Search *search, Call *call) {
    const AbiFunction *abi = call->function->abi;
    AbiValue arguments, *chosen = NULL;
    if (!abi_decode(&search->scratch, &arguments, abi->inputs, call_arguments(call))) return false;
    choose_sized(search, &arguments, &chosen, &(size_t){0});
    if (!chosen) return false;
    size_t length = chosen->count + chosen->bytes.size;
    size_t wanted = one_in(search, 2) ? values_length(search) : length && one_in(search, 3) ? length - 1 : length + 1;
    if (one_in(search, 4)) {
        *chosen = generate_value(search, call, chosen->type);
    } else if (chosen->type->kind == ABI_ARRAY && one_in(search, 2)) {
        // Arrays that were equally long probably have to be.
        FOR_EACH (item, &arguments)
            if (item->type->kind == ABI_ARRAY && item->count == length) generate_resize(search, call, item, wanted);
    } else {
        generate_resize(search, call, chosen, wanted);
    }
    call->data = abi_encode(&search->scratch, abi->prefix, &arguments);
    return true;
}

bool mutate_arguments(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    const AbiType *inputs = call->function->abi->inputs;
    if (!inputs->count) return false;
    if (!abi_find_leaves(&search->leaves, inputs, call_arguments(call))) {
        AbiValue arguments = generate_value(search, call, inputs);
        call->data = abi_encode(&search->scratch, call->function->abi->prefix, &arguments);
        return true;
    }
    if (!search->leaves.count || (inputs->dynamic && one_in(search, 4))) return change_shape(search, call);
    AbiLeaf *leaf = &RANDOM_ITEM(&search->random, &search->leaves);
    if (!leaf->size) return change_shape(search, call);
    if (abi_is_scalar(leaf->type)) {
        Word word = changed_scalar(search, call, leaf);
        word_store(call_edit_arguments(&search->scratch, call, leaf->offset), word);
    } else {
        change_bytes(search, call_edit_arguments(&search->scratch, call, leaf->offset), leaf->size);
    }
    return true;
}

// Data that no compiler would send: cut short, or with a word that is not valid for its place.
bool mutate_encoding(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    size_t size = call_arguments(call).size;
    if (!search->subject->rules.has_attacker || call->function->opens || size < WORD_SIZE) return false;
    if (call->function->abi->role != ABI_FUNCTION) return false;
    if (one_in(search, 3)) {
        call->data.size -= 1 + below(search, size);
        return true;
    }
    Word word = values_number(search, WORD_BITS);
    word_store(call_edit_arguments(&search->scratch, call, below(search, size / WORD_SIZE) * WORD_SIZE), word);
    return true;
}
