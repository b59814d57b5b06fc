// Changes to what surrounds a call: who sends it, with what, when, and how the world answers it.
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/mutate/values.h"

enum { REPLY_LIMIT = 12, LEAST_GAS = 21000 };

static const CallStats *call_stats_of(const Search *search, const Call *call) {
    return &search->call_stats[call->function->id];
}

// Only an ordinary call outside a suite has an environment that is the search's to invent.
static bool is_hostile(const Search *search, const Call *call) {
    return search->subject->rules.has_attacker && !call->function->opens;
}

// What this call or a later one has been seen to read.
static unsigned observed_from(const Search *search, const Draft *draft) {
    unsigned observed = search->sandbox->properties.count ? OBSERVED_TIMESTAMP | OBSERVED_NUMBER : 0;
    return observed | call_stats_of(search, draft_call(draft))->observed |
           call_stats_of(search, vector_last(draft))->observed;
}

bool mutate_account(Search *search, Draft *draft) {
    Call *call = draft_call(draft), before = *call;
    if (call->function->opens) return false;
    if (is_hostile(search, call) && call_stats_of(search, call)->observed & OBSERVED_ORIGIN && one_in(search, 3))
        call->relayed = !call->relayed;
    else
        generate_sender(search, call, &RANDOM_ITEM(&search->random, draft));
    return call->relayed != before.relayed || !word_equal(call->sender, before.sender);
}

bool mutate_amount(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    if (!rules_send_value(&search->subject->rules)) return false;
    if (call->function->abi->mutability != ABI_PAYABLE) {
        if (!is_hostile(search, call) || (word_is_zero(call->value) && !one_in(search, 8))) return false;
        call->value = word_of(word_is_zero(call->value));
        return true;
    }
    Word nudged = values_nudge(search, call->value, WORD_BITS);
    call->value = one_in(search, 2) && word_less(nudged, word_shr(ACTOR_BALANCE, 8)) ? nudged : values_ether(search);
    return true;
}

bool mutate_gas_limit(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    if (!is_hostile(search, call)) return false;
    call->gas = call->gas && one_in(search, 2) ? 0 : LEAST_GAS + (uint32_t)below(search, 1u << (12 + below(search, 9)));
    return true;
}

bool mutate_timestamp(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    uint32_t limit = search->subject->rules.max_time_delay;
    if (!limit || call->function->opens || !(observed_from(search, draft) & OBSERVED_TIMESTAMP)) return false;
    if (call->time_delay && one_in(search, 4))
        call->time_delay = call->block_delay = 0;
    else if (one_in(search, 2))
        call->time_delay = (uint32_t)MIN(word_clamp(values_nudge(search, word_of(call->time_delay), 32)), limit);
    else
        generate_delays(search, call);
    return true;
}

// A new block also has new randomness.
bool mutate_block_number(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    uint32_t limit = search->subject->rules.max_block_delay;
    unsigned observed = observed_from(search, draft);
    if (is_hostile(search, call) && observed & OBSERVED_BLOCK && one_in(search, 2)) {
        call->randomness = (uint32_t)random_next(&search->random);
        return true;
    }
    if (!limit || call->function->opens || !(observed & OBSERVED_NUMBER)) return false;
    call->block_delay = one_in(search, 2) ? (uint32_t)below(search, MIN(limit, 3) + 1) : values_delay(search, limit);
    return true;
}

bool mutate_balance(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    if (call->loan && one_in(search, 2)) {
        call->loan = NULL;
        return true;
    }
    if (is_hostile(search, call) && generate_loan(search, call)) return true;
    if (!is_hostile(search, call) || !(call_stats_of(search, call)->observed & OBSERVED_BALANCE)) return false;
    call->forced_ether = !word_is_zero(call->forced_ether) && one_in(search, 2) ? word_of(0) : values_ether(search);
    return true;
}

// One of the replies that the call may ask for, as a copy to change. Null if it asks for none.
static Reply *edit_reply(Search *search, Call *call) {
    size_t asked = MIN(call_stats_of(search, call)->replies, REPLY_LIMIT);
    if (!asked || !search->subject->rules.has_attacker) return NULL;
    size_t index = below(search, one_in(search, 2) ? asked : MIN(asked, call->replies.count + 1));
    return call_edit_reply(&search->scratch, call, index);
}

static void mutate_reentry(Search *search, Reply *reply) {
    Call *reentry = arena_copy(&search->scratch, reply->reentry, sizeof(Call));
    Draft inner = {reentry, 1, 1, 0};
    if (!mutate_arguments(search, &inner)) mutate_amount(search, &inner);
    reply->reentry = reentry;
}

bool mutate_return_value(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    Reply *reply = edit_reply(search, call);
    if (!reply) return false;
    if (reply->kind == REPLY_DATA && one_in(search, 2))
        reply->word = values_nudge(search, reply->word, WORD_BITS);
    else if (reply->kind == REPLY_REENTER && one_in(search, 2))
        mutate_reentry(search, reply);
    else if (call->function->opens)
        *reply = (Reply){REPLY_DATA, WORD_SIZE, values_number(search, WORD_BITS), NULL};
    else
        *reply = generate_reply(search, call);
    return true;
}

bool mutate_return_size(Search *search, Draft *draft) {
    static const uint32_t sizes[] = {0, 0, 1, WORD_SIZE - 1, WORD_SIZE, 2 * WORD_SIZE, 3 * WORD_SIZE, 32 * WORD_SIZE};
    Reply *reply = edit_reply(search, draft_call(draft));
    if (!reply) return false;
    // A word of 32 is also a valid offset and length, so it decodes as a string or an array.
    Word word = reply->kind == REPLY_DATA ? reply->word : word_of(one_in(search, 2) ? 1 : WORD_SIZE);
    *reply = (Reply){REPLY_DATA, sizes[below(search, COUNT_OF(sizes))], word, NULL};
    return true;
}

bool mutate_code_size(Search *search, Draft *draft) {
    Call *call = draft_call(draft);
    if (!search->subject->rules.has_attacker ||
        !(call->no_stand_ins || search->sandbox->sequence_state.assumptions & ASSUME_REPLY ||
          call_stats_of(search, call)->replies))
        return false;
    call->no_stand_ins = !call->no_stand_ins;
    return true;
}
