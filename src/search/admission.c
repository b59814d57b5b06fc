#include "search/admission.h"

enum { BRANCH_HEAD_START = 2000, STUDY_TOIL = 1 << 16 };

void admission_count(Search *search, Yield found) {
    yield_add(&search->results.effort.stages[search->stage], &found);
    for (unsigned left = search->evolution.applied; left; left &= left - 1)
        yield_add(&search->results.effort.mutators[__builtin_ctz(left)], &found);
}

static bool is_dangerous(const Record *record) {
    FOR_EACH (call, &record->calls)
        if (call->depth && call->code_account && call->code_account->native < NATIVE_CHEATS &&
            call->opcode != OP_STATICCALL &&
            (call->opcode != OP_CALL || !word_is_zero(call->value) || !call->code->bytes.size ||
             call->code_account->native))
            return true;
    return record->wraps.count && !record->calls.items->undone;
}

static void note_slots(Search *search, CorpusEntry *entry, const Call *call) {
    const Vm *vm = search->sandbox->vm;
    CallStats *call_stats = &search->call_stats[call->function->id];
    FOR_EACH (access, &vm->record.slots) {
        uint64_t hash = state_slot_hash(access->slot->account, access->slot->key);
        footprint_add(&entry->reads, hash);
        footprint_add(&call_stats->reads, hash);
    }
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        // All balances count as one slot.
        uint64_t hash = change->kind == CHANGE_SLOT ? state_slot_hash(change->slot->account, change->slot->key) : 0;
        footprint_add(&entry->writes, hash);
        footprint_add(&call_stats->writes, hash);
    }
    if (vm->record.observed & OBSERVED_BALANCE) footprint_add(&entry->reads, 0);
}

// A contract that only others may call is tested through those calls.
static void note_reached(Search *search) {
    FOR_EACH (call, &search->sandbox->vm->record.calls) {
        const Contract *contract = call->depth && call->code && !call->undone && call->opcode != OP_STATICCALL
                                       ? sandbox_contract_of(search->sandbox, call->code)
                                       : NULL;
        const AbiFunction *abi = contract ? abi_find_selector(contract->abi.functions, call->selector) : NULL;
        if (abi)
            search->results.tallies[subject_find_function(search->subject, contract, abi->signature)->id].is_reached =
                true;
    }
}

// Runs the latest call again, since screening may have replaced its record, and then the properties. With new branches
// that is on the stepper, which sees every instruction. Returns how many were new. The entry may be null.
// What leaves no state behind is not followed far: the rest is most likely the same loop.
static size_t study(Search *search, CorpusEntry *entry, bool has_opened, bool is_dropped) {
    Runner *runner = &search->runner;
    Sandbox *sandbox = search->sandbox;
    Call call = *vector_last(&runner->calls);
    SequenceState sequence_state = sandbox->sequence_state;
    CoverageProbe probe = {0};
    runner_truncate(runner, runner->calls.count - 1);
    if (has_opened) coverage_start(&probe, &search->results.coverage, sandbox);
    Governor *governor = &sandbox->vm->governor;
    if (is_dropped && !call.function->opens) governor->toil_limit = governor->toil + STUDY_TOIL;
    Outcome outcome = runner_push(runner, &call);
    if (entry) note_slots(search, entry, &call);
    if (has_opened && !call.function->opens) note_reached(search);
    if (entry && entry->is_lasting && !call.function->opens) {
        if (outcome.changed_state) search->call_stats[call.function->id].success = vector_last(&entry->sequence);
        if (is_dangerous(&sandbox->vm->record)) vector_push(&search->corpus.pool, entry);
    }
    if (has_opened) {
        FOR_EACH (property, &sandbox->properties) {
            governor->toil_limit = governor->toil + STUDY_TOIL;
            sandbox_ask(sandbox, property->address, property->function->abi->prefix);
        }
        coverage_stop(&probe);
    }
    governor->toil_limit = UINT64_MAX;
    sandbox->sequence_state = sequence_state;
    return probe.new_instructions;
}

void admission_admit(Search *search, News news, int64_t turns, bool is_dropped) {
    Feedback *feedback = &search->sandbox->vm->feedback;
    Corpus *corpus = &search->corpus;
    Yield found = {.branches = feedback->opened.count, .sequences = 1};
    bool has_opened = found.branches || news.is_first_call, was_logging = feedback->logging;
    // Every entry starts with all the deployments, so before their end only the coverage is kept.
    if (!search_is_deployed(search)) {
        if (has_opened) study(search, NULL, true, false);
        return;
    }
    CorpusEntry *entry = corpus_add(corpus,
                                    news.is_from_checks ? runner_sequence(&search->runner)
                                                        : runner_slice(&search->runner, &search->scratch),
                                    has_opened ? BRANCH_HEAD_START : 0);
    entry->method = search->lead.method;
    entry->turns = MAX(turns, search->turn_limit / 2);
    entry->is_lasting = has_opened || feedback->longer_loops || news.dependencies || news.states;
    FOR_EACH (branch, &feedback->neared) corpus_set_nearest(corpus, *branch, entry);
    FOR_EACH (branch, &feedback->opened)
        corpus_set_nearest(corpus, *branch, (*branch)->covered == SIDE_BOTH ? NULL : entry);
    search->branches_covered += found.branches;
    search_survey(search);
    if (found.branches)
        dictionary_note_sender(&search->dictionary, search->sandbox, vector_last(&entry->sequence)->sender);

    // No further than the first run went, if that was cut short.
    feedback->turns_left = turns;
    feedback->logging = false;
    found.instructions = study(search, entry, has_opened, is_dropped);
    feedback->turns_left = INT64_MAX;
    feedback->logging = was_logging;

    // Instructions come by the dozen, so each counts for little.
    entry->fitness = (float)(found.branches + news.dependencies) + (float)found.instructions / 16;
    evolution_reward(search, entry->fitness + (entry->nearest_to ? 0.1f : 0));
    admission_count(search, found);
    if (entry->is_lasting && search->stage != STAGE_IMPORT) search_share(search, entry);
}
