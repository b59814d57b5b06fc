#include "search/admission.h"

#include <math.h>

#include "sandbox/probe.h"
#include "sandbox/transact.h"
#include "search/mutate/examples.h"
#include "search/schedule.h"

enum { PROGRESS_BITS = 2048, STUDY_TOIL = 1 << 16 };

void admission_count(Executor *ex, Yield found) {
    yield_add(&ex->results.effort.stages[ex->stage], &found);
    for (unsigned left = ex->evolution.applied; left; left &= left - 1)
        yield_add(&ex->results.effort.mutators[__builtin_ctz(left)], &found);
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

static void note_slots(Executor *ex, const Call *call) {
    const Vm *vm = ex->sandbox->vm;
    CallStats *call_stats = &ex->gen->call_stats[call->function->id];
    FOR_EACH (access, &vm->record.slots) footprint_add(&call_stats->reads, dataflow_hash(access->slot));
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        // All balances count as one slot.
        footprint_add(&call_stats->writes, change->kind == CHANGE_SLOT ? dataflow_hash(change->slot) : 0);
    }
    if (vm->record.observed & OBSERVED_BALANCE) footprint_add(&call_stats->reads, 0);
}

// The one that the selector leads to: a declared function, or else the fallback.
static const Function *function_at(const Subject *subject, const Contract *contract, uint32_t selector) {
    Functions functions = subject_functions(subject, contract);
    const Function *fallback = NULL;
    FOR_EACH (function, &functions) {
        if (function->abi->role == ABI_FUNCTION && function->abi->selector == selector) return function;
        if (function->abi->role == ABI_FALLBACK) fallback = function;
    }
    return fallback;
}

// A contract that only others may call is tested through those calls, and a proxy through those that it passes on.
static void note_reached(Executor *ex, const Function *called) {
    FOR_EACH (call, &ex->sandbox->vm->record.calls) {
        const Contract *contract = call->code && !call->undone && call->opcode != OP_STATICCALL
                                       ? sandbox_contract_of(ex->sandbox, call->code)
                                       : NULL;
        bool is_indirect = contract && (call->depth || contract != called->contract);
        const Function *function = is_indirect ? function_at(ex->subject, contract, call->selector) : NULL;
        if (function) ex->results.tallies[function->id].is_reached = true;
    }
}

// Runs the latest call again, and then the properties, on the stepper, which sees every instruction. Returns how many
// were new. What leaves no state behind is not followed far: the rest is most likely the same loop.
static size_t measure_coverage(Executor *ex, bool is_dropped) {
    if (ex->options.on_suspicion) return 0;
    Runner *runner = &ex->runner;
    Sandbox *sandbox = ex->sandbox;
    Call call = *vector_last(&runner->calls);
    SequenceState sequence_state = sandbox->sequence_state;
    CoverageObserver watcher;
    runner_truncate(runner, runner->calls.count - 1);
    coverage_start(&watcher, &ex->results.coverage, sandbox);
    Governor *governor = &sandbox->vm->governor;
    if (is_dropped && !call.function->opens) governor->toil_limit = governor->toil + STUDY_TOIL;
    runner_push(runner, &call);

    Probe probe = probe_begin(sandbox);
    FOR_EACH (property, &sandbox->catalog.properties) {
        governor->toil_limit = governor->toil + STUDY_TOIL;
        sandbox_check(sandbox, property->address, property->function->abi->prefix);
    }
    probe_end(&probe);
    coverage_stop(&watcher);
    governor->toil_limit = UINT64_MAX;
    sandbox->sequence_state = sequence_state;
    return watcher.new_instructions;
}

// About how many places made a call that succeeded. A loop adds nothing.
static uint32_t progress_of(const Record *record) {
    uint64_t places[PROGRESS_BITS / 64] = {0};
    uint32_t count = 0;
    FOR_EACH (call, &record->calls) {
        uint64_t bit = hash_mix(record_site(record, call), call->way) % PROGRESS_BITS;
        if (call->status != STATUS_SUCCESS || call->is_within_view || places[bit / 64] >> bit % 64 & 1) continue;
        places[bit / 64] |= 1ull << bit % 64;
        count++;
    }
    return count;
}

// What the latest call, which is the entry's last, says of its function.
static void study(Executor *ex, CorpusEntry *entry) {
    const Call *call = corpus_last_call(entry);
    note_slots(ex, call);
    CallStats *stats = call_stats_of(ex->gen, call);
    entry->progress = progress_of(&ex->sandbox->vm->record);
    stats->progress = MAX(stats->progress, entry->progress);
    stats->entries += entry->is_lasting;
    if (!entry->is_lasting || call->function->opens) return;
    note_reached(ex, call->function);
    neighbourhood_learn(&ex->gen->neighbourhood, ex->sandbox);
    examples_add(ex->gen, entry);
    if (entry->is_effective && ex->subject->scope == SCOPE_SET_UP && !stats->examples.items[1])
        precedents_add_values(&ex->gen->precedents, call);
    if (is_dangerous(&ex->sandbox->vm->record)) vector_push(&ex->corpus.pool, entry);
}

static void add_claims(Executor *ex, CorpusEntry *entry) {
    const Feedback *feedback = &ex->sandbox->vm->feedback;
    FOR_EACH (opened, &feedback->opened) {
        Branch *branch = *opened;
        vector_push(&entry->claims, (Claim){&branch->sides[branch->opened == SIDE_JUMP], NULL});
        corpus_set_nearest(&ex->corpus, branch, branch->covered == SIDE_BOTH ? NULL : entry);
    }
    FOR_EACH (branch, &feedback->neared) {
        if ((*branch)->covered == SIDE_BOTH) continue;
        corpus_set_nearest(&ex->corpus, *branch, entry);
        vector_push(&entry->claims, (Claim){&(*branch)->near, *branch});
    }
    FOR_EACH (sighting, &ex->novelty.fresh) vector_push(&entry->claims, (Claim){*sighting, NULL});
}

// One that only came nearer waits half as long as the entry that it replaces would have, so that no climb takes over.
static double wait_of_climber(const Executor *ex) {
    double wait = INFINITY;
    FOR_EACH (branch, &ex->sandbox->vm->feedback.neared) {
        const CorpusEntry *holder = corpus_nearest(&ex->corpus, *branch);
        wait = fmin(wait, holder ? fmax(holder->due - ex->corpus.now, 0) : 0);
    }
    return isinf(wait) ? 0 : wait / 2;
}

void admission_survey(Executor *ex) {
    dictionary_read_code(&ex->gen->dictionary, ex->sandbox);
    if (!survey_update(&ex->survey, ex->sandbox, &ex->results.coverage)) return;
    Advice advice = {0};
    survey_advise(&ex->survey, ex->sandbox, &advice);
    energy_take_advice(&ex->energy, &ex->gen->random, &advice);
    advice_free(&advice);
}

void admission_admit(Executor *ex, News news, int64_t turns, bool is_dropped) {
    Feedback *feedback = &ex->sandbox->vm->feedback;
    Corpus *corpus = &ex->corpus;
    Yield found = {.branches = feedback->opened.count, .sequences = 1};
    bool has_opened = found.branches || news.is_first_call, was_logging = feedback->logging;
    // Every entry starts with all the deployments, so before their end only the coverage is kept.
    if (!executor_is_deployed(ex)) {
        if (has_opened) measure_coverage(ex, false);
        return;
    }
    bool is_lasting = has_opened || feedback->longer_loops || news.dependencies || news.states;
    CorpusEntry *entry = corpus_add(
        corpus, news.is_from_checks ? runner_sequence(&ex->runner) : runner_slice(&ex->runner, &ex->gen->scratch),
        has_opened   ? -schedule_head_start(ex)
        : is_lasting ? 0
                     : wait_of_climber(ex));
    entry->method = ex->lead.method;
    entry->turns = MAX(turns, ex->turn_limit / 2);
    entry->is_lasting = is_lasting;
    entry->is_effective = ex->was_effective;
    // How often a loop turns is no claim that trimming could keep.
    entry->is_trimmed = feedback->longer_loops && !has_opened;
    add_claims(ex, entry);
    ex->branches_covered += found.branches;
    admission_survey(ex);
    if (found.branches) dictionary_note_sender(&ex->gen->dictionary, ex->sandbox, corpus_last_call(entry)->sender);

    study(ex, entry);
    // No further than the first run went, if that was cut short.
    feedback->turns_left = turns;
    feedback->logging = false;
    if (has_opened) found.instructions = measure_coverage(ex, is_dropped);
    feedback->turns_left = INT64_MAX;
    feedback->logging = was_logging;

    // Instructions come by the dozen, so each counts for little.
    entry->fitness = (float)(found.branches + news.dependencies) + (float)found.instructions / 16;
    evolution_reward(&ex->evolution, ex->gen->parent, entry->fitness + (entry->nearest_to ? 0.1f : 0));
    admission_count(ex, found);
    if (entry->is_lasting && ex->stage != STAGE_IMPORT) vector_push(&ex->newcomers, entry);
}
