// What a call did to the state that no earlier call has: a new read of another's write, a new kind of value in a
// variable, a write or a payment that the attacker had not managed before.
#pragma once

#include "sandbox/sandbox.h"

enum { NOVELTY_BITS = 1 << 21 };

typedef struct Novelty {
    uint64_t seen[NOVELTY_BITS / 64];
} Novelty;

typedef struct News {
    uint32_t dependencies; // read-after-write pairs of instructions
    uint32_t states;
    bool is_from_checks; // the feedback's is all from the properties, which may depend on any call
    bool is_first_call;  // of its function
} News;

// Looks at the Vm's record of the call that just ran, and remembers what it saw.
News novelty_observe(Novelty *novelty, const Sandbox *sandbox, const Call *call, bool with_states);
