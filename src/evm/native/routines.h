// What native code calls for an op that it does not do in line.
#pragma once

#include "evm/fast/op.h"
#include "evm/frame.h"

// Does the whole op. Returns STATUS_RUNNING, or how the frame ends.
//
// It could find `out` from the op, but that takes a few loads. By then the processor would have read the old word for
// the code that follows, and it starts again when it sees that: this costs more than most routines do.
typedef Status Routine(Frame *frame, const Op *op, Word *out, const Word *a, const Word *b);

// For each opcode and primitive. That of KIND_FLAG reports the comparison of a branch too.
extern Routine *const ROUTINES[KIND_COUNT];
