#include "search/mutate/operands.h"

#include "sandbox/attacker/replies.h"
#include "sandbox/rule_check.h"
#include "subject/tree.h"

enum { EARLIER_CALLS = 8 };

// The address that sends a call may be what was compared.
static bool copy_to_sender(Generator *gen, Call *call, Word from, Word to) {
    if (!word_equal(call->sender, from) || call->function->opens) return false;
    // An account that the code names, such as a fixed owner, is as trusted as the deployer.
    bool is_plausible = LISTS_ADDRESS(&gen->sandbox->senders, to) || (looks_like_address(to) && !is_stand_in(to));
    if (!is_plausible || !rule_allows_sender(gen->sandbox, to)) return false;
    call->sender = to;
    call->relayed = false;
    return true;
}

// Makes the last call wait longer, or less. What is too long for one call, the calls before it wait, and then repeats
// of it, if there is room for enough of them.
static bool add_wait(Generator *gen, Draft *draft, InputKind kind, Word change) {
    const Rules *rules = &gen->subject->rules;
    uint32_t limit = kind == INPUT_TIME_DELAY ? rules->max_time_delay : rules->max_block_delay;
    Input delay = input_of_kind(0, kind);
    Sequence sequence = draft_sequence(draft);
    for (delay.call = (uint32_t)draft->count; delay.call-- && !word_is_zero(change);) {
        Word wanted = word_add(input_get(sequence, &delay), change);
        bool is_cut = !rules->waits_for_dates && word_clamp(wanted) > limit && word_clamp(wanted) <= UINT32_MAX;
        if (!input_set(&gen->scratch, sequence, &delay, is_cut ? word_of(limit) : wanted))
            return delay.call + 1 < draft->count;
        change = word_sub(wanted, input_get(sequence, &delay));
    }
    delay.call = (uint32_t)draft->count - 1;
    uint64_t longest = word_clamp(input_get(sequence, &delay));
    uint64_t repeats = longest ? (word_clamp(change) + longest - 1) / longest : 0;
    if (repeats > draft->capacity - draft->count) return true;
    while (repeats--) draft->items[draft->count++] = draft->items[delay.call];
    return true;
}

// A date that the code waits for is reached by a delay; one that has passed, only by an earlier deployment.
static bool copy_to_clock(Generator *gen, Draft *draft, Word from, Word to) {
    const Block *block = &gen->sandbox->genesis.snapshot.block;
    Call *first = draft->items;
    uint64_t time = first->start_time ? first->start_time : block->timestamp.limb[0], time_passed = 0;
    uint64_t number = first->start_block ? first->start_block : block->number.limb[0], blocks_passed = 0;
    FOR_EACH (call, draft) {
        time_passed += call->time_delay;
        blocks_passed += call->block_delay;
    }
    bool is_time = word_clamp(from) == time + time_passed;
    if (!is_time && word_clamp(from) != number + blocks_passed) return false;
    if (add_wait(gen, draft, is_time ? INPUT_TIME_DELAY : INPUT_BLOCK_DELAY, word_sub(to, from))) return true;
    uint64_t start = word_clamp(to) - (is_time ? time_passed : blocks_passed);
    if (!gen->subject->rules.has_attacker || !word_less(to, from) || start > UINT32_MAX ||
        (is_time && start < EARLIEST_TIME))
        return false;
    *(is_time ? &first->start_time : &first->start_block) = (uint32_t)start;
    return true;
}

// A short string is compared as a word, padded on the right.
static bool copy_to_string(Generator *gen, Call *call, Word from, Word to) {
    uint8_t old[WORD_SIZE], new[WORD_SIZE];
    word_store(old, from);
    word_store(new, to);
    bool is_byte = word_clamp(from) <= UINT8_MAX && word_clamp(to) <= UINT8_MAX;
    size_t first = is_byte ? WORD_SIZE - 1 : 0, end = WORD_SIZE;
    while (end > first + 1 && !old[end - 1] && !new[end - 1]) end--;
    FOR_EACH (input, &gen->inputs) {
        if (!abi_is_byte_string(input->type)) continue;
        const uint8_t *data = call_arguments(tree_call(call, input->node)).data + input->place;
        const uint8_t *found = memmem(data, input->size, old + first, end - first);
        if (!found) continue;
        Call *holder = tree_edit(&gen->scratch, call, input->node);
        memcpy(call_edit_arguments(&gen->scratch, holder, input->place + (size_t)(found - data)), new + first,
               end - first);
        return true;
    }
    return false;
}

// The code may want a word of its own in place of the usual reply.
static bool copy_to_usual_reply(Generator *gen, Call *call, Word from, Word to) {
    const CallStats *call_stats = call_stats_of(gen, call);
    if (!call_stats->asks.count || word_fits_64(to)) return false;
    Ask ask = known_ask_for(vector_last(&call_stats->asks), call);
    if (!word_equal(from, replies_usual_word(ask.selector))) return false;
    Reply *reply = call_edit_reply(&gen->scratch, call, ask);
    *reply = (Reply){reply->ask, reply->calls, REPLY_DATA, WORD_SIZE, to};
    return true;
}

bool operands_may_come_from(const Generator *gen, const Call *call, const Input *input) {
    unsigned observed = call_stats_of(gen, call)->observed;
    if (input->kind == INPUT_TIME_DELAY) return observed & OBSERVED_TIMESTAMP;
    if (input->kind == INPUT_BLOCK_DELAY) return observed & OBSERVED_NUMBER;
    return input->kind <= INPUT_VALUE && abi_is_scalar(input->type);
}

static bool copy_to_call(Generator *gen, Draft *draft, size_t index, Word from, Word to) {
    Sequence sequence = draft_sequence(draft);
    Call *call = &draft->items[index];
    inputs_list(&gen->inputs, gen->subject, sequence, index, INPUT_BLOCK_DELAY);
    const Input *chosen = NULL;
    size_t matches = 0;
    FOR_EACH (input, &gen->inputs)
        if (operands_may_come_from(gen, call, input) && word_equal(input_get(sequence, input), from) &&
            one_in(gen, ++matches))
            chosen = input;
    if (chosen && one_in(gen, 2) && copy_to_usual_reply(gen, call, from, to)) return true;
    if (chosen) return input_set(&gen->scratch, sequence, chosen, to);
    return copy_to_usual_reply(gen, call, from, to) || copy_to_string(gen, call, from, to) ||
           copy_to_sender(gen, call, from, to);
}

static Word aim_of(Generator *gen, const Comparison *comparison, Word other) {
    if (comparison->test < TEST_LESS && !comparison->holds) return other;
    return word_add(other, word_sub(word_of(below(gen, 3)), word_of(1)));
}

bool operands_copy_to_next(Generator *gen, Call *call, const Comparison *comparison) {
    Word sides[2] = {comparison->left, comparison->right};
    Word now = word_add(gen->sandbox->vm->block.timestamp, word_of(call->time_delay));
    Address sender = call->sender;
    for (size_t turn = 0, side = below(gen, 2); turn < 2; turn++, side = !side) {
        Word wait = word_sub(sides[!side], now);
        if (word_equal(sides[side], now) && word_clamp(wait) < gen->subject->rules.max_time_delay) {
            call->time_delay += (uint32_t)wait.limb[0] + 1;
            return true;
        }
        if (copy_to_call(gen, &(Draft){call, 1, 1, 0}, 0, sides[side], aim_of(gen, comparison, sides[!side])))
            return word_equal(call->sender, sender);
    }
    return false;
}

bool operands_copy(Generator *gen, Draft *draft, const Comparison *comparison) {
    Word sides[2] = {comparison->left, comparison->right};
    for (size_t turn = 0, side = below(gen, 2); turn < 2; turn++, side = !side) {
        Word from = sides[side], to = aim_of(gen, comparison, sides[!side]);
        if (copy_to_clock(gen, draft, from, to)) return true;
        for (size_t i = draft->count, tried = 0; i-- && tried++ < EARLIER_CALLS;)
            if ((!i || !one_in(gen, 8)) && copy_to_call(gen, draft, i, from, to)) return true;
    }
    return false;
}

bool mutate_copy_operand(Generator *gen, Draft *draft) {
    size_t count = gen->comparisons.count;
    if (!count || !is_on(gen, USE_OPERANDS)) return false;
    return operands_copy(gen, draft, &gen->comparisons.items[recent_index(gen, count, 3)]);
}
