#include "harness/plain_steps.h"

#include "harness/plain_calls.h"
#include "sandbox/print/names.h"

void plain_steps_set(Finding *finding, const Sandbox *names, Sequence calls, uint64_t final_wait) {
    Arena *arena = &finding->arena;
    Strings steps = names_of_steps(arena, names, calls);
    const char **lines = ARENA_ARRAY(arena, const char *, steps.count + 1);
    for (size_t i = 0; i < steps.count; i++) lines[i] = steps.items[i];
    lines[steps.count] = arena_printf(arena, "wait %llu s", (unsigned long long)final_wait);
    finding->steps = (Strings){lines, steps.count + (final_wait > 0)};
    finding->is_unrolled = true;
    size_t kept = 0;
    FOR_EACH (change, &finding->changes)
        if (!string_ends_with(change->name, "Handlers.actor"))
            ((VariableChange *)finding->changes.items)[kept++] = *change;
    finding->changes.count = kept;
}

void plain_steps_find(Finding *finding, Runner *runner) {
    Sandbox *sandbox = runner->sandbox;
    runner_restart(runner, (Sequence){0});
    PlainCalls plain = plain_calls_begin(sandbox, &finding->arena);
    FOR_EACH (call, &finding->sequence) {
        runner_push(runner, call);
        plain_calls_take(&plain, NULL);
    }
    uint64_t final_wait = plain_calls_final_wait(&plain);
    plain_steps_set(finding, sandbox, plain_calls_end(&plain), final_wait);
}
