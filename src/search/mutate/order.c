// Changes to which calls a sequence makes, and in what order. The deployments stay at its start.
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/papers/planner.h"

// Makes room for up to `count` calls before the one in focus, and returns how many fit.
static size_t open_gap(const Search *search, Draft *draft, size_t count) {
    draft->focus = MAX(draft->focus, deployment_count(search));
    count = MIN(count, draft->capacity - draft->count);
    memmove(draft_call(draft) + count, draft_call(draft), (draft->count - draft->focus) * sizeof(Call));
    draft->count += count;
    return count;
}

static Call *any_call(Search *search, const Draft *draft) {
    return &draft->items[deployment_count(search) + below(search, draft->count - deployment_count(search))];
}

bool mutate_insert(Search *search, Draft *draft) {
    bool is_planned = search_uses(search, USE_PLANNER) && one_in(search, 2);
    const Target *writer = is_planned ? planner_writer_for(search, vector_last(draft)->function) : NULL;
    const Call *before = any_call(search, draft);
    Call inserted = generate_call(search, writer ? writer : generate_target(search), before);
    if (!open_gap(search, draft, 1)) return false;
    *draft_call(draft) = inserted;
    return true;
}

bool mutate_remove(Search *search, Draft *draft) {
    if (draft->count < deployment_count(search) + 2) return false;
    Call *call = &draft->items[deployment_count(search) + below(search, draft->count - deployment_count(search) - 1)];
    memmove(call, call + 1, (size_t)(draft->items + --draft->count - call) * sizeof(Call));
    draft->focus = MIN(draft->focus, draft->count - 1);
    return true;
}

// Repeats a call or a short run of them: once, or now and then many times.
bool mutate_repeat(Search *search, Draft *draft) {
    size_t first = (size_t)(any_call(search, draft) - draft->items);
    size_t length = one_in(search, 2) ? 1 : 1 + below(search, MIN(draft->count - first, 3));
    size_t times = one_in(search, 12) ? 1 + below(search, 1u << below(search, 7)) : 1;
    draft->focus = times == 1 && one_in(search, 2) ? MAX(first + length, draft->count - 1) : first + length;
    size_t added = open_gap(search, draft, length * times);
    for (size_t i = 0; i < added; i++) draft->items[draft->focus + i] = draft->items[first + i % length];
    draft->focus = MIN(draft->focus, draft->count - 1);
    if (added && one_in(search, 3)) mutate(search, draft, REACH_CALL);
    return added;
}

bool mutate_reorder(Search *search, Draft *draft) {
    Call *one = any_call(search, draft), *other = any_call(search, draft), moved = *one;
    *one = *other;
    *other = moved;
    return one != other;
}

// One whose last call writes a slot that the parent's reads.
static const CorpusEntry *choose_mate(Search *search) {
    enum { SUITORS = 24 };
    if (!search_uses(search, USE_CROSSOVER) || !search->parent || !search->corpus.queue.count) return NULL;
    for (int i = 0; i < SUITORS; i++) {
        const CorpusEntry *suitor = RANDOM_ITEM(&search->random, &search->corpus.queue);
        if (suitor->sequence.count > deployment_count(search) &&
            footprints_meet(&suitor->writes, &search->parent->reads))
            return suitor;
    }
    return NULL;
}

bool mutate_crossover(Search *search, Draft *draft) {
    size_t fixed = deployment_count(search);
    const CorpusEntry *mate = choose_mate(search);
    if (!mate) return false;
    Sequence donor = mate->sequence;
    size_t count = open_gap(search, draft, donor.count - fixed);
    memcpy(draft_call(draft), donor.items + donor.count - count, count * sizeof(Call));
    if (one_in(search, 8)) memcpy(draft->items, donor.items, fixed * sizeof(Call));
    return count;
}

static void rename_in_data(Search *search, Call *call, Address from, Address to) {
    for (size_t at = 0; at + WORD_SIZE <= call_arguments(call).size; at += WORD_SIZE)
        if (word_equal(word_at(call_arguments(call), at), from))
            word_store(call_edit_arguments(&search->scratch, call, at), to);
}

// Gives one actor's whole part to another.
bool mutate_recast(Search *search, Draft *draft) {
    Call old = *any_call(search, draft), new = old;
    generate_sender(search, &new, NULL);
    Address from = old.relayed ? ATTACKER_CONTRACT : old.sender, to = new.relayed ? ATTACKER_CONTRACT : new.sender;
    if (word_equal(from, to)) return false;
    for (Call *call = draft->items + deployment_count(search); call != draft->items + draft->count; call++) {
        if (!word_equal(call->sender, old.sender) || call->relayed != old.relayed) continue;
        call->sender = new.sender;
        call->relayed = new.relayed;
        rename_in_data(search, call, from, to);
    }
    return true;
}
