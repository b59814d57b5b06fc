// Short sequences that end in a successful call of each function, such as a handler could make.
#pragma once

#include "harness/harness.h"
#include "harness/write/bounds.h"
#include "sandbox/runner.h"
#include "search/exchange.h"

typedef struct Example {
    Sequence before; // it starts with the harness's opening
    Call call;
} Example;

typedef struct Examples {
    Example *items; // the plainest first
    size_t count;
    bool are_privileged; // their senders are trusted accounts, since no actor can make the call
} Examples;

// By the index of each target that the runner's sandbox has after the opening. They are drawn from a search's
// sequences, and are in the arena.
Examples *examples_collect(Arena *arena, Runner *runner, const Harness *harness, Exchange *sequences);

// True if the call succeeds after those before it. The runner is left before the call.
bool example_works(Runner *runner, Sequence before, const Call *call);

// The sequence, and then the calls by which the owner gives the approvals of these bounds.
Sequence example_approve(Arena *arena, const Sandbox *sandbox, Sequence sequence, const CallBounds *bounds,
                         Address owner);

// Brings the runner to the end of the sequence.
void example_reach(Runner *runner, Sequence sequence);
