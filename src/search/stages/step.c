// One step of the search. Most take the entry that is due and work on it for coverage; between those come the second
// phase's steps, which aim at dangerous places, and the solver's.
#include "search/execute.h"
#include "search/mutate/operands.h"
#include "search/papers/planner.h"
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
static bool load(Search *search, CorpusEntry *entry) {
    Runner *runner = &search->runner;
    Sequence prefix = sequence_before_last(entry->sequence);
    search->parent = entry;
    search->lead = (Lead){entry->method, true};
    search->turn_limit = MAX(USUAL_TURN_LIMIT, 2 * MIN(entry->turns, INT32_MAX));
    if (entry->has_state && runner->calls.count == deployment_count(search))
        runner_restore(runner, prefix, &entry->state);
    if (!execute_logged(search, entry->sequence)) return false;
    const Feedback *feedback = &search->sandbox->vm->feedback;
    FOR_EACH (comparison, &feedback->comparisons) {
        vector_push(&search->comparisons, *comparison);
        if (corpus_nearest(&search->corpus, comparison->branch) == entry) comparison->op->patience = NEAREST_PATIENCE;
    }
    if (!entry->picks) solving_note_visits(search, entry);
    if (entry->has_state || !entry->picks || prefix.count < deployment_count(search) + SAVED_FROM_LENGTH) return true;
    if (corpus_has_room(&search->corpus) && runner_seek(runner, prefix) == prefix.count)
        corpus_keep_state(&search->corpus, entry, runner_save(runner));
    return true;
}

static Draft new_draft(Search *search, const CorpusEntry *entry) {
    size_t capacity = MAX(deployment_count(search) + search->subject->rules.depth, entry->sequence.count);
    return (Draft){arena_take(&search->scratch, capacity * sizeof(Call)), 0, capacity, 0};
}

static void reset_draft(Search *search, Draft *draft) {
    Sequence sequence = search->parent->sequence;
    draft->count = sequence.count;
    draft->focus = draft->count - 1;
    memcpy(draft->items, sequence.items, draft->count * sizeof(Call));
    search->evolution.applied = 0;
}

static bool has_work_left(const Search *search, uint64_t end) {
    return search->work < end && !search_is_over(search);
}

static void mutate_last_call(Search *search, Draft *draft) {
    reset_draft(search, draft);
    Call original = *draft_call(draft);
    if (runner_seek(&search->runner, sequence_before_last(draft_sequence(draft))) != draft->focus) return;
    for (uint64_t end = search->work + LAST_CALL_WORK; has_work_left(search, end);) {
        *draft_call(draft) = original;
        search->evolution.applied = 0;
        do {
            if (!mutate(search, draft, REACH_CALL)) return;
        } while (one_in(search, 3));
        runner_truncate(&search->runner, draft->focus);
        execute_call(search, draft_call(draft));
    }
}

static void mutate_sequence(Search *search, Draft *draft, Reach reach, uint64_t work) {
    size_t fixed = deployment_count(search);
    for (uint64_t end = search->work + work; has_work_left(search, end); search->work++) {
        reset_draft(search, draft);
        do {
            size_t span = draft->count - fixed;
            draft->focus = draft->count - 1 - below(search, one_in(search, 2) ? span : MIN(span, 2));
            if (one_in(search, 8) && deploy_is_affordable(search)) draft->focus = below(search, fixed);
            mutate(search, draft, reach);
        } while (one_in(search, reach == REACH_SEQUENCE ? 3 : 2));
        if (one_in(search, REPAIR_RARITY))
            operands_run_repairing(search, draft);
        else if (execute_sequence(search, draft_sequence(draft)) && reach == REACH_SEQUENCE && one_in(search, 8))
            walk(search, 2);
    }
}

// From the entry's end, or from the start of a sequence.
static void take_walks(Search *search, const CorpusEntry *entry, uint64_t work) {
    const Subject *subject = search->subject;
    Runner *runner = &search->runner;
    size_t fixed = deployment_count(search), depth = subject->rules.depth;
    if (runner_seek(runner, entry->sequence) < entry->sequence.count && !execute_sequence(search, entry->sequence))
        return;
    uint64_t end = search->work + work;
    for (size_t start = runner->calls.count; has_work_left(search, end); search->work++) {
        if (one_in(search, subject->rules.shares_calls_evenly ? 3 : 24) || start >= fixed + depth) {
            start = fixed;
            search->lead = (Lead){0};
            if (search_has_deployment_choices(search) && deploy_is_affordable(search) &&
                !deploy_anew(search, search->is_in_the_past))
                return;
        }
        runner_truncate(runner, start);
        start = runner->calls.count;
        bool is_long = subject->rules.shares_calls_evenly || one_in(search, 64);
        walk(search, is_long ? depth - (start - fixed) : 1 + below(search, 2u << below(search, 4)));
    }
}

static void mutate_entry(Search *search, CorpusEntry *entry) {
    search_enter(search, STAGE_LAST_CALL);
    if (!load(search, entry)) return;
    bool is_milestone = !(entry->picks & (entry->picks - 1));
    if ((search_uses(search, USE_ENERGY) || search->energy.has_model_scores) && (is_milestone || entry->nearest_to))
        entry->energy = energy_of(search, entry);
    Draft draft = new_draft(search, entry);
    mutate_last_call(search, &draft);
    if (entry->nearest_to && is_milestone && search_uses(search, USE_OPERANDS)) {
        search_enter(search, STAGE_OPERANDS);
        reset_draft(search, &draft);
        operands_extrapolate(search, &draft);
    }
    search_enter(search, STAGE_SEQUENCE);
    mutate_sequence(search, &draft, REACH_SEQUENCE, SEQUENCE_WORK);
}

static void step_for_coverage(Search *search) {
    CorpusEntry *entry = corpus_take(&search->corpus);
    uint64_t start = search->work;
    execute_afresh(search, entry->sequence);
    if (entry->sequence.count > deployment_count(search)) mutate_entry(search, entry);
    search_enter(search, STAGE_WALKS);
    take_walks(search, entry,
               search->subject->rules.shares_calls_evenly ? MAX(SUITE_WALK_SHARE * (search->work - start), WALK_WORK)
                                                          : WALK_WORK);
    corpus_return(&search->corpus, entry, search->work - start + 1);
}

// A sequence that reaches a dangerous place is held fixed, and only its parameters change. Later ones have had less.
static void step_on_pool(Search *search) {
    size_t count = search->corpus.pool.count;
    CorpusEntry *entry = search->corpus.pool.items[count - 1 - below(search, 1 + below(search, count))];
    search_enter(search, STAGE_PHASES);
    execute_afresh(search, entry->sequence);
    if (!load(search, entry)) return;
    Draft draft = new_draft(search, entry);
    mutate_last_call(search, &draft);
    mutate_sequence(search, &draft, REACH_PARAMETERS, AIMED_WORK - LAST_CALL_WORK);
}

static void step_by_plan(Search *search) {
    Sequence deployments = {RANDOM_ITEM(&search->random, &search->corpus.queue)->sequence.items,
                            deployment_count(search)};
    search_enter(search, STAGE_PLANNER);
    execute_afresh(search, deployments);
    if (search->runner.calls.count < deployments.count && !execute_sequence(search, deployments)) return;
    for (uint64_t end = search->work + AIMED_WORK; has_work_left(search, end); search->work++) {
        Sequence planned = planner_build(search);
        if (!planned.count) return;
        operands_run_repairing(search, &(Draft){planned.items, planned.count, planned.count, 0});
    }
}

bool search_step(Search *search) {
    if (!search->sandbox->targets.count || !search->subject->rules.depth) return false;
    search->turn_limit = USUAL_TURN_LIMIT;
    if (solving_is_due(search)) {
        search_enter(search, STAGE_SOLVER);
        solving_step(search);
    }
    if (speculation_is_due(search)) {
        search_enter(search, STAGE_TRADES);
        speculation_step(search);
    }
    if (search_uses(search, USE_PHASES) && search->corpus.pool.count &&
        one_in(search, search->evolution.is_stalled ? STALLED_RARITY : SECOND_PHASE_RARITY))
        step_on_pool(search);
    if (search_uses(search, USE_PLANNER) && one_in(search, SECOND_PHASE_RARITY)) step_by_plan(search);
    step_for_coverage(search);
    evolution_advance(search);
    return !search_is_over(search);
}
