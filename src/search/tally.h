// How the calls to one function went, and why they failed.
#pragma once

#include "sandbox/runner.h"

enum { REASON_LIMIT = 24 };

typedef struct Reason {
    uint64_t key;
    uint64_t count; // estimated from a sample of the failures
    int64_t gas;    // the least that such a call used, which tells how far it must get; 0 if it uses all
    bool is_caught; // it is not the call's own failure, but one within it
    const char *text;

    // Once the search has ended; see blocked/blocked.h.
    bool is_deliberate;
    unsigned passed;                 // how many of the other reasons' checks it gets past
    const struct Obstacle *obstacle; // may be null
} Reason;

typedef struct Tally {
    uint64_t calls, reverts;
    uint64_t idle; // calls that succeeded only by catching the failure of what they were there to do
    bool is_target;
    bool is_check;   // a property or an objective
    bool is_reached; // it succeeded as another contract's call
    struct {
        Reason *items; // at most REASON_LIMIT
        size_t count;
    } reasons;
    unsigned evictions;
} Tally;

// Where the failure of the sandbox's latest call began, through any `try` or low-level call of a harness.
typedef struct FailureCause {
    size_t origin;  // its record
    bool is_caught; // what the call itself ends with is something else
    uint64_t key;   // of its reason
} FailureCause;

FailureCause tally_cause(Sandbox *sandbox, const Outcome *outcome);

// For each reason, a sequence that ends in it. A zeroed one is empty.
typedef struct FailureExamples {
    Map by_key;
} FailureExamples;

// Empty if there is none.
Sequence tally_example(const FailureExamples *examples, const Function *function, const Reason *reason);
void tally_free_examples(FailureExamples *examples);

// Counts the runner's latest call, in which something has failed. The arena must last as long as the tally.
void tally_failure(Tally *tally, FailureExamples *examples, const Runner *runner, const Outcome *outcome, Arena *arena);

// " (Vault.sol:12)", if the span has a source.
void tally_add_place(Text *text, Span span);

// Adds another's counts, and copies its texts. The commonest reason then comes first.
void tally_add(Tally *tally, const Tally *more, Arena *arena);
void tally_sort(Tally *tally);

// Null if no call failed.
const char *tally_commonest_reason(const Tally *tally);

// What most keeps the function from succeeding: if it never does, the reason that gets furthest, and else the
// commonest. Null if it has none.
const Reason *tally_chief_reason(const Tally *tally);

// Its part of the calls that failed or were idle.
double tally_share(const Tally *tally, const Reason *reason);

// The calls that did their job, with an estimate of those that then reverted on purpose.
uint64_t tally_successes(const Tally *tally);

static inline bool tally_never_succeeds(const Tally *tally) {
    return tally->calls && !tally_successes(tally) && !tally->is_reached;
}

// True for under one call in twenty.
static inline bool tally_seldom_succeeds(const Tally *tally) {
    return tally_successes(tally) ? tally_successes(tally) * 20 < tally->calls : tally_never_succeeds(tally);
}
