// What native code calls for an op that it does not do in line.
#pragma once

#include "evm/fast/op.h"
#include "evm/frame.h"

// Does the whole op on the cache's words. Returns STATUS_RUNNING, or how the frame ends.
typedef Status Routine(Frame *frame, const Op *op);

// For each opcode and primitive. That of KIND_FLAG reports the comparison of a branch too.
extern Routine *const ROUTINES[KIND_COUNT];
