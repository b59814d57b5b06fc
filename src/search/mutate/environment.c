// Changes to what surrounds a call: who sends it, with what, and when.
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/mutate/values.h"
#include "subject/tree.h"

enum { LEAST_GAS = 21000 };

// Only an ordinary call outside a suite has an environment that is the search's to invent.
static bool is_hostile(const Generator *gen, const Call *call) {
    return gen->subject->rules.has_attacker && !call->function->opens;
}

// What this call or a later one has been seen to read.
static unsigned observed_from(const Generator *gen, const Draft *draft) {
    unsigned observed = gen->sandbox->catalog.properties.count ? OBSERVED_TIMESTAMP | OBSERVED_NUMBER : 0;
    return observed | call_stats_of(gen, draft_call(draft))->observed |
           call_stats_of(gen, vector_last(draft))->observed;
}

bool mutate_account(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft), before = *call;
    if (call->function->opens) return false;
    if (is_hostile(gen, call) && call_stats_of(gen, call)->observed & OBSERVED_ORIGIN && one_in(gen, 3))
        call->relayed = !call->relayed;
    else
        generate_sender(gen, call, &RANDOM_ITEM(&gen->random, draft));
    call_rename_callee(&gen->scratch, call, call_caller(&before), call_caller(call));
    return call->relayed != before.relayed || !word_equal(call->sender, before.sender);
}

bool mutate_amount(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    if (!rules_send_value(&gen->subject->rules)) return false;
    if (call->function->abi->mutability != ABI_PAYABLE) {
        if (!is_hostile(gen, call) || (word_is_zero(call->value) && !one_in(gen, 8))) return false;
        call->value = word_of(word_is_zero(call->value));
        return true;
    }
    Word nudged = values_nudge(gen, call->value, WORD_BITS);
    Word value = one_in(gen, 2) && word_less(nudged, word_shr(ACTOR_BALANCE, 8)) ? nudged : values_ether(gen);
    Input input = input_of_kind(0, INPUT_VALUE);
    return input_set(&gen->scratch, (Sequence){call, 1}, &input, value);
}

bool mutate_gas_limit(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    if (!is_hostile(gen, call)) return false;
    call->gas = call->gas && one_in(gen, 2) ? 0 : LEAST_GAS + (uint32_t)below(gen, 1u << (12 + below(gen, 9)));
    return true;
}

bool mutate_timestamp(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    uint32_t limit = gen->subject->rules.max_time_delay;
    if (!limit || call->function->opens || !(observed_from(gen, draft) & OBSERVED_TIMESTAMP)) return false;
    if (call->time_delay && one_in(gen, 4))
        call->time_delay = call->block_delay = 0;
    else if (one_in(gen, 2))
        call->time_delay = (uint32_t)MIN(word_clamp(values_nudge(gen, word_of(call->time_delay), 32)), limit);
    else
        generate_delays(gen, call);
    return true;
}

// A new block also has new randomness.
bool mutate_block_number(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    uint32_t limit = gen->subject->rules.max_block_delay;
    unsigned observed = observed_from(gen, draft);
    if (is_hostile(gen, call) && observed & OBSERVED_BLOCK && one_in(gen, 2)) {
        call->randomness = (uint32_t)random_next(&gen->random);
        return true;
    }
    if (!limit || call->function->opens || !(observed & OBSERVED_NUMBER)) return false;
    call->block_delay = one_in(gen, 2) ? (uint32_t)below(gen, MIN(limit, 3) + 1) : values_delay(gen, limit);
    return true;
}

bool mutate_balance(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    if (call->loan && one_in(gen, 2)) {
        call->loan = NULL;
        return true;
    }
    if (is_hostile(gen, call) && generate_loan(gen, call)) return true;
    if (!is_hostile(gen, call) || !(call_stats_of(gen, call)->observed & OBSERVED_BALANCE)) return false;
    call->forced_ether = !word_is_zero(call->forced_ether) && one_in(gen, 2) ? word_of(0) : values_ether(gen);
    return true;
}

bool mutate_code_size(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    if (!gen->subject->rules.has_attacker ||
        !(call->no_stand_ins || gen->sandbox->sequence_state.assumptions & ASSUME_REPLY ||
          call_stats_of(gen, call)->asks.count))
        return false;
    call->no_stand_ins = !call->no_stand_ins;
    return true;
}
