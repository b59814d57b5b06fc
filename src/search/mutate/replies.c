// Changes to how the attacker's contract and the stand-ins answer a call.
#include "search/mutate/examples.h"
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/mutate/values.h"
#include "subject/tree.h"

enum {
    CALLBACK_LIMIT = 12, // of the calls within one call
    NEST_LIMIT = 4,      // of those that one change adds
};

// One of the call's replies, or one for an ask that its function has been seen to make, as a copy to change. Null if
// there is none, or it is not the callee's.
static Reply *edit_reply(Generator *gen, Call *call, const Address *callee) {
    const CallStats *call_stats = call_stats_of(gen, call);
    Ask chosen = {0};
    size_t seen = 0;

    FOR_EACH (reply, &call->replies)
        if ((!callee || word_equal(reply->ask.callee, *callee)) && one_in(gen, ++seen)) chosen = reply->ask;
    // What comes first is what most often stands in the way.
    bool takes_first = one_in(gen, 2);
    FOR_EACH (known, &call_stats->asks) {
        Ask ask = known_ask_for(known, call);
        if (callee && !word_equal(ask.callee, *callee)) continue;
        if (one_in(gen, ++seen)) chosen = ask;
        if (takes_first && !call_find_reply(call, ask)) break;
    }
    return seen ? call_edit_reply(&gen->scratch, call, chosen) : NULL;
}

static void set_data(Reply *reply, uint32_t size, Word word) {
    *reply = (Reply){reply->ask, reply->calls, REPLY_DATA, size, word};
}

bool mutate_return_value(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    Reply *reply = edit_reply(gen, call, NULL);
    if (!reply) return false;
    uint64_t lot = call->function->opens || word_equal(reply->ask.callee, CHEATS_ADDRESS) ? 5 : below(gen, 6);
    if (reply->result == REPLY_DATA && one_in(gen, 2))
        reply->word = values_nudge(gen, reply->word, WORD_BITS);
    else if (lot < 2)
        *reply = (Reply){reply->ask, reply->calls, .result = lot ? REPLY_REVERT : REPLY_USUAL};
    else if (lot < 4)
        set_data(reply, WORD_SIZE, lot == 2 ? word_of(0) : values_address(gen, call));
    else
        set_data(reply, lot == 4 ? 8 * WORD_SIZE : WORD_SIZE, values_number(gen, WORD_BITS));
    call_prune_replies(&gen->scratch, call);
    return true;
}

bool mutate_return_size(Generator *gen, Draft *draft) {
    static const uint32_t sizes[] = {0, 0, 1, WORD_SIZE - 1, WORD_SIZE, 2 * WORD_SIZE, 3 * WORD_SIZE, 32 * WORD_SIZE};
    Reply *reply = edit_reply(gen, draft_call(draft), NULL);
    if (!reply) return false;
    // A word of 32 is also a valid offset and length, so it decodes as a string or an array.
    Word word = reply->result == REPLY_DATA ? reply->word : word_of(one_in(gen, 2) ? 1 : WORD_SIZE);
    set_data(reply, sizes[below(gen, COUNT_OF(sizes))], word);
    return true;
}

// The outer call again, one that has worked before, or any other.
static Call call_within(Generator *gen, const Call *outer) {
    const Target *target = one_in(gen, 3) ? &(Target){outer->target, outer->function} : generate_target(gen);
    const Call *known = target->function == outer->function ? outer : examples_of_success(gen, target->function);
    Call call = generate_attack(gen, target, true);
    if (!known || one_in(gen, known == outer ? 4 : 2)) return call;
    call.data = known->data;
    call.recipes = known->recipes;
    if (one_in(gen, 2)) call.value = known->value;
    return call;
}

// Adds a call to those that the attacker's contract makes when it is called, or takes one away.
bool mutate_callback(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    size_t size = tree_size(call);
    if (size > CALLBACK_LIMIT || (size > 1 && one_in(gen, 4))) {
        tree_remove(&gen->scratch, call, 1 + below(gen, size - 1));
        return true;
    }
    Reply *reply = call->function->opens ? NULL : edit_reply(gen, call, &ATTACKER_CONTRACT);
    if (!reply) return false;
    Call inner = call_within(gen, call);
    reply_insert(&gen->scratch, reply, one_in(gen, 2) ? reply->calls.count : below(gen, reply->calls.count + 1),
                 &inner);
    if (reply->result == REPLY_REVERT) reply->result = REPLY_USUAL;
    return true;
}

// The same call, made by the attacker's contract.
static Call as_callback(Generator *gen, const Call *made) {
    Call call = {.function = made->function,
                 .target = made->target,
                 .sender = gen->sandbox->actors->attacker,
                 .relayed = true,
                 .value = made->value,
                 .data = made->data,
                 .recipes = made->recipes};
    inputs_rename(&gen->scratch, gen->subject, &call, call_caller(made), ATTACKER_CONTRACT);
    return call;
}

// Fills a callback from the sequence: with the calls that led up to its own, once more, or with those that came after.
bool mutate_nest(Generator *gen, Draft *draft) {
    Call *outer = draft_call(draft);
    if (outer->function->opens || tree_size(outer) + NEST_LIMIT > CALLBACK_LIMIT) return false;
    Reply *reply = edit_reply(gen, outer, &ATTACKER_CONTRACT);
    if (!reply) return false;
    size_t after = draft->count - draft->focus - 1;
    bool moves = after && one_in(gen, 2);
    size_t count = 1 + below(gen, MIN(moves ? after : draft->focus + 1 - deployment_count(gen), NEST_LIMIT));
    const Call *run = moves ? outer + 1 : outer + 1 - count;
    for (size_t i = 0; i < count; i++) {
        Call inner = as_callback(gen, &run[i]);
        reply_insert(&gen->scratch, reply, reply->calls.count, &inner);
    }
    if (reply->result == REPLY_REVERT) reply->result = REPLY_USUAL;
    if (moves) {
        memmove(outer + 1, outer + 1 + count, (after - count) * sizeof(Call));
        draft->count -= count;
    }
    return true;
}
