#include "solver/goals.h"

enum { DETOUR_LIMIT = 5, TAINT_INPUT = TAINT_ARGUMENT | TAINT_VALUE | TAINT_TIME, LOOP_BODY = 32 };

static bool is_at(const Event *event, uint64_t family, uint32_t pc) {
    return event->kind == EVENT_BRANCH && event->pc == pc && event->family == family;
}

static uint8_t side_of(const Event *event) {
    return word_is_zero(event->value->value) ? SIDE_FALL : SIDE_JUMP;
}

const Event *goals_last_run(const Trace *trace, const Branch *branch) {
    Events events = trace_events(trace);
    for (size_t i = events.count; i--;)
        if (is_at(&events.items[i], branch->family, branch->pc)) return &events.items[i];
    return NULL;
}

// The branch's last run on the side that is covered, or in later tries, any.
static const Event *own_run(const Pursuit *pursuit, Events events, size_t *runs) {
    const Branch *branch = pursuit->branch;
    const Event *chosen = NULL;
    FOR_EACH (event, &events) {
        if (!is_at(event, branch->family, branch->pc) || side_of(event) != branch->covered) continue;
        ++*runs;
        if (pursuit->is_first_try || pursuit->tried.count || random_one_in(pursuit->random, *runs)) chosen = event;
    }
    return chosen;
}

static bool is_of_input(const Event *event) {
    return event->kind == EVENT_BRANCH && event->value->taint & TAINT_INPUT;
}

// The first branch after a loop's last test that went another way than in the turn before.
static const Event *early_exit(Events events, const Event *last) {
    const Event *before = last;
    do {
        if (before == events.items) return NULL;
    } while (!is_at(--before, last->family, last->pc));
    size_t seen = 0;
    for (const Event *event = last + 1; event < events.items + events.count && seen < LOOP_BODY; event++) {
        if (!is_of_input(event)) continue;
        seen++;
        unsigned sides = 0;
        for (const Event *earlier = before + 1; earlier < last; earlier++)
            if (is_at(earlier, event->family, event->pc)) sides |= side_of(earlier);
        if (sides && !(sides & side_of(event))) return event;
    }
    return NULL;
}

static const Event *last_check(Events events) {
    for (size_t i = events.count; i--;)
        if (is_of_input(&events.items[i])) return &events.items[i];
    return NULL;
}

// A goal is known by its place, and by how often the transaction had come there.
static void offer(Pursuit *pursuit, Goals *goals, Events events, const Event *goal) {
    if (!goal || pursuit->tried.count == PURSUIT_LIMIT) return;
    uint64_t key = hash_mix(goal->family, goal->pc);
    for (const Event *event = events.items; event < goal; event++) key += is_at(event, goal->family, goal->pc);
    FOR_EACH (tried, &pursuit->tried)
        if (*tried == key) return;
    pursuit->tried.items[pursuit->tried.count++] = key;
    goals->items[goals->count++] = goal;
}

Goals goals_choose(Pursuit *pursuit, const Trace *trace) {
    Goals goals = {0};
    Events events = trace_events(trace);
    bool is_answer = pursuit->tried.count;
    size_t runs = 0;
    const Event *own = own_run(pursuit, events, &runs);
    pursuit->detours += runs <= pursuit->most_runs;
    pursuit->most_runs = MAX(pursuit->most_runs, runs);
    if (pursuit->detours > DETOUR_LIMIT) return goals;
    if (runs > 1) offer(pursuit, &goals, events, early_exit(events, goals_last_run(trace, pursuit->branch)));
    offer(pursuit, &goals, events, own || !is_answer ? own : last_check(events));
    return goals;
}
