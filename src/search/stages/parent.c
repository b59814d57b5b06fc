#include "search/stages/parent.h"

#include "search/execute.h"

enum {
    SAVED_FROM_LENGTH = 6,  // shorter sequences are run again, which shows what each call depends on
    NEAREST_PATIENCE = 600, // of a branch while its nearest entry is worked on
    INVOLVED_LIMIT = 64,
};

// Those up to a failure come after the rest, and those that the entry is nearest to come again at the end.
static void note_comparisons(Executor *ex, const CorpusEntry *entry) {
    const Feedback *feedback = &ex->sandbox->vm->feedback;
    size_t count = feedback->comparisons.count, first = ex->before_failure;
    for (size_t i = 0; i < count; i++)
        vector_push(&ex->gen->comparisons, feedback->comparisons.items[(first + i) % count]);
    FOR_EACH (comparison, &feedback->comparisons) {
        if (corpus_nearest(&ex->corpus, comparison->branch) != entry) continue;
        if (comparison->op) comparison->op->patience = NEAREST_PATIENCE;
        if (!entry->is_lasting) vector_push(&ex->gen->comparisons, *comparison);
    }
}

static void note_accesses(Generator *gen, const Vm *vm) {
    FOR_EACH (access, &vm->record.slots) vector_push(&gen->reads, dataflow_hash(access->slot));
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (dataflow_is_write(change)) vector_push(&gen->writes, dataflow_hash(change->slot));
    }
    FOR_EACH (call, &vm->record.calls) {
        if (!call->recipient || call->recipient->native || gen->involved.count == INVOLVED_LIMIT) continue;
        if (!LISTS_ADDRESS(&gen->involved, call->recipient->address))
            vector_push(&gen->involved, call->recipient->address);
    }
}

bool parent_load(Executor *ex, Solving *solving, CorpusEntry *entry) {
    Runner *runner = &ex->runner;
    Sequence sequence = corpus_sequence(&ex->gen->scratch, entry), prefix = sequence_before_last(sequence);
    ex->gen->parent = entry;
    ex->lead = (Lead){entry->method, true};
    ex->turn_limit = MAX(USUAL_TURN_LIMIT, 2 * MIN(entry->turns, INT32_MAX));
    if (entry->has_state && runner->calls.count == deployment_count(ex->gen))
        runner_restore(runner, prefix, &entry->state);
    if (!execute_logged(ex, sequence)) return false;
    corpus_check_claims(&ex->corpus, entry, ex->sandbox->vm->feedback.run);
    note_comparisons(ex, entry);
    note_accesses(ex->gen, ex->sandbox->vm);
    if (entry->is_lasting) dataflow_add(&ex->gen->dataflow, entry, ex->sandbox->vm);
    if (!entry->picks) solving_note_visits(solving, entry);
    if (entry->has_state || !entry->picks || prefix.count < deployment_count(ex->gen) + SAVED_FROM_LENGTH) return true;
    if (corpus_has_room(&ex->corpus) && runner_seek(runner, prefix) == prefix.count)
        corpus_keep_state(&ex->corpus, entry, runner_save(runner));
    return true;
}
