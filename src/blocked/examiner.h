// What the parts of this folder share. examiner.c runs and shortens witnesses, place.c puts an obstacle into words,
// behind.c finds what it hides, and reasons.c and branches.c look into failing functions and one-sided branches.
#pragma once

#include "analysis/source/bodies.h"
#include "blocked/ended.h"
#include "blocked/obstacle.h"

typedef struct Examiner {
    Blocked *blocked;
    const Ended *ended;
    Sandbox *sandbox;
    Runner runner;
    unsigned effort;
    uint64_t work_limit;
    Map bodies; // by source
    Arena scratch;
} Examiner;

// A sequence that comes to an obstacle in its last call, or in a property after that.
typedef struct Witness {
    Sequence sequence;
    const Target *check; // or null
} Witness;

// Allows so much more work, times the effort.
void examiner_allow(Examiner *examiner, uint64_t work);
bool examiner_has_work(const Examiner *examiner);

// Runs all but that last part. False if the sequence breaks a rule.
bool witness_prepare(Examiner *examiner, Witness witness);

// Runs the last part: on the stepper if the Vm has an observer, and else with its comparisons logged.
Outcome witness_finish(Examiner *examiner, Witness witness);

// Does both, and shows the observer each instruction of the last part.
bool witness_observe(Examiner *examiner, Witness witness, Observer *observer);

// Told of a witness that has just run.
typedef bool StillShows(Examiner *examiner, const Outcome *outcome, void *context);

// Leaves out the calls that it can do without.
Witness witness_shorten(Examiner *examiner, Witness witness, StillShows *shows, void *context);

// Sets an obstacle's steps and check.
void place_witness(Examiner *examiner, Obstacle *obstacle, Witness witness);

// Sets the span, and the function and condition that are there. The contract must be set.
void place_at(Examiner *examiner, Obstacle *obstacle, Span span);

// Runs the witness, and places the obstacle where the call with this record fails. True if that is a revert with which
// its function always ends.
bool place_failure(Examiner *examiner, Obstacle *obstacle, Witness witness, size_t record);

void reasons_examine(Examiner *examiner);
void branches_examine(Examiner *examiner);
