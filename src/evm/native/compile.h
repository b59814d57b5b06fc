// Native code for the ops that run often.
//
// From an op that has become hot, it follows the side that each branch has mostly taken, and copies a stencil for each
// op. The other sides return to the interpreter, until they are hot too and are linked in. It does exactly what the
// interpreter would, feedback included, so a search goes the same way with it and without it.
#pragma once

#include "evm/fast/cache.h"
#include "evm/native/stencil.h"

// False for a stub, or if there can be no more native code.
bool native_compile(CodeCache *cache, Op *op);

// Counts an arrival at the op. True if it has native code.
ALWAYS_INLINE bool native_arrive(CodeCache *cache, Op *op) {
    return LIKELY(op->native >= NATIVE_START) || (++op->native >= cache->native.heat && native_compile(cache, op));
}

// UBSan would look for a signature before the code.
__attribute__((no_sanitize("undefined"))) static inline Exit native_run(const CodeCache *cache, Frame *frame,
                                                                        const Op *op) {
    return ((Exit(*)(Frame *))(cache->native.start + op->native))(frame);
}

static inline bool exit_is_status(Exit exit) {
    return exit < EXIT_TO_OPS;
}

static inline Op *exit_op(const CodeCache *cache, Exit exit) {
    return cache->ops + (exit - EXIT_TO_OPS);
}
