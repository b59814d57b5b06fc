// What code has shown of the words in its calldata, and the ABI types that follow from that.
#pragma once

#include "abi/type.h"
#include "base/text.h"

enum { SHAPE_ROOT = 0, SHAPE_SLOT_LIMIT = 256 };

// A word of calldata. If it is an offset, the words that were read through it are its children.
// Positions leave out the offsets that were added on the way, so the first argument is at 4, as is a string's length.
typedef struct ShapeSlot {
    uint16_t parent, depth;
    uint16_t child, sibling; // the first and the next, or 0
    uint32_t position;
    uint32_t end;    // how far its children are known to reach, from a check of the size or a copy
    uint32_t stride; // if it is a length, the bytes for each item
    AbiKind kind;    // if it is a scalar
    unsigned bits;   // 0 until something shows its kind
} ShapeSlot;

// The root stands for the calldata as a whole. Zeroed but for a count of one, it is ready for use.
typedef struct CalldataShape {
    ShapeSlot slots[SHAPE_SLOT_LIMIT];
    uint16_t count;
    bool is_v2; // ABI coder v2, which has tuples, and refuses a dirty word where v1 would clean it
} CalldataShape;

// The child at this position, added if it is new. 0 if no argument can be there, or there is no room.
uint16_t shape_slot(CalldataShape *shape, uint16_t parent, uint64_t position);

// The parent's children reach at least this far.
void shape_note_end(CalldataShape *shape, uint16_t parent, uint64_t end);

// The word was used as a count of things of this size.
void shape_note_stride(CalldataShape *shape, uint16_t index, uint64_t stride);

// The first note of a word's kind stands, since the decoder comes before the function's body.
void shape_note_kind(CalldataShape *shape, uint16_t index, AbiKind kind, unsigned bits);

// The arguments, as a tuple.
const AbiType *shape_type(Arena *arena, const CalldataShape *shape);
