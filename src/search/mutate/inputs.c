#include "search/mutate/inputs.h"

enum { INPUTS_BESIDE_ARGUMENTS = 3 };

Inputs inputs_of(Search *search, Sequence sequence, size_t index) {
    const Call *call = &sequence.items[index];
    const AbiFunction *abi = call->function->abi;
    const Rules *rules = &search->subject->rules;
    abi_find_leaves(&search->leaves, abi->inputs, call_arguments(call));
    size_t most = search->leaves.count + call->replies.count + INPUTS_BESIDE_ARGUMENTS;
    Input *items = arena_take(&search->scratch, most * sizeof(Input)), *next = items;
    uint32_t at = (uint32_t)index;
    FOR_EACH (leaf, &search->leaves)
        if (abi_is_scalar(leaf->type)) *next++ = (Input){INPUT_ARGUMENT, at, leaf->offset, leaf->type};
    for (uint32_t i = 0; i < call->replies.count; i++)
        if (call->replies.items[i].kind == REPLY_DATA) *next++ = (Input){INPUT_REPLY, at, i, NULL};
    if (abi->mutability == ABI_PAYABLE && rules_send_value(rules)) *next++ = (Input){INPUT_VALUE, at, 0, NULL};
    unsigned observed = call->function->opens ? 0 : search->call_stats[call->function->id].observed;
    if (observed & OBSERVED_TIMESTAMP && rules->max_time_delay) *next++ = (Input){INPUT_TIME_DELAY, at, 0, NULL};
    if (observed & OBSERVED_NUMBER && rules->max_block_delay) *next++ = (Input){INPUT_BLOCK_DELAY, at, 0, NULL};
    return (Inputs){items, (size_t)(next - items)};
}

Word input_get(Sequence sequence, const Input *input) {
    const Call *call = &sequence.items[input->call];
    switch (input->kind) {
    case INPUT_ARGUMENT: return word_at(call_arguments(call), input->place);
    case INPUT_VALUE: return call->value;
    case INPUT_TIME_DELAY: return word_of(call->time_delay);
    case INPUT_BLOCK_DELAY: return word_of(call->block_delay);
    default: return call->replies.items[input->place].word;
    }
}

// A wait that is too long for one call is made as long as it may be: that is a step towards the date.
static bool set_delay(const Search *search, uint32_t *delay, Word word, uint32_t limit) {
    if (word_clamp(word) > UINT32_MAX) return false;
    *delay = (uint32_t)(search->subject->rules.waits_for_dates ? word.limb[0] : MIN(word.limb[0], limit));
    return true;
}

bool input_set(Search *search, Sequence sequence, const Input *input, Word word) {
    const Rules *rules = &search->subject->rules;
    Call *call = &sequence.items[input->call];
    switch (input->kind) {
    case INPUT_ARGUMENT:
        word_store(call_edit_arguments(&search->scratch, call, input->place), abi_normalise(input->type, word));
        return true;
    case INPUT_VALUE:
        if (!word_less(word, ACTOR_BALANCE)) return false;
        call->value = word;
        return true;
    case INPUT_TIME_DELAY: return set_delay(search, &call->time_delay, word, rules->max_time_delay);
    case INPUT_BLOCK_DELAY: return set_delay(search, &call->block_delay, word, rules->max_block_delay);
    default: call_edit_reply(&search->scratch, call, input->place)->word = word; return true;
    }
}
