// The sequence that a sandbox is in the middle of, with a snapshot before each call. Running a similar sequence costs
// only the calls from the first that differs.
//
// Calls are kept as shallow copies: what they point to must stay unchanged until runner_restart().
#pragma once

#include "sandbox/run.h"

// What the runner knows of one of its calls.
typedef struct Mark {
    Snapshot before;
    size_t first_read; // in the runner's `reads`
    unsigned observed;
    bool reads_all; // as far as is known: there was no room for its reads
    bool is_joined; // to the call before it: both are part of one saved state, which can only be undone whole
} Mark;

typedef struct Runner {
    Sandbox *sandbox;
    VECTOR(Call) calls;
    VECTOR(Mark) marks;
    VECTOR(SlotAccess) reads;

    // The states that recent deployments left, by their hash.
    VECTOR(SavedState) deployments;
    Map deployments_by_hash;
    size_t remembered_size; // bytes in those
    uint64_t deployed;      // the hash of those in `calls`, once all have run
    size_t hopeless_count;  // of the deployments, those that never succeed; with more failures, none is remembered
} Runner;

void runner_free(Runner *runner);

// Runs a call and adds it, whether or not it succeeds.
Outcome runner_push(Runner *runner, const Call *call);

// Undoes calls until no more than `count` are left.
void runner_truncate(Runner *runner, size_t count);

// Gets as far along the sequence as is possible without running anything. Returns how many calls that is.
size_t runner_seek(Runner *runner, Sequence sequence);

// The same, without looking at what earlier calls point to. It may free clutter, as sandbox_reset() does.
size_t runner_restart(Runner *runner, Sequence sequence);

// The same for all the deployments and nothing more, whose sequence_hash() is known.
size_t runner_redeploy(Runner *runner, Sequence deployments, uint64_t hash);

// The present state, against the one that the deployments left.
SavedState runner_save(Runner *runner);

// Goes from the deployments to a saved state, which is what the rest of the sequence gave.
void runner_restore(Runner *runner, Sequence sequence, const SavedState *saved);

// A copy of the sequence with only the calls that the last one depends on, through storage, balances or code.
Sequence runner_slice(const Runner *runner, Arena *arena);

static inline Sequence runner_sequence(const Runner *runner) {
    return (Sequence){runner->calls.items, runner->calls.count};
}
