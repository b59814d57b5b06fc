// Stencils: pieces of machine code with holes, which the C compiler made from stencils.in.c when assay was built.
// Native code is copies of them, one after another, with their holes filled.
//
// Each is a function that ends by jumping to the next. It is given the frame, and the result of the op before it in one
// machine register, or in four if that is wide. This is the word that is *held*.
#pragma once

#include "evm/fast/op.h"

// What native code returns: the frame's Status, or else EXIT_TO_OPS plus the index of the op to go on with.
typedef uint32_t Exit;

enum { EXIT_TO_OPS = 64 };

// How a stencil gets an operand, or gives its result.
typedef enum Form {
    FORM_NONE,
    FORM_NARROW, // held
    FORM_WIDE,
    FORM_STORED_NARROW, // in its place
    FORM_STORED_WIDE,
    FORM_NUMBER, // a constant of 32 bits, in the code
    FORM_FIXED,  // a constant that the stencil was built for: a shift, or the width of a mask
} Form;

// The stencils that are no op's own. Those with a form for `a` keep the word that is held.
typedef enum Glue {
    GLUE_STORE = KIND_COUNT, // puts it in HOLE_OUT
    GLUE_LISTEN,             // goes to HOLE_TARGET if HOLE_OP is listening
    GLUE_JUMP,
    GLUE_CALL,   // runs HOLE_ROUTINE, and holds its status
    GLUE_CHECK,  // goes to HOLE_TARGET, with that, unless the frame runs on
    GLUE_RETURN, // returns that
    GLUE_HALT,   // calls, and returns at once
    GLUE_EXIT,   // returns HOLE_NUMBER
} Glue;

#define STENCIL_KEY(kind, a, b, out, fixed) \
    ((uint32_t)(kind) | (uint32_t)(a) << 9 | (uint32_t)(b) << 12 | (uint32_t)(out) << 15 | (uint32_t)(fixed) << 18)

typedef enum Hole {
    HOLE_A, // the addresses of the operands and the result
    HOLE_B,
    HOLE_OUT,
    HOLE_NUMBER_A,
    HOLE_NUMBER_B,
    HOLE_NUMBER,
    HOLE_GAS,
    HOLE_OP,
    HOLE_ROUTINE, // where its address is kept
    HOLE_NEXT,
    HOLE_TARGET, // of a branch. Any other op goes there to give up, before it has changed anything.
    HOLE_COUNT,
} Hole;

// How a value goes into an instruction.
typedef enum Encoding {
    ENCODING_X86_NUMBER,
    ENCODING_X86_RELATIVE,
    ENCODING_ARM_JUMP,
    ENCODING_ARM_PAGE,
    ENCODING_ARM_IN_PAGE,
    ENCODING_ARM_NUMBER,
} Encoding;

typedef struct Patch {
    uint16_t offset;
    uint8_t hole, encoding;
    uint8_t shift; // the low bits that the encoding leaves out
    int16_t addend;
} Patch;

typedef struct Stencil {
    uint32_t key;
    uint16_t size, patch_count;
    uint32_t code, patches; // where each starts in its table
    uint32_t holes;         // a bit for each that it has
} Stencil;

// The build writes these. For a processor that has no stencils, there are none.
extern const Stencil STENCILS[];
extern const size_t STENCIL_COUNT;
extern const uint8_t STENCIL_CODE[];
extern const Patch STENCIL_PATCHES[];

// True if there are stencils, and this processor has their instructions.
bool stencils_can_run(void);

// Null if there is none.
const Stencil *stencil_find(uint32_t key);

// In a copy of the stencil that will run at `address`, fills the holes of the set with these values.
void stencil_fill(const Stencil *stencil, uint8_t *copy, uintptr_t address, const uintptr_t *values, unsigned holes);
