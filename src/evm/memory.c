#include "evm/memory.h"

enum { GAS_PER_WORD = 3, QUADRATIC_DIVISOR = 512, FIRST_CAPACITY = 4096, BYTES_PER_TOIL = 256 };

static int64_t total_cost(uint64_t words) {
    return (int64_t)(GAS_PER_WORD * words + words * words / QUADRATIC_DIVISOR);
}

static NEVER_INLINE void make_room(Frame *frame, uint64_t size) {
    size_t old = frame->memory_capacity;
    frame->memory = vector_grow(frame->memory, &frame->memory_capacity, MAX(size, FIRST_CAPACITY), 1);
    memset(frame->memory + old, 0, frame->memory_capacity - old);
}

bool memory_expand(Vm *vm, Frame *frame, uint64_t end) {
    uint64_t old_size = frame->memory_size, size = (uint64_t)words_in(end) * WORD_SIZE;
    if (!frame_charge(frame, total_cost(size / WORD_SIZE) - total_cost(old_size / WORD_SIZE))) return false;
    if (UNLIKELY(vm->memory_used + (size - old_size) > vm->memory_limit)) return false;
    vm->memory_used += size - old_size;
    frame->memory_size = size;
    if (UNLIKELY(size > frame->memory_capacity)) make_room(frame, size);
    return LIKELY(size - old_size <= SMALL_RANGE) || vm_poll(vm, (size - old_size) / BYTES_PER_TOIL);
}

bool memory_cover_large(Vm *vm, Frame *frame, const Word *offset, uint64_t size) {
    return size <= UINT32_MAX && memory_cover(vm, frame, offset, size) && vm_poll(vm, size / BYTES_PER_TOIL);
}

Status memory_copy_in(Vm *vm, Frame *frame, Bytes source, const Word *const *in) {
    Range range;
    if (!memory_claim(vm, frame, &range, in[0], in[2]) || !frame_charge(frame, GAS_PER_WORD * words_in(range.size)))
        return STATUS_OUT_OF_GAS;
    Bytes rest = bytes_after(source, word_clamp(*in[1]));
    size_t present = MIN(rest.size, range.size);
    if (present) memcpy(frame->memory + range.offset, rest.data, present);
    if (present < range.size) memset(frame->memory + range.offset + present, 0, range.size - present);
    return STATUS_RUNNING;
}
