#include "search/stages/step.h"

#include "search/execute.h"
#include "search/mutate/examples.h"
#include "search/papers/planner.h"
#include "search/schedule.h"
#include "search/stages/aiming.h"
#include "search/stages/deploy.h"
#include "search/stages/parent.h"
#include "search/stages/trim.h"
#include "search/stages/walk.h"

enum {
    SECOND_PHASE_RARITY = 6,
    STALLED_RARITY = 2, // of the pool's steps, once coverage has stalled
    SUITE_AIMING_RARITY = 5,
    RETIREMENT_WORK = 64, // for each entry, between two
    FIRST_CALLS = 256,    // count as free, so that one costly call does not set the pace
    REPAIR_RARITY = 8,

    // The work that each stage of a step gets.
    LAST_CALL_WORK = 96,
    SEQUENCE_WORK = 192,
    AIMED_WORK = 256,
    SMALL_CALL_WORK = 4, // those are for calls that cost this much
};

static Draft new_draft(Executor *ex, const CorpusEntry *entry) {
    size_t capacity = deployment_count(ex->gen) + MAX(ex->subject->rules.depth, entry->rest.count);
    return (Draft){arena_take(&ex->gen->scratch, capacity * sizeof(Call)), 0, capacity, 0};
}

static void reset_draft(Executor *ex, Draft *draft) {
    Sequence opening = ex->gen->parent->opening->calls, rest = ex->gen->parent->rest;
    draft->count = opening.count + rest.count;
    draft->focus = draft->count - 1;
    if (opening.count) memcpy(draft->items, opening.items, opening.count * sizeof(Call));
    memcpy(draft->items + opening.count, rest.items, rest.count * sizeof(Call));
    ex->evolution.applied = 0;
}

static void mutate_last_call(Executor *ex, Draft *draft) {
    reset_draft(ex, draft);
    Call original = *draft_call(draft);
    if (runner_seek(&ex->runner, sequence_before_last(draft_sequence(draft))) != draft->focus) return;
    for (uint64_t end = ex->work + LAST_CALL_WORK * ex->pace; executor_has_work(ex, end);) {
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
    for (uint64_t end = ex->work + work * ex->pace; executor_has_work(ex, end); ex->work++) {
        reset_draft(ex, draft);
        do {
            draft->focus = fixed + recent_index(ex->gen, draft->count - fixed, 2);
            if (one_in(ex->gen, 8) && deploy_is_affordable(ex)) draft->focus = below(ex->gen, fixed);
            mutate(ex->gen, draft, reach);
        } while (one_in(ex->gen, reach == REACH_SEQUENCE ? 3 : 2));
        if (one_in(ex->gen, REPAIR_RARITY))
            aiming_run_repairing(ex, draft);
        else if (execute_sequence(ex, draft_sequence(draft)) && reach == REACH_SEQUENCE && one_in(ex->gen, 8))
            walk_guided(ex, 2);
    }
}

static void mutate_entry(Executor *ex, Solving *solving, CorpusEntry *entry) {
    executor_enter(ex, STAGE_LAST_CALL);
    if (!parent_load(ex, solving, entry)) return;
    bool is_milestone = !(entry->picks & (entry->picks - 1));
    if (is_on(ex->gen, USE_ENERGY) && (is_milestone || entry->nearest_to))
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
    CorpusEntry *entry = schedule_take(ex);
    uint64_t start = ex->work, calls = ex->results.calls;
    if (entry->picks) trim_entry(ex, entry);
    execute_from(ex, entry);
    if (entry->rest.count) mutate_entry(ex, solving, entry);
    executor_enter(ex, STAGE_WALKS);
    walk_from(ex, entry);
    entry->calls += ex->results.calls - calls;
    schedule_return(ex, entry, ex->work - start + 1);
}

void step_retire_entries(Executor *ex, Solving *solving) {
    Corpus *corpus = &ex->corpus;
    if ((ex->paced_work < ex->next_retirement && !corpus_is_full(corpus)) || !corpus_retire(corpus)) return;
    ex->next_retirement = ex->paced_work + RETIREMENT_WORK * corpus->queue.count;
    size_t kept = 0;
    FOR_EACH (entry, &corpus->pool)
        if ((*entry)->is_lasting) corpus->pool.items[kept++] = *entry;
    corpus->pool.count = kept;
    examples_prune(ex->gen);
    dataflow_prune(&ex->gen->dataflow);
    solving_prune(solving);
    corpus_sweep(corpus);
}

// A sequence that reaches a dangerous place is held fixed, and only its parameters change. Later ones have had less.
static void step_on_pool(Executor *ex, Solving *solving) {
    size_t count = ex->corpus.pool.count;
    CorpusEntry *entry = ex->corpus.pool.items[count - 1 - below(ex->gen, 1 + below(ex->gen, count))];
    executor_enter(ex, STAGE_PHASES);
    execute_from(ex, entry);
    if (!parent_load(ex, solving, entry)) return;
    Draft draft = new_draft(ex, entry);
    mutate_last_call(ex, &draft);
    mutate_sequence(ex, &draft, REACH_PARAMETERS, AIMED_WORK - LAST_CALL_WORK);
}

static void step_by_plan(Executor *ex) {
    const CorpusEntry *entry = RANDOM_ITEM(&ex->gen->random, &ex->corpus.queue);
    Sequence deployments = entry->opening->calls;
    executor_enter(ex, STAGE_PLANNER);
    execute_from(ex, entry);
    if (ex->runner.calls.count < deployments.count && !execute_sequence(ex, deployments)) return;
    for (uint64_t end = ex->work + AIMED_WORK * ex->pace; executor_has_work(ex, end); ex->work++) {
        ex->lead.is_mutated = true;
        Sequence planned = planner_build(ex->gen, &ex->energy, &ex->results.coverage, &ex->lead.method);
        if (!planned.count) return;
        aiming_run_repairing(ex, &(Draft){planned.items, planned.count, planned.count, 0});
    }
}

void step_take(Executor *ex, Solving *solving, Speculation *speculation, Scenarios *scenarios) {
    uint64_t start = ex->work;
    ex->turn_limit = USUAL_TURN_LIMIT;
    ex->gen->usual_work = ex->call_work / (ex->results.calls + FIRST_CALLS) + 1;
    ex->pace = MAX(ex->gen->usual_work / SMALL_CALL_WORK, 1);
    if (ex->subject->rules.shares_calls_evenly) walk_whole_runs(ex);
    if (solving_is_due(solving)) {
        executor_enter(ex, STAGE_SOLVER);
        solving_step(solving);
    }
    if (speculation_is_due(speculation)) {
        executor_enter(ex, STAGE_TRADES);
        speculation_step(speculation);
    }
    if (scenarios_are_due(scenarios, ex)) {
        executor_enter(ex, STAGE_SCENARIOS);
        scenarios_step(scenarios, ex);
    }

    // These aim at payments and other dangers, which a suite's checks are seldom about.
    bool aims = ex->subject->rules.has_attacker || one_in(ex->gen, SUITE_AIMING_RARITY);
    if (aims && is_on(ex->gen, USE_PHASES) && ex->corpus.pool.count &&
        one_in(ex->gen, ex->evolution.is_stalled ? STALLED_RARITY : SECOND_PHASE_RARITY))
        step_on_pool(ex, solving);
    if (aims && is_on(ex->gen, USE_PLANNER) && one_in(ex->gen, SECOND_PHASE_RARITY)) step_by_plan(ex);
    step_for_coverage(ex, solving);

    trim_newcomers(ex);
    step_retire_entries(ex, solving);
    ex->paced_work += (ex->work - start) / ex->pace;
    evolution_advance(&ex->evolution, &(Generation){&ex->corpus, &ex->sandbox->vm->feedback, &ex->gen->random,
                                                    ex->options.disabled, ex->paced_work, ex->branches_covered});
}
