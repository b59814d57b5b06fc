#include "blocked/blocked.h"

#include "blocked/behind.h"
#include "blocked/examiner.h"

void blocked_add(Blocked *blocked, const Ended *ended, unsigned effort) {
    Sandbox *sandbox = search_sandbox(ended->items[0]);
    Examiner examiner = {blocked, ended, sandbox, .runner.sandbox = sandbox, .effort = effort};
    sandbox->vm->governor.stop = NULL;
    sandbox->vm->records_views = true; // a failure is found on one tier, and placed on the other
    runner_restart(&examiner.runner, (Sequence){0});
    branches_examine(&examiner); // first, since what runs here changes the sandbox's feedback
    reasons_examine(&examiner);
    runner_free(&examiner.runner);
    map_free(&examiner.bodies);
    arena_free(&examiner.scratch);
}

static int most_first(const void *left, const void *right) {
    const BlockedCode *a = left, *b = right;
    return behind_compare(a, b) ?: strcmp(a->obstacle.function, b->obstacle.function) ?: (int)a->obstacle.pc - (int)b->obstacle.pc;
}

// Several contracts, suites or contexts may share one line.
static uint64_t key_of(const BlockedCode *code) {
    const Obstacle *obstacle = &code->obstacle;
    Span span = obstacle->caller.source ? obstacle->caller : obstacle->span;
    return span.source ? span_hash(span) : hash_mix((uintptr_t)obstacle->contract, obstacle->pc);
}

void blocked_rank(Blocked *blocked, const Coverage *coverage) {
    if (!blocked->list.count) return;
    Reached reached = reached_new(coverage);
    FOR_EACH (code, &blocked->list) {
        size_t kept = 0;
        FOR_EACH (line, &code->lines)
            if (!reached_has(&reached, *line)) code->lines.items[kept++] = *line;
        if (code->lines.count && !kept) code->instructions = 0;
        code->lines.count = kept;
    }
    SORT(&blocked->list, most_first);
    Map seen = {0};
    size_t kept = 0;
    FOR_EACH (code, &blocked->list)
        if (code->instructions && map_add(&seen, key_of(code))) blocked->list.items[kept++] = *code;
    blocked->list.count = kept;
    map_free(&seen);
    reached_free(&reached);
}

void blocked_free(Blocked *blocked) {
    vector_free(&blocked->list);
    arena_free(&blocked->arena);
}
