#include "search/stages/walk.h"

#include "search/execute.h"
#include "search/mutate/generate.h"
#include "search/stages/deploy.h"

enum {
    SWARM_LIMIT = 6,
    DISCARD_LIMIT = 4,
    TEST_TRIES = 64,
    WALK_WORK = 128, // from one entry
    RUN_SHARE = 6,   // one part in this many of the work
};

// A test that rejects most inputs gets as many accepted ones as any other.
static void try_test(Executor *ex, Target test) {
    for (size_t tries = TEST_TRIES; tries-- && !executor_is_done(ex);) {
        Call call = generate_call(ex->gen, &test, NULL);
        execute_call(ex, &call);
        if (!ex->was_discarded) return;
    }
}

void walk_each_test(Executor *ex) {
    for (size_t i = 0; i < ex->sandbox->catalog.targets.count; i++) {
        Target target = ex->sandbox->catalog.targets.items[i];
        if (target.function->role != ROLE_TEST) continue;
        executor_spare_call(ex);
        try_test(ex, target);
        runner_truncate(&ex->runner, 0);
    }
}

// Half of these walks keep to a few targets, which drives counters and balances much further than an even mix can.
// The first ones do not, so that even a short search tries every target.
static void walk(Executor *ex, size_t steps) {
    Runner *runner = &ex->runner;
    Target swarm[SWARM_LIMIT];
    ex->evolution.applied = 0;
    bool swarms = steps > SWARM_LIMIT && is_on(ex->gen, USE_SWARM) && one_in(ex->gen, 2) && ex->results.calls >= steps;
    size_t swarm_size = swarms ? 1 + below(ex->gen, SWARM_LIMIT) : 0;
    for (size_t i = 0; i < swarm_size; i++) swarm[i] = *generate_active_target(ex->gen);
    size_t limit = deployment_count(ex->gen) + ex->subject->rules.depth;
    bool is_whole_run = !swarm_size && steps >= ex->subject->rules.depth;
    // A call that vm.assume discards is not a step, within reason.
    for (size_t spare = steps * DISCARD_LIMIT; steps && runner->calls.count < limit && !executor_is_done(ex); steps--) {
        Target target = swarm_size ? swarm[below(ex->gen, swarm_size)] : *generate_target(ex->gen);
        Call call = generate_call(ex->gen, &target, runner->calls.count ? vector_last(&runner->calls) : NULL);
        execute_call(ex, &call);
        if (ex->was_discarded && target.function->role == ROLE_TEST) try_test(ex, target);
        if (ex->was_discarded && spare) {
            spare--;
            steps++;
        }
    }
    if (is_whole_run && !executor_is_done(ex)) execute_closing(ex);
}

void walk_guided(Executor *ex, size_t steps) {
    Runner *runner = &ex->runner;
    Generator *gen = ex->gen;
    ex->evolution.applied = 0;
    size_t limit = deployment_count(gen) + ex->subject->rules.depth;
    for (; steps && runner->calls.count < limit && !executor_is_done(ex); steps--) {
        const Call *before = runner->calls.count ? vector_last(&runner->calls) : NULL;
        Call call = generate_call(gen, generate_active_target(gen), before);
        execute_call(ex, &call);
    }
}

static bool start_over(Executor *ex) {
    ex->lead = (Lead){0};
    runner_truncate(&ex->runner, deployment_count(ex->gen));
    return !deploy_has_choices(ex) || !deploy_is_affordable(ex) || deploy_anew(ex, ex->is_in_the_past);
}

void walk_from(Executor *ex, const CorpusEntry *entry) {
    Runner *runner = &ex->runner;
    size_t fixed = deployment_count(ex->gen), depth = ex->subject->rules.depth;
    Sequence sequence = corpus_sequence(&ex->gen->scratch, entry);
    if (runner_seek(runner, sequence) < sequence.count && !execute_sequence(ex, sequence)) return;
    bool is_suite = ex->subject->rules.shares_calls_evenly;
    // A failure leaves no state of its own to build on.
    uint64_t work = !is_suite ? WALK_WORK : entry->is_effective ? WALK_WORK * 2 : WALK_WORK / 2;
    uint64_t end = ex->work + work * ex->pace;
    for (size_t start = runner->calls.count; executor_has_work(ex, end); ex->work++) {
        if (one_in(ex->gen, 24) || start >= fixed + depth) {
            start = fixed;
            if (!start_over(ex)) return;
        }
        runner_truncate(runner, start);
        start = runner->calls.count;
        size_t steps =
            one_in(ex->gen, is_suite ? 12 : 64) ? depth - (start - fixed) : 1 + below(ex->gen, 2u << below(ex->gen, 4));
        (one_in(ex->gen, 4) ? walk : walk_guided)(ex, steps);
    }
}

void walk_whole_runs(Executor *ex) {
    if (ex->run_work * RUN_SHARE > ex->work) return;
    executor_enter(ex, STAGE_RUNS);
    execute_afresh(ex, (Sequence){0});
    while (ex->run_work * RUN_SHARE <= ex->work && !executor_is_done(ex)) {
        uint64_t start = ex->work++;
        runner_truncate(&ex->runner, 0);
        walk(ex, ex->subject->rules.depth);
        ex->run_work += ex->work - start;
    }
}
