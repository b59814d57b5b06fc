// Runs a harness's handlers in its audit's own world, and takes down the calls that they make. Those are plain calls,
// which the audit runs by its rules like any others, so that a handler can bring about only what an account could.
#pragma once

#include "harness/build.h"
#include "sandbox/runner.h"

typedef struct Unroller {
    const Harness *harness;
    const Contract *handlers; // the actors' contract, as built
    Subject subject;          // the audit, with cheatcodes for the handlers
    Runner runner;
} Unroller;

// The harness and its build must outlast it. The flag may be null.
MUST_USE Unroller *unroller_new(const Harness *harness, const HarnessBuild *build, const atomic_bool *stop,
                                Error *error);
void unroller_free(Unroller *unroller);

typedef struct UnrollOptions {
    unsigned rotation;    // each actor takes the part of the one so many places on
    bool spares_attacker; // from the deployer's gifts, after which it would be trusted
    const char *property; // to check at the end; may be null
} UnrollOptions;

typedef struct Unrolled {
    Sequence calls;       // the opening, and then what the handlers called
    uint64_t final_wait;  // the seconds that passed after those
    bool *has_acted;      // for each handler's call: it called or waited
    const Call *offender; // the first of those that did what no plain call can, where `calls` ends; or null
    const char *offence;  // as a phrase
    bool breaks_property;
} Unrolled;

// The sequence is one of the build's suite. The result is in the arena.
Unrolled unroll(Unroller *unroller, Arena *arena, Sequence sequence, UnrollOptions options);

// Null if the audit's rules allow each of the calls, and each that follows the opening succeeds without any handler.
// Otherwise a phrase that names the first that does not.
const char *unrolled_fault(Unroller *unroller, Arena *arena, const Unrolled *unrolled);
