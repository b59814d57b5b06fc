#include "search/stages/step.h"

#include "search/execute.h"
#include "search/papers/planner.h"
#include "search/stages/aiming.h"
#include "search/stages/deploy.h"
#include "search/stages/walk.h"

enum {
    SAVED_FROM_LENGTH = 6, // shorter sequences are run again, which shows what each call depends on
    SECOND_PHASE_RARITY = 6,
    STALLED_RARITY = 2, // of the pool's steps, once coverage has stalled
    REPAIR_RARITY = 8,
    NEAREST_PATIENCE = 600, // of a branch while its nearest entry is worked on

    // The work that each stage of a step gets.
    LAST_CALL_WORK = 96,
    SEQUENCE_WORK = 192,
    WALK_WORK = 128,
    AIMED_WORK = 256,
    SUITE_WALK_SHARE = 4, // times the rest: a suite's handlers must each get their part of the calls
};

// Brings the runner to the entry's last call, runs it, and keeps its comparisons.
static bool load(Executor *ex, Solving *solving, CorpusEntry *entry) {
    Runner *runner = &ex->runner;
    Sequence prefix = sequence_before_last(entry->sequence);
    ex->gen->parent = entry;
    ex->lead = (Lead){entry->method, true};
    ex->turn_limit = MAX(USUAL_TURN_LIMIT, 2 * MIN(entry->turns, INT32_MAX));
    if (entry->has_state && runner->calls.count == deployment_count(ex->gen))
        runner_restore(runner, prefix, &entry->state);
    if (!execute_logged(ex, entry->sequence)) return false;
    const Feedback *feedback = &ex->sandbox->vm->feedback;
    FOR_EACH (comparison, &feedback->comparisons) {
        vector_push(&ex->gen->comparisons, *comparison);
        if (corpus_nearest(&ex->corpus, comparison->branch) == entry) comparison->op->patience = NEAREST_PATIENCE;
    }
    if (!entry->picks) solving_note_visits(solving, entry);
    if (entry->has_state || !entry->picks || prefix.count < deployment_count(ex->gen) + SAVED_FROM_LENGTH) return true;
    if (corpus_has_room(&ex->corpus) && runner_seek(runner, prefix) == prefix.count)
        corpus_keep_state(&ex->corpus, entry, runner_save(runner));
    return true;
}

static Draft new_draft(Executor *ex, const CorpusEntry *entry) {
    size_t capacity = MAX(deployment_count(ex->gen) + ex->subject->rules.depth, entry->sequence.count);
    return (Draft){arena_take(&ex->gen->scratch, capacity * sizeof(Call)), 0, capacity, 0};
}

static void reset_draft(Executor *ex, Draft *draft) {
    Sequence sequence = ex->gen->parent->sequence;
    draft->count = sequence.count;
    draft->focus = draft->count - 1;
    memcpy(draft->items, sequence.items, draft->count * sizeof(Call));
    ex->evolution.applied = 0;
}

static bool has_work_left(const Executor *ex, uint64_t end) {
    return ex->work < end && !executor_is_done(ex);
}

static void mutate_last_call(Executor *ex, Draft *draft) {
    reset_draft(ex, draft);
    Call original = *draft_call(draft);
    if (runner_seek(&ex->runner, sequence_before_last(draft_sequence(draft))) != draft->focus) return;
    for (uint64_t end = ex->work + LAST_CALL_WORK; has_work_left(ex, end);) {
        *draft_call(draft) = original;
        ex->evolution.applied = 0;
        do {
            if (!mutate(ex->gen, draft, REACH_CALL)) return;
        } while (one_in(ex->gen, 3));
        runner_truncate(&ex->runner, draft->focus);
        execute_call(ex, draft_call(draft));
    }
}

static void mutate_sequence(Executor *ex, Draft *draft, Reach reach, uint64_t work) {
    size_t fixed = deployment_count(ex->gen);
    for (uint64_t end = ex->work + work; has_work_left(ex, end); ex->work++) {
        reset_draft(ex, draft);
        do {
            size_t span = draft->count - fixed;
            draft->focus = draft->count - 1 - below(ex->gen, one_in(ex->gen, 2) ? span : MIN(span, 2));
            if (one_in(ex->gen, 8) && deploy_is_affordable(ex)) draft->focus = below(ex->gen, fixed);
            mutate(ex->gen, draft, reach);
        } while (one_in(ex->gen, reach == REACH_SEQUENCE ? 3 : 2));
        if (one_in(ex->gen, REPAIR_RARITY))
            aiming_run_repairing(ex, draft);
        else if (execute_sequence(ex, draft_sequence(draft)) && reach == REACH_SEQUENCE && one_in(ex->gen, 8))
            walk(ex, 2);
    }
}

// From the entry's end, or from the start of a sequence.
static void take_walks(Executor *ex, const CorpusEntry *entry, uint64_t work) {
    const Subject *subject = ex->subject;
    Runner *runner = &ex->runner;
    size_t fixed = deployment_count(ex->gen), depth = subject->rules.depth;
    if (runner_seek(runner, entry->sequence) < entry->sequence.count && !execute_sequence(ex, entry->sequence)) return;
    uint64_t end = ex->work + work;
    for (size_t start = runner->calls.count; has_work_left(ex, end); ex->work++) {
        if (one_in(ex->gen, subject->rules.shares_calls_evenly ? 3 : 24) || start >= fixed + depth) {
            start = fixed;
            ex->lead = (Lead){0};
            if (deploy_has_choices(ex) && deploy_is_affordable(ex) && !deploy_anew(ex, ex->is_in_the_past)) return;
        }
        runner_truncate(runner, start);
        start = runner->calls.count;
        bool is_long = subject->rules.shares_calls_evenly || one_in(ex->gen, 64);
        walk(ex, is_long ? depth - (start - fixed) : 1 + below(ex->gen, 2u << below(ex->gen, 4)));
    }
}

static void mutate_entry(Executor *ex, Solving *solving, CorpusEntry *entry) {
    executor_enter(ex, STAGE_LAST_CALL);
    if (!load(ex, solving, entry)) return;
    bool is_milestone = !(entry->picks & (entry->picks - 1));
    if ((is_on(ex->gen, USE_ENERGY) || ex->energy.has_model_scores) && (is_milestone || entry->nearest_to))
        entry->energy = energy_of(&ex->energy, ex->gen, entry, ex->branches_covered);
    Draft draft = new_draft(ex, entry);
    mutate_last_call(ex, &draft);
    if (entry->nearest_to && is_milestone && is_on(ex->gen, USE_OPERANDS)) {
        executor_enter(ex, STAGE_OPERANDS);
        reset_draft(ex, &draft);
        aiming_extrapolate(ex, &draft);
    }
    executor_enter(ex, STAGE_SEQUENCE);
    mutate_sequence(ex, &draft, REACH_SEQUENCE, SEQUENCE_WORK);
}

static void step_for_coverage(Executor *ex, Solving *solving) {
    CorpusEntry *entry = corpus_take(&ex->corpus);
    uint64_t start = ex->work;
    execute_afresh(ex, entry->sequence);
    if (entry->sequence.count > deployment_count(ex->gen)) mutate_entry(ex, solving, entry);
    executor_enter(ex, STAGE_WALKS);
    take_walks(ex, entry,
               ex->subject->rules.shares_calls_evenly ? MAX(SUITE_WALK_SHARE * (ex->work - start), WALK_WORK)
                                                      : WALK_WORK);
    corpus_return(&ex->corpus, entry, ex->work - start + 1);
}

// A sequence that reaches a dangerous place is held fixed, and only its parameters change. Later ones have had less.
static void step_on_pool(Executor *ex, Solving *solving) {
    size_t count = ex->corpus.pool.count;
    CorpusEntry *entry = ex->corpus.pool.items[count - 1 - below(ex->gen, 1 + below(ex->gen, count))];
    executor_enter(ex, STAGE_PHASES);
    execute_afresh(ex, entry->sequence);
    if (!load(ex, solving, entry)) return;
    Draft draft = new_draft(ex, entry);
    mutate_last_call(ex, &draft);
    mutate_sequence(ex, &draft, REACH_PARAMETERS, AIMED_WORK - LAST_CALL_WORK);
}

static void step_by_plan(Executor *ex) {
    Sequence deployments = {RANDOM_ITEM(&ex->gen->random, &ex->corpus.queue)->sequence.items,
                            deployment_count(ex->gen)};
    executor_enter(ex, STAGE_PLANNER);
    execute_afresh(ex, deployments);
    if (ex->runner.calls.count < deployments.count && !execute_sequence(ex, deployments)) return;
    for (uint64_t end = ex->work + AIMED_WORK; has_work_left(ex, end); ex->work++) {
        ex->lead.is_mutated = true;
        Sequence planned = planner_build(ex->gen, &ex->energy, &ex->results.coverage, &ex->lead.method);
        if (!planned.count) return;
        aiming_run_repairing(ex, &(Draft){planned.items, planned.count, planned.count, 0});
    }
}

void step_take(Executor *ex, Solving *solving, Speculation *speculation) {
    ex->turn_limit = USUAL_TURN_LIMIT;
    if (solving_is_due(solving)) {
        executor_enter(ex, STAGE_SOLVER);
        solving_step(solving);
    }
    if (speculation_is_due(speculation)) {
        executor_enter(ex, STAGE_TRADES);
        speculation_step(speculation);
    }
    if (is_on(ex->gen, USE_PHASES) && ex->corpus.pool.count &&
        one_in(ex->gen, ex->evolution.is_stalled ? STALLED_RARITY : SECOND_PHASE_RARITY))
        step_on_pool(ex, solving);
    if (is_on(ex->gen, USE_PLANNER) && one_in(ex->gen, SECOND_PHASE_RARITY)) step_by_plan(ex);
    step_for_coverage(ex, solving);
    evolution_advance(&ex->evolution, &(Generation){&ex->corpus, &ex->sandbox->vm->feedback, &ex->gen->random,
                                                    ex->options.disabled, ex->work, ex->branches_covered});
}
