// The part of a search that runs calls and keeps what is new. The stages decide what it runs; see execute.h.
#pragma once

#include "base/clock.h"
#include "proof/triage.h"
#include "search/mutate/generator.h"
#include "search/novelty.h"
#include "search/papers/energy.h"
#include "search/results.h"
#include "search/stages/objectives.h"

typedef struct Executor {
    const Subject *subject;
    SearchOptions options;
    SearchResults results;
    Generator *gen;

    Sandbox *sandbox;
    Runner runner;
    Watch watch;
    Triage triage;

    Corpus corpus;
    VECTOR(CorpusEntry *) newcomers; // lasting entries that are yet to be trimmed and shared
    Novelty novelty;
    Survey survey;
    Evolution evolution;
    Energy energy;
    Objectives objectives;

    // Work is the search's measure of time: about one unit for the cheapest call.
    uint64_t work, long_work, next_arming;
    uint64_t call_work, trimming_work, run_work; // parts of it
    uint64_t pace;                               // how many times as much as a small contract's the usual call costs
    double usual_weight;                         // see schedule.c
    uint64_t paced_work, next_retirement;
    int64_t turn_limit;        // of loops in one call
    uint64_t branches_covered; // sides, in each context
    bool has_failed;           // the latest call
    bool was_effective;        // it changed something, and nothing in it failed
    size_t before_failure;     // if it was logged and something in it failed, the comparisons up to there; else 0
    bool was_discarded;        // by vm.assume
    Lead lead;                 // of what is being run
    Guess guess;               // that each call is worth, even if it brings nothing new
    Stage stage;
    double stage_began;
    bool is_in_the_past; // the subject could only be deployed at an earlier date
    Arena arena;
} Executor;

static inline bool executor_is_done(const Executor *ex) {
    return ex->results.calls >= ex->options.call_limit || atomic_load_explicit(ex->options.stop, memory_order_relaxed);
}

static inline bool executor_has_work(const Executor *ex, uint64_t end) {
    return ex->work < end && !executor_is_done(ex);
}

// Lets one call not count towards the limit, while there are any to spare.
static inline void executor_spare_call(Executor *ex) {
    if (!ex->options.spare_calls) return;
    ex->options.spare_calls--;
    ex->options.call_limit++;
}

// Counts what follows under this stage, and returns the one before.
static inline Stage executor_enter(Executor *ex, Stage stage) {
    Stage before = ex->stage;
    double now = clock_seconds();
    ex->results.effort.stages[before].seconds += now - ex->stage_began;
    ex->stage_began = now;
    ex->stage = stage;
    if (stage != STAGE_REPLAYER && before != STAGE_REPLAYER) ex->evolution.applied = 0;
    return before;
}

static inline void executor_share(const Executor *ex, const CorpusEntry *entry) {
    Arena arena = {0};
    if (ex->options.on_sequence)
        ex->options.on_sequence(ex->options.context, corpus_sequence(&arena, entry), entry->method);
    arena_free(&arena);
}

// False while the runner is in the middle of the deployments.
static inline bool executor_is_deployed(const Executor *ex) {
    return ex->runner.calls.count >= ex->subject->deployed.count;
}
