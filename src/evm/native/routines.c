#include "evm/native/routines.h"

#include "evm/fast/run_op.h"

#define ROUTINE(name)                                                                                   \
    static Status routine_##name(Frame *frame, const Op *op, Word *out, const Word *a, const Word *b) { \
        return run_##name(frame->vm, frame, op, out, a, b);                                             \
    }

// clang-format off
#define X(name, byte, pops, pushes, gas, class) UNLESS_FLOW_##class(ROUTINE(name))
OPCODES(X)
#undef X
#define X(name, ...) ROUTINE(name)
PRIMITIVES(X)
#undef X
ROUTINE(REPORT)

Routine *const ROUTINES[KIND_COUNT] = {
#define X(name, byte, pops, pushes, gas, class) UNLESS_FLOW_##class([OP_##name] = routine_##name,)
    OPCODES(X)
#undef X
#define X(name, ...) [KIND_##name] = routine_##name,
    PRIMITIVES(X)
#undef X
    [KIND_FLAG] = routine_REPORT,
};
// clang-format on
