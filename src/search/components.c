#include "search/components.h"

#define X(constant, name) name,

const char *component_name(Component component) {
    static const char *const names[] = {COMPONENTS(X)};
    return names[component];
}

const char *stage_name(Stage stage) {
    static const char *const names[] = {STAGES(X)};
    return names[stage];
}

const char *answer_name(Answer answer) {
    static const char *const names[] = {"solved", "impossible", "too hard", "without an input", "asked before"};
    return names[answer];
}

void yield_add(Yield *yield, const Yield *more) {
    yield->calls += more->calls;
    yield->seconds += more->seconds;
    yield->branches += more->branches;
    yield->instructions += more->instructions;
    yield->sequences += more->sequences;
    yield->findings += more->findings;
}

void effort_add(Effort *effort, const Effort *more) {
    for (size_t i = 0; i < STAGE_COUNT; i++) yield_add(&effort->stages[i], &more->stages[i]);
    for (size_t i = 0; i < MUTATOR_LIMIT; i++) yield_add(&effort->mutators[i], &more->mutators[i]);
    for (size_t i = 0; i < ANSWER_COUNT; i++) effort->answers[i] += more->answers[i];
    effort->trace_seconds += more->trace_seconds;
}

double effort_seconds(const Effort *effort) {
    double seconds = 0;
    for (size_t i = 0; i < STAGE_COUNT; i++) seconds += effort->stages[i].seconds;
    return seconds;
}
