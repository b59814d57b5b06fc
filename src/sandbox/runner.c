#include "sandbox/runner.h"

enum { REMEMBERED_DEPLOYMENTS = 512, REMEMBERED_SIZE_LIMIT = 32 << 20, READ_LIMIT = 1 << 20 };

static size_t deployment_count(const Runner *runner) {
    return runner->sandbox->subject->deployed.count;
}

static void forget_deployments(Runner *runner) {
    FOR_EACH (saved, &runner->deployments) delta_free(&saved->delta);
    runner->deployments.count = runner->remembered_size = 0;
    map_clear(&runner->deployments_by_hash);
}

void runner_free(Runner *runner) {
    forget_deployments(runner);
    vector_free(&runner->deployments);
    map_free(&runner->deployments_by_hash);
    vector_free(&runner->calls);
    vector_free(&runner->marks);
    vector_free(&runner->reads);
}

static Mark *add_call(Runner *runner, const Call *call) {
    *vector_add(&runner->calls) = *call;
    Mark *mark = vector_add(&runner->marks);
    mark->before = sandbox_snapshot(runner->sandbox);
    mark->first_read = runner->reads.count;
    mark->observed = 0;
    mark->is_joined = mark->reads_all = false;
    return mark;
}

static void remember_deployment(Runner *runner) {
    runner->deployed = sequence_hash(runner_sequence(runner));
    if (map_find(&runner->deployments_by_hash, runner->deployed)) return;
    if (runner->deployments.count == REMEMBERED_DEPLOYMENTS || runner->remembered_size > REMEMBERED_SIZE_LIMIT)
        forget_deployments(runner);
    map_at(&runner->deployments_by_hash, runner->deployed)->number = runner->deployments.count;
    vector_push(&runner->deployments, sandbox_save(runner->sandbox, &runner->sandbox->genesis.snapshot));
    runner->remembered_size += vector_last(&runner->deployments)->delta.count * sizeof(DeltaItem);
}

Outcome runner_push(Runner *runner, const Call *call) {
    Mark *mark = add_call(runner, call);
    Outcome outcome = sandbox_run(runner->sandbox, vector_last(&runner->calls));
    const Record *record = &runner->sandbox->vm->record;
    mark->observed = record->observed;
    mark->reads_all = runner->reads.count + record->slots.count > READ_LIMIT;
    if (LIKELY(!mark->reads_all)) {
        vector_reserve(&runner->reads, runner->reads.count + record->slots.count);
        if (record->slots.count)
            memcpy(runner->reads.items + runner->reads.count, record->slots.items,
                   record->slots.count * sizeof(SlotAccess));
        runner->reads.count += record->slots.count;
    }
    if (runner->calls.count == deployment_count(runner) &&
        runner->sandbox->sequence_state.failed_openings <= runner->hopeless_count)
        remember_deployment(runner);
    return outcome;
}

void runner_truncate(Runner *runner, size_t count) {
    if (count >= runner->calls.count) return;
    while (runner->marks.items[count].is_joined) count--;
    const Mark *mark = &runner->marks.items[count];
    sandbox_rollback(runner->sandbox, &mark->before);
    runner->reads.count = mark->first_read;
    runner->calls.count = runner->marks.count = count;
    if (count < deployment_count(runner)) runner->deployed = 0;
}

void runner_restore(Runner *runner, Sequence sequence, const SavedState *saved) {
    for (size_t first = runner->calls.count, i = first; i < sequence.count; i++) {
        Mark *mark = add_call(runner, &sequence.items[i]);
        mark->is_joined = i > first;
    }
    sandbox_restore(runner->sandbox, saved);
}

static size_t recall_deployments(Runner *runner, Sequence deployments, uint64_t hash) {
    const MapValue *index = map_find(&runner->deployments_by_hash, hash);
    if (!index) return runner->calls.count;
    runner_truncate(runner, 0);
    runner_restore(runner, deployments, &runner->deployments.items[index->number]);
    runner->deployed = hash;
    return deployments.count;
}

size_t runner_seek(Runner *runner, Sequence sequence) {
    size_t limit = MIN(sequence.count, runner->calls.count), shared = MIN(limit, deployment_count(runner));
    // There may be hundreds of deployments, which are mostly the same to the byte.
    if (shared && memcmp(sequence.items, runner->calls.items, shared * sizeof(Call)) != 0) shared = 0;
    while (shared < limit && call_is_copy(&sequence.items[shared], &runner->calls.items[shared])) shared++;
    runner_truncate(runner, shared);
    Sequence deployments = {sequence.items, deployment_count(runner)};
    if (runner->calls.count >= deployments.count || sequence.count < deployments.count) return runner->calls.count;
    return recall_deployments(runner, deployments, sequence_hash(deployments));
}

size_t runner_redeploy(Runner *runner, Sequence deployments, uint64_t hash) {
    if (deployments.count && runner->deployed == hash && !vm_is_untidy(runner->sandbox->vm)) {
        runner_truncate(runner, deployments.count);
        memcpy(runner->calls.items, deployments.items, deployments.count * sizeof(Call));
        return deployments.count;
    }
    runner_truncate(runner, 0);
    sandbox_reset(runner->sandbox);
    return deployments.count ? recall_deployments(runner, deployments, hash) : 0;
}

size_t runner_restart(Runner *runner, Sequence sequence) {
    Sequence deployments = {sequence.items, sequence.count < deployment_count(runner) ? 0 : deployment_count(runner)};
    return runner_redeploy(runner, deployments, sequence_hash(deployments));
}

SavedState runner_save(Runner *runner) {
    return sandbox_save(runner->sandbox, &runner->marks.items[deployment_count(runner)].before);
}

// What the calls that are kept so far have looked at.
typedef struct Needs {
    Map slots;
    unsigned observed;
    bool is_all;
} Needs;

static bool is_needed(const Runner *runner, size_t first, size_t next, const Needs *needs) {
    const Mark *mark = &runner->marks.items[first], *after = &runner->marks.items[next];
    if (needs->is_all) return true;
    const Change *journal = runner->sandbox->vm->state.journal.items;
    for (size_t i = mark->before.journal; i < after->before.journal; i++) {
        const Change *change = &journal[i];
        if (change->kind == CHANGE_CODE || (change->kind == CHANGE_BALANCE && needs->observed & OBSERVED_BALANCE) ||
            (change->kind == CHANGE_SLOT &&
             (change->slot->account->native == NATIVE_CHEATS || map_find(&needs->slots, (uintptr_t)change->slot))))
            return true;
    }
    // Its own delays can be passed on, but not what a cheatcode did to the block.
    const Block *from = &mark->before.block, *to = &after->before.block;
    const Call *call = &runner->calls.items[first];
    return needs->observed & OBSERVED_ANY_BLOCK_VALUE &&
           !(word_equal(word_add(from->timestamp, word_of(call->time_delay)), to->timestamp) &&
             word_equal(word_add(from->number, word_of(call->block_delay)), to->number));
}

static void add_needs(const Runner *runner, size_t index, Needs *needs) {
    const Mark *mark = &runner->marks.items[index];
    size_t end = index + 1 < runner->marks.count ? mark[1].first_read : runner->reads.count;
    for (size_t i = mark->first_read; i < end; i++) map_add(&needs->slots, (uintptr_t)runner->reads.items[i].slot);
    needs->observed |= mark->observed;
    needs->is_all |= mark->reads_all;
}

// Passes the delays of calls that are to be dropped on to the next. False, changing nothing, if some later call looks
// at the time and the rules do not let one call wait so long.
static bool pass_on_delays(const Runner *runner, size_t first, size_t next, const Needs *needs, Call *heir) {
    Call waiting = *heir;
    for (size_t i = next; i-- > first;) call_inherit_delays(&waiting, &runner->calls.items[i]);
    if (!call_fit_delays(&waiting, &runner->sandbox->subject->rules) && needs->observed & OBSERVED_ANY_BLOCK_VALUE)
        return false;
    *heir = waiting;
    return true;
}

Sequence runner_slice(const Runner *runner, Arena *arena) {
    size_t count = runner->calls.count, kept = count;
    Call *calls = arena_take(arena, count * sizeof(Call));
    Needs needs = {.is_all = rules_count_idle_calls(&runner->sandbox->subject->rules)};
    for (size_t next = count, first; next; next = first) {
        for (first = next - 1; runner->marks.items[first].is_joined;) first--;
        if (next < count && first >= deployment_count(runner) && !is_needed(runner, first, next, &needs) &&
            pass_on_delays(runner, first, next, &needs, &calls[kept]))
            continue;
        kept -= next - first;
        memcpy(calls + kept, runner->calls.items + first, (next - first) * sizeof(Call));
        add_needs(runner, first, &needs);
    }
    map_free(&needs.slots);
    return (Sequence){calls + kept, count - kept};
}
