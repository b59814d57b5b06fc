// How the calls to one function went, and why they failed.
#pragma once

#include "sandbox/run.h"

enum { REASON_LIMIT = 12 };

typedef struct Reason {
    uint64_t key;
    uint64_t count; // estimated from a sample of the failures
    const char *text;
} Reason;

typedef struct Tally {
    uint64_t calls, reverts;
    bool is_target;
    bool is_check;   // a property or an objective
    bool is_reached; // it succeeded as another contract's call
    struct {
        Reason *items; // at most REASON_LIMIT
        size_t count;
    } reasons;
    unsigned evictions;
} Tally;

// Counts the failure of the sandbox's latest call. The arena must last as long as the tally.
void tally_failure(Tally *tally, Sandbox *sandbox, const Outcome *outcome, Arena *arena);

// Adds another's counts, and copies its texts.
void tally_add(Tally *tally, const Tally *more, Arena *arena);

// Null if no call failed. Adding tallies puts the commonest reason first.
const char *tally_commonest_reason(const Tally *tally);
