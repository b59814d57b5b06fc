// Changes to which calls a sequence makes, and in what order. The deployments stay at its start.
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/papers/planner.h"

enum { SLOT_TRIES = 8, STRETCH_LIMIT = 256 };

// Makes room for up to `count` calls before the one in focus, and returns how many fit.
static size_t open_gap(const Generator *gen, Draft *draft, size_t count) {
    draft->focus = MAX(draft->focus, deployment_count(gen));
    count = MIN(count, draft->capacity - draft->count);
    memmove(draft_call(draft) + count, draft_call(draft), (draft->count - draft->focus) * sizeof(Call));
    draft->count += count;
    return count;
}

static Call *any_call(Generator *gen, const Draft *draft) {
    return &draft->items[deployment_count(gen) + below(gen, draft->count - deployment_count(gen))];
}

// Of one of the slots that the parent's last call reads. What it reads last is likeliest to be what stopped it.
static const SlotUsers *users_of_a_read(Generator *gen) {
    size_t count = gen->reads.count;
    if (!count) return NULL;
    return dataflow_find(&gen->dataflow, gen->reads.items[recent_index(gen, count, 8)]);
}

// One that writes what the last call reads. Null if none turns up.
static const Target *choose_writer(Generator *gen, const Draft *draft) {
    for (int tries = one_in(gen, 2) ? SLOT_TRIES : 0; tries--;) {
        const SlotUsers *users = users_of_a_read(gen);
        if (users && users->target.function) return &users->target;
    }
    return planner_writer_for(gen, vector_last(draft)->function);
}

bool mutate_insert(Generator *gen, Draft *draft) {
    const Target *writer = is_on(gen, USE_PLANNER) && one_in(gen, 2) ? choose_writer(gen, draft) : NULL;
    const Target *target = writer ?: generate_changer(gen);
    Call inserted = generate_call(gen, target, any_call(gen, draft));
    if (draft->count == draft->capacity) mutate_remove(gen, draft);
    if (!open_gap(gen, draft, 1)) return false;
    *draft_call(draft) = inserted;
    return true;
}

bool mutate_remove(Generator *gen, Draft *draft) {
    if (draft->count < deployment_count(gen) + 2) return false;
    Call *call = &draft->items[deployment_count(gen) + below(gen, draft->count - deployment_count(gen) - 1)];
    memmove(call, call + 1, (size_t)(draft->items + --draft->count - call) * sizeof(Call));
    draft->focus = MIN(draft->focus, draft->count - 1);
    return true;
}

// Repeats a call or a short run of them: once, or now and then many times.
bool mutate_repeat(Generator *gen, Draft *draft) {
    size_t first = (size_t)(any_call(gen, draft) - draft->items);
    size_t length = one_in(gen, 2) ? 1 : 1 + below(gen, MIN(draft->count - first, 3));
    size_t times = one_in(gen, 12) ? 1 + below(gen, 1u << below(gen, 7)) : 1;
    draft->focus = times == 1 && one_in(gen, 2) ? MAX(first + length, draft->count - 1) : first + length;
    size_t added = open_gap(gen, draft, length * times);
    for (size_t i = 0; i < added; i++) draft->items[draft->focus + i] = draft->items[first + i % length];
    draft->focus = MIN(draft->focus, draft->count - 1);
    if (added && one_in(gen, 3)) mutate(gen, draft, REACH_CALL);
    return added;
}

// Lets much time pass, as interest needs to compound: one call is made again and again, each after the longest wait.
bool mutate_stretch(Generator *gen, Draft *draft) {
    const Rules *rules = &gen->subject->rules;
    if (!rules->max_time_delay || rules->waits_for_dates ||
        !(call_stats_of(gen, vector_last(draft))->observed & OBSERVED_TIMESTAMP))
        return false;
    Call call = *(one_in(gen, 2) ? vector_last(draft) : any_call(gen, draft));
    call.time_delay = rules->max_time_delay;
    call.block_delay = MAX(call.block_delay, 1);
    call_fit_delays(&call, rules);
    draft->focus = draft->count - 1;
    size_t added = open_gap(gen, draft, MIN((draft->capacity - draft->count) >> below(gen, 3), STRETCH_LIMIT));
    for (size_t i = 0; i < added; i++) draft->items[draft->focus + i] = call;
    return added;
}

bool mutate_reorder(Generator *gen, Draft *draft) {
    Call *one = any_call(gen, draft), *other = any_call(gen, draft), moved = *one;
    *one = *other;
    *other = moved;
    return one != other;
}

// One whose last call writes a slot that the parent's reads, or to go after it, reads a slot that the parent's writes.
static const CorpusEntry *choose_mate(Generator *gen, bool goes_after) {
    for (int tries = is_on(gen, USE_CROSSOVER) ? SLOT_TRIES : 0; tries--;) {
        const SlotUsers *users =
            goes_after ? dataflow_find(&gen->dataflow, RANDOM_ITEM(&gen->random, &gen->writes)) : users_of_a_read(gen);
        const CorpusEntry *mate = !users ? NULL : goes_after ? users->reader : users->writer;
        if (mate && mate != gen->parent) return mate;
    }
    return NULL;
}

bool mutate_crossover(Generator *gen, Draft *draft) {
    size_t fixed = deployment_count(gen);
    bool goes_after = gen->writes.count && one_in(gen, 2);
    const CorpusEntry *mate = choose_mate(gen, goes_after);
    if (!mate) return false;
    Sequence donor = mate->rest;
    // What its last call needs may be there already.
    size_t count = donor.count;
    if (one_in(gen, 2)) count = 1 + below(gen, MIN(count, 3));
    if (goes_after || one_in(gen, 2))
        draft->focus = goes_after ? draft->count : one_in(gen, 2) ? fixed : draft->count - 1;
    count = open_gap(gen, draft, count);
    memcpy(draft_call(draft), donor.items + donor.count - count, count * sizeof(Call));
    if (one_in(gen, 8) && fixed) memcpy(draft->items, mate->opening->calls.items, fixed * sizeof(Call));
    draft->focus = MIN(draft->focus, draft->count - 1);
    return count;
}

// Gives one actor's whole part to another.
bool mutate_recast(Generator *gen, Draft *draft) {
    Call old = *any_call(gen, draft), new = old;
    generate_sender(gen, &new, NULL);
    Address from = call_caller(&old), to = call_caller(&new);
    if (word_equal(from, to)) return false;
    for (Call *call = draft->items + deployment_count(gen); call != draft->items + draft->count; call++) {
        if (!word_equal(call->sender, old.sender) || call->relayed != old.relayed) continue;
        call->sender = new.sender;
        call->relayed = new.relayed;
        inputs_rename(&gen->scratch, gen->subject, call, from, to);
    }
    return true;
}
