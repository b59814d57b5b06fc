// Writes a harness with no model, from what a brief audit shows of how each function is called.
#pragma once

#include "harness/harness.h"

// Null if one can be written for the subject; else the reason, as a phrase.
const char *harness_objection(const Subject *audit);

// That of its largest contract.
const char *harness_name_for(Arena *arena, const Subject *audit);

typedef struct WriteOptions {
    uint64_t calls;          // of that audit; 0 for as many as its size suggests
    Sequence deployments;    // none for those under which the most functions succeed
    const atomic_bool *stop; // may be null
} WriteOptions;

// The thread must be able to run a Vm.
MUST_USE Harness *harness_write(const Subject *audit, WriteOptions options, Error *error);

// Enough to try each of a sandbox's targets well, and yet a matter of seconds.
uint64_t harness_usual_calls(size_t targets);
