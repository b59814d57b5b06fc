// A frame's memory, and the gas for growing it.
#pragma once

#include "evm/vm.h"

ALWAYS_INLINE int64_t memory_cost(uint64_t size) {
    enum { GAS_PER_WORD = 3, QUADRATIC_DIVISOR = 512 };
    uint64_t words = size / WORD_SIZE;
    return (int64_t)(GAS_PER_WORD * words + words * words / QUADRATIC_DIVISOR);
}

// What the frame's memory counts towards the Vm's limit.
ALWAYS_INLINE uint64_t memory_past_near(uint64_t size) {
    return size - MIN(size, NEAR_MEMORY);
}

// Makes the memory at least so large, up to NEAR_MEMORY, without paying.
ALWAYS_INLINE void memory_reach(Frame *frame, uint64_t end) {
    frame->memory_size = MAX(frame->memory_size, end);
}

// Pays for all that has been reached. The gas may fall below zero.
ALWAYS_INLINE void memory_pay(Frame *frame) {
    frame->memory_size = (uint64_t)words_in(frame->memory_size) * WORD_SIZE;
    int64_t cost = memory_cost(frame->memory_size);
    frame->gas -= cost - frame->memory_cost;
    frame->memory_cost = cost;
}

// Grows the memory to hold `end` bytes. False if the gas does not cover it.
bool memory_expand(Vm *vm, Frame *frame, uint64_t end);

// Makes `size` bytes at the offset addressable; `size` is above 0 and below 2^32.
ALWAYS_INLINE bool memory_cover(Vm *vm, Frame *frame, const Word *offset, uint64_t size) {
    if (UNLIKELY(offset->limb[0] >> 32 | offset->limb[1] | offset->limb[2] | offset->limb[3])) return false;
    uint64_t end = offset->limb[0] + size;
    return LIKELY(end <= frame->memory_size) || memory_expand(vm, frame, end);
}

// A range of memory that has been paid for. An empty one has offset 0, whatever its operand was.
typedef struct Range {
    uint64_t offset, size;
} Range;

enum { SMALL_RANGE = 4096, GAS_PER_COPIED_WORD = 3 };

// The same as memory_cover(), for any size above that. What is done with so much takes long, so it polls.
bool memory_cover_large(Vm *vm, Frame *frame, const Word *offset, uint64_t size);

ALWAYS_INLINE bool memory_claim(Vm *vm, Frame *frame, Range *range, const Word *offset, const Word *size) {
    uint64_t count = word_clamp(*size);
    *range = (Range){count ? offset->limb[0] : 0, count};
    if (UNLIKELY(count > SMALL_RANGE)) return memory_cover_large(vm, frame, offset, count);
    return !count || memory_cover(vm, frame, offset, count);
}

// Valid until the memory next grows.
ALWAYS_INLINE Bytes memory_view(const Frame *frame, Range range) {
    return (Bytes){range.size ? frame->memory + range.offset : NULL, range.size};
}

// Claims memory at in[0] of size in[2], charges for the copy, and fills it from the source at in[1], with zeros
// past the source's end.
Status memory_copy_in(Vm *vm, Frame *frame, Bytes source, const Word *const *in);
