#include "search/stages/walk.h"

#include "search/execute.h"
#include "search/mutate/generate.h"

enum { SWARM_LIMIT = 6, DISCARD_LIMIT = 4, TEST_TRIES = 64 };

// A test that rejects most inputs gets as many accepted ones as any other.
static void try_test(Search *search, Target test) {
    for (size_t tries = TEST_TRIES; tries-- && !search_is_over(search);) {
        Call call = generate_call(search, &test, NULL);
        execute_call(search, &call);
        if (!search->was_discarded) return;
    }
}

void walk_each_test(Search *search) {
    for (size_t i = 0; i < search->sandbox->targets.count; i++) {
        Target target = search->sandbox->targets.items[i];
        if (target.function->role != ROLE_TEST) continue;
        search_spare_call(search);
        try_test(search, target);
        runner_truncate(&search->runner, 0);
    }
}

// Half of all walks keep to a few targets, which drives counters and balances much further than an even mix can.
void walk(Search *search, size_t steps) {
    Runner *runner = &search->runner;
    Target swarm[SWARM_LIMIT];
    search->evolution.applied = 0;
    size_t swarm_size =
        steps > SWARM_LIMIT && search_uses(search, USE_SWARM) && one_in(search, 2) ? 1 + below(search, SWARM_LIMIT) : 0;
    for (size_t i = 0; i < swarm_size; i++) swarm[i] = *generate_target(search);
    size_t limit = deployment_count(search) + search->subject->rules.depth;
    bool is_whole_run = !swarm_size && steps >= search->subject->rules.depth;
    // A call that vm.assume discards is not a step, within reason.
    for (size_t spare = steps * DISCARD_LIMIT; steps && runner->calls.count < limit && !search_is_over(search);
         steps--) {
        Target target = swarm_size ? swarm[below(search, swarm_size)] : *generate_target(search);
        Call call = generate_call(search, &target, runner->calls.count ? vector_last(&runner->calls) : NULL);
        execute_call(search, &call);
        if (search->was_discarded && target.function->role == ROLE_TEST) try_test(search, target);
        if (search->was_discarded && spare) {
            spare--;
            steps++;
        }
    }
    if (is_whole_run && !search_is_over(search)) execute_closing(search);
}
