#include "harness/results.h"

HandlerResults handler_results_of(Arena *arena, BriefSearch *search) {
    static const Reason uncalled = {.text = "it was not called"};
    const Targets *targets = &search_sandbox(search->search)->catalog.targets;
    const Tally *tallies = search_results(search->search)->tallies;
    HandlerResults results = {ARENA_ARRAY(arena, HandlerResult, targets->count), 0};
    FOR_EACH (target, targets) {
        const Tally *tally = &tallies[target->function->id];
        results.items[results.count++] =
            (HandlerResult){target->function->abi->name, tally_successes(tally) ? NULL : tally_chief_reason(tally) ?: &uncalled};
    }
    return results;
}

size_t handler_results_count_successes(HandlerResults results) {
    size_t count = 0;
    FOR_EACH (result, &results) count += !result->obstacle;
    return count;
}
