// Sequences as they are stored and exchanged. docs/formats.md describes the fields.
#pragma once

#include "sandbox/call.h"

// Secrets become references to their variables.
json_t *sequence_to_json(const Subject *subject, Sequence sequence);

typedef enum Fit {
    FIT_WHOLE,
    FIT_OUTDATED,     // well formed, but it calls something that today's code does not have
    FIT_UNDEPLOYABLE, // well formed, but today's run deploys other contracts, or lacks a variable that it refers to
    FIT_DAMAGED,
} Fit;

// Reads a sequence against today's code. The error says why one does not fit.
MUST_USE Fit sequence_from_json(Arena *arena, Sequence *sequence, const Subject *subject, const json_t *calls,
                                Error *error);
