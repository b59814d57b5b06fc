// What a call did that no earlier call has, and that the branches do not show: a new read of another's write, a new
// kind of value in a variable, an inner call or a failure that is new to its function, a write that a failing call was
// waiting for, or a write or a payment that the attacker had not managed before.
#pragma once

#include "sandbox/sandbox.h"
#include "search/dataflow.h"

enum { NOVELTY_BITS = 1 << 21, SIGHTING_COUNT = 1 << 18 };

typedef struct Novelty {
    uint64_t seen[NOVELTY_BITS / 64];
    Sighting sightings[SIGHTING_COUNT];
    VECTOR(const Sighting *) fresh; // the latest call's news
    const Feedback *feedback;
    Dataflow *dataflow;
} Novelty;

typedef struct News {
    uint32_t dependencies; // read-after-write pairs of instructions
    uint32_t states;
    bool is_from_checks; // the feedback's is all from the properties, which may depend on any call
    bool is_first_call;  // of its function
} News;

// Looks at the Vm's record of the call that just ran, and remembers what it saw.
News novelty_observe(Novelty *novelty, const Sandbox *sandbox, const Call *call, bool with_states);
