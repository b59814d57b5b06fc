// Changes to which calls a sequence makes, and in what order. The deployments stay at its start.
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/papers/planner.h"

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

bool mutate_insert(Generator *gen, Draft *draft) {
    bool is_planned = is_on(gen, USE_PLANNER) && one_in(gen, 2);
    const Target *writer = is_planned ? planner_writer_for(gen, vector_last(draft)->function) : NULL;
    const Call *before = any_call(gen, draft);
    Call inserted = generate_call(gen, writer ? writer : generate_target(gen), before);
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

bool mutate_reorder(Generator *gen, Draft *draft) {
    Call *one = any_call(gen, draft), *other = any_call(gen, draft), moved = *one;
    *one = *other;
    *other = moved;
    return one != other;
}

// One whose last call writes a slot that the parent's reads.
static const CorpusEntry *choose_mate(Generator *gen) {
    enum { SUITORS = 24 };
    if (!is_on(gen, USE_CROSSOVER) || !gen->parent || !gen->corpus->queue.count) return NULL;
    for (int i = 0; i < SUITORS; i++) {
        const CorpusEntry *suitor = RANDOM_ITEM(&gen->random, &gen->corpus->queue);
        if (suitor->sequence.count > deployment_count(gen) && footprints_meet(&suitor->writes, &gen->parent->reads))
            return suitor;
    }
    return NULL;
}

bool mutate_crossover(Generator *gen, Draft *draft) {
    size_t fixed = deployment_count(gen);
    const CorpusEntry *mate = choose_mate(gen);
    if (!mate) return false;
    Sequence donor = mate->sequence;
    size_t count = open_gap(gen, draft, donor.count - fixed);
    memcpy(draft_call(draft), donor.items + donor.count - count, count * sizeof(Call));
    if (one_in(gen, 8)) memcpy(draft->items, donor.items, fixed * sizeof(Call));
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
