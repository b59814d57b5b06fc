// Sequences as they are stored and exchanged. docs/reference/formats.md describes the fields.
#pragma once

#include "subject/call.h"

// Secrets become references to their variables.
json_t *sequence_to_json(const Subject *subject, Sequence sequence);

typedef enum Fit {
    FIT_WHOLE,
    FIT_OUTDATED,     // well formed, but it calls something that today's code does not have
    FIT_UNDEPLOYABLE, // well formed, but today's run deploys other contracts
    FIT_UNRESOLVED,   // well formed, but it refers to a variable of the environment that is not set
    FIT_DAMAGED,
} Fit;

// Reads a sequence against today's code. The error says why one does not fit. Unless it is damaged it is read all the
// same, with a null function for each that is gone.
MUST_USE Fit sequence_from_json(Arena *arena, Sequence *sequence, const Subject *subject, const json_t *calls,
                                Error *error);

// Today's contract for a stored "Name" or "path:Name", or null. Of namesakes, the one in that file is preferred, and
// then one with this function, which may be null.
const Contract *stored_contract(const Project *project, const char *name, const char *signature);
