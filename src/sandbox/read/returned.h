// What calls have returned, for formulas to use. One value is itself, and several are a tuple. Nothing that holds one
// of a suite's secrets is given out: what was worked out from that could not be masked.
#pragma once

#include "sandbox/read/term.h"
#include "sandbox/run.h"

// A list, from the latest call back. Null is empty.
typedef struct Returned {
    const struct Returned *before;
    size_t number;          // from 1
    const AbiType *outputs; // null if the call failed, or was not run
    Bytes data;
} Returned;

// Adds the sandbox's latest call, or with a null outcome, one that was not run. A deployment returns its address.
const Returned *returned_add(Arena *arena, const Returned *list, Sandbox *sandbox, const Call *call,
                             const Outcome *outcome);

// Each adds the size of the data to `spent`.
MUST_USE bool returned_by_call(Arena *arena, Term *term, const Sandbox *sandbox, const Returned *list, uint64_t number,
                               size_t *spent, Error *error);
MUST_USE bool returned_by_view(Arena *arena, Term *term, Sandbox *sandbox, Target view, Bytes query, size_t *spent,
                               Error *error);
