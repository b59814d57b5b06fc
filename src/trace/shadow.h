// The inside of the trace tier: trace.c follows calls, propagate.c instructions, and shadow.c makes expressions and
// keeps them in memory.
#pragma once

#include "trace/events.h"

// A byte of an expression, counted from the most significant.
typedef struct ShadowByte {
    const Expr *expr;
    uint32_t index;
} ShadowByte;

// Bytes past its end have no shadow.
typedef struct ShadowBytes {
    ShadowByte *items;
    size_t count, capacity;
    size_t limit; // no word that starts here or later gets one
} ShadowBytes;

typedef struct ShadowFrame {
    Site site; // the latest instruction that has source; without source, the latest
    SourceMap map;
    size_t code_size;     // without a constructor's arguments
    uint32_t last_branch; // the pc of the latest JUMPI
    uint32_t assert_pc, steps_since_assert, steps_since_mulmod;

    const Expr *sender, *value;
    ShadowBytes input, memory, returned, output;
    const Expr *stack[STACK_LIMIT];
    size_t first_store; // in the shadow's journal
} ShadowFrame;

typedef struct ShadowStore {
    const Slot *slot;
    void *replaced;
    size_t event; // its index plus 1, or 0 without one
} ShadowStore;

typedef struct Shadow {
    VECTOR(ShadowFrame *) frames; // by depth; kept for reuse
    Map storage;                  // from a Slot to the Expr last stored there
    VECTOR(ShadowStore) journal;  // of this transaction, to undo a failed call's
    const Expr *choice;           // the latest branch in this transaction that chance decided
    const Expr *flag;             // of the call that has just ended

    // The instruction under way.
    Site site;
    uint32_t code_site;
    bool is_generated, is_modular;

    Arena arena;
} Shadow;

// For a call at this depth.
ShadowFrame *shadow_frame_new(uint32_t depth);

// A source of taint.
Expr *shadow_leaf(Trace *trace, unsigned op, Word value, unsigned taint, uint32_t place);

// A node over operands, of which a null one is the constant in `values`.
Expr *shadow_apply(Trace *trace, unsigned op, Word value, size_t count, const Expr *const *operands,
                   const Word *values);

// The shadow of the word at an offset, whose value is given.
const Expr *shadow_load(Trace *trace, const ShadowBytes *bytes, uint64_t offset, Word value);

// Writes the last `size` bytes of a word.
void shadow_store(ShadowBytes *bytes, uint64_t offset, const Expr *expr, uint32_t size);

// The two may be the same. Without a source, the bytes lose their shadow.
void shadow_copy(ShadowBytes *to, uint64_t offset, const ShadowBytes *from, uint64_t from_offset, uint64_t size);

// An expression among these bytes that has some of the taint, or null.
const Expr *shadow_find(const ShadowBytes *bytes, uint64_t offset, uint64_t size, unsigned taint);

// Adds an event at the instruction under way, and returns it; null if there are too many.
Event *shadow_event(Trace *trace, const Frame *frame, EventKind kind, const Expr *key, const Expr *value);

// Gives the instruction that has just run its effect on the shadows.
void propagate(Trace *trace, const Frame *frame, const Step *step);
