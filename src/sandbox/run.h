// Runs one call of a sequence: what comes before it, the transaction, and the books that are kept of it.
#pragma once

#include "sandbox/sandbox.h"

// How a call ended. The rest of what it did is in the Vm's record and the sandbox's `latest`.
typedef struct Outcome {
    Status status;
    Bytes output;
    int64_t gas_used;
    bool changed_state;
} Outcome;

// Goes on to the block in which the call is made.
void sandbox_advance_block(Sandbox *sandbox, const Call *call);

// Its delays stay in effect even if it fails. The output lasts until the next call, outside any probe.
Outcome sandbox_run(Sandbox *sandbox, const Call *call);
