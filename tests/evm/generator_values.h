// The generator's expressions. Unless it says otherwise, each function adds code that pushes one word.
#pragma once

#include "assembler.h"
#include "base/random.h"

enum { REACH = 16, SCRATCH_SIZE = 256 };

typedef struct Emitter {
    Assembler assembler;
    Random *random;
    unsigned height; // of the stack, within the current function
} Emitter;

static inline unsigned emitter_pick(Emitter *e, unsigned bound) {
    return (unsigned)random_below(e->random, bound);
}

static inline bool emitter_one_in(Emitter *e, unsigned times) {
    return random_one_in(e->random, times);
}

#define EMITTER_ANY(e, array) ((array)[emitter_pick(e, COUNT_OF(array))])

// These three keep count of the height.
void emit_op(Emitter *e, unsigned opcode);
void emit_number(Emitter *e, uint64_t number);
void emit_label(Emitter *e, Label label);

// Leaves the top word as it is, in a way that a translator cannot see through.
void emit_disguise(Emitter *e);

// Mixes into the top word the sum of its lowest 1, 2, 3... bits. The translator drops a mask that it takes
// to be wide enough, so this shows whether it is right about the word's width.
void emit_masks(Emitter *e);

// Any word, from operations nested up to `depth`.
void emit_value(Emitter *e, unsigned depth);

// Nearly always below the bound.
void emit_small(Emitter *e, unsigned bound);

// Zero about as often as not.
void emit_condition(Emitter *e);

// Nearly always an account that is worth calling.
void emit_address(Emitter *e);
