// Changes to a call's data.
#include "search/mutate/encoded.h"
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/mutate/values.h"

static Word changed_scalar(Generator *gen, const Call *call, const Input *leaf, size_t count) {
    const AbiType *type = leaf->type;
    Bytes arguments = call_arguments(call);
    Word word = word_at(arguments, leaf->place);
    const Input *sibling = &gen->inputs.items[below(gen, count)];
    if (type->kind == ABI_BOOL) return word_of(word_is_zero(word));
    if (sibling != leaf && sibling->type->kind == type->kind && one_in(gen, 6))
        return abi_normalise(
            type, word_add(word_at(arguments, sibling->place), word_of(type->kind == ABI_UINT && one_in(gen, 3))));
    if (type->kind == ABI_ADDRESS || one_in(gen, 2)) return values_scalar(gen, call, type);
    if (type->kind != ABI_FIXED_BYTES) return abi_normalise(type, values_nudge(gen, word, type->bits));
    unsigned padding = WORD_BITS - type->bits;
    return word_shl(values_nudge(gen, word_shr(word, padding), type->bits), padding);
}

static void change_bytes(Generator *gen, uint8_t *data, size_t size) {
    uint8_t word[WORD_SIZE];
    Word number = values_number(gen, WORD_BITS);
    word_store(word, number);
    size_t at = one_in(gen, 3) ? 0 : below(gen, size);
    if (one_in(gen, 2))
        data[at] = one_in(gen, 2) ? word[WORD_SIZE - 1] : word[0];
    else
        memcpy(data + at, word, MIN(size - at, WORD_SIZE));
}

// Each array and string has an equal chance to be `chosen`.
static void choose_sized(Generator *gen, AbiValue *value, AbiValue **chosen, size_t *seen) {
    if ((abi_is_byte_string(value->type) || value->type->kind == ABI_ARRAY) && one_in(gen, ++*seen)) *chosen = value;
    if (value->type->dynamic)
        FOR_EACH (item, value) choose_sized(gen, item, chosen, seen);
}

static bool change_shape(Generator *gen, Call *call) {
    AbiValue arguments, *chosen = NULL;
    if (!arguments_decode(&gen->scratch, &arguments, gen->subject, call)) return false;
    choose_sized(gen, &arguments, &chosen, &(size_t){0});
    if (!chosen) return false;
    size_t length = chosen->count + chosen->bytes.size;
    size_t wanted = one_in(gen, 2) ? values_length(gen) : length && one_in(gen, 3) ? length - 1 : length + 1;
    if (chosen->type->kind == ABI_BYTES && one_in(gen, chosen->count ? 2 : 6)) {
        *chosen = (AbiValue){.type = chosen->type, .bytes = generate_inner_call(gen, call)};
    } else if (arguments_callee(gen->subject, chosen) || one_in(gen, 4)) {
        *chosen = generate_value(gen, call, chosen->type);
    } else if (chosen->type->kind == ABI_ARRAY && one_in(gen, 2)) {
        // Arrays that were equally long probably have to be.
        FOR_EACH (item, &arguments)
            if (item->type->kind == ABI_ARRAY && item->count == length) generate_resize(gen, call, item, wanted);
    } else {
        generate_resize(gen, call, chosen, wanted);
    }
    arguments_set(&gen->scratch, gen->subject, call, &arguments);
    return true;
}

static bool change_fallback_data(Generator *gen, Call *call) {
    if (call->data.size < WORD_SIZE) return false;
    Bytes data = encoded_changed(gen, call);
    if (abi_find_selector(call->function->contract->abi.functions, abi_selector_of(data))) return false;
    call->data = data;
    return true;
}

bool mutate_arguments(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    if (call->function->abi->role == ABI_FALLBACK) return change_fallback_data(gen, call);
    const AbiType *type = call->function->abi->inputs;
    if (!type->count) return false;
    size_t count = inputs_list_arguments(&gen->inputs, gen->subject, call);
    const Input *input = count && !(type->dynamic && one_in(gen, 4)) ? &gen->inputs.items[below(gen, count)] : NULL;
    if (!input || !input->size || input->type == &SELECTOR_TYPE) {
        if (change_shape(gen, call)) return true;
        AbiValue arguments = generate_value(gen, call, type); // they do not decode
        arguments_set(&gen->scratch, gen->subject, call, &arguments);
    } else if (abi_is_scalar(input->type)) {
        input_set(&gen->scratch, (Sequence){call, 1}, input, changed_scalar(gen, call, input, count));
    } else {
        change_bytes(gen, call_edit_arguments(&gen->scratch, call, input->place), input->size);
    }
    return true;
}

// Data that no compiler would send: cut short, or with a word that is not valid for its place.
bool mutate_encoding(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    size_t size = call_arguments(call).size;
    if (!gen->subject->rules.has_attacker || call->function->opens || size < WORD_SIZE) return false;
    if (call->function->abi->role != ABI_FUNCTION) return false;
    if (one_in(gen, 3)) {
        call->data.size -= 1 + below(gen, size);
        return true;
    }
    Word word = values_number(gen, WORD_BITS);
    word_store(call_edit_arguments(&gen->scratch, call, below(gen, size / WORD_SIZE) * WORD_SIZE), word);
    return true;
}
