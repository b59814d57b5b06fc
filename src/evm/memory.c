#include "evm/memory.h"

enum { BYTES_PER_TOIL = 256 };

static NEVER_INLINE bool grow_far(Vm *vm, Frame *frame, uint64_t size) {
    uint64_t old_size = frame->memory_size, counted = memory_past_near(size) - memory_past_near(old_size);
    if (!frame_charge(frame, memory_cost(size) - frame->memory_cost)) return false;
    if (vm->memory_used + counted > vm->memory_limit) return false;
    vm->memory_used += counted;
    frame->memory_size = size;
    frame->memory_cost = memory_cost(size);
    size_t capacity = frame->memory_capacity;
    if (size > capacity) {
        frame->memory = vector_grow(frame->memory, &frame->memory_capacity, size, 1);
        memset(frame->memory + capacity, 0, frame->memory_capacity - capacity);
    }
    return size - old_size <= SMALL_RANGE || vm_poll(vm, (size - old_size) / BYTES_PER_TOIL);
}

NEVER_INLINE bool memory_expand(Vm *vm, Frame *frame, uint64_t end) {
    uint64_t size = (uint64_t)words_in(end) * WORD_SIZE;
    if (UNLIKELY(size > NEAR_MEMORY)) return grow_far(vm, frame, size);
    memory_reach(frame, size);
    memory_pay(frame);
    return frame->gas >= 0;
}

NEVER_INLINE bool memory_cover_large(Vm *vm, Frame *frame, const Word *offset, uint64_t size) {
    return size <= UINT32_MAX && memory_cover(vm, frame, offset, size) && vm_poll(vm, size / BYTES_PER_TOIL);
}

Status memory_copy_in(Vm *vm, Frame *frame, Bytes source, const Word *const *in) {
    Range range;
    if (!memory_claim(vm, frame, &range, in[0], in[2]) ||
        !frame_charge(frame, GAS_PER_COPIED_WORD * words_in(range.size)))
        return STATUS_OUT_OF_GAS;
    Bytes rest = bytes_after(source, word_clamp(*in[1]));
    size_t present = MIN(rest.size, range.size);
    if (present) memcpy(frame->memory + range.offset, rest.data, present);
    if (present < range.size) memset(frame->memory + range.offset + present, 0, range.size - present);
    return STATUS_RUNNING;
}
