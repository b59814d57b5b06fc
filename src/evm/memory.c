#include "evm/memory.h"

enum { GAS_PER_WORD = 3, QUADRATIC_DIVISOR = 512, FIRST_CAPACITY = 4096 };

static int64_t total_cost(int64_t words) {
    return GAS_PER_WORD * words + (int64_t)((uint64_t)(words * words) / QUADRATIC_DIVISOR);
}

bool memory_expand(Vm *vm, Frame *frame, uint64_t end) {
    uint64_t old_size = frame->memory_size, size = (uint64_t)words_in(end) * WORD_SIZE;
    if (!frame_charge(frame, total_cost(words_in(size)) - total_cost(words_in(old_size)))) return false;
    if (UNLIKELY(vm->memory_used + (size - old_size) > vm->memory_limit)) return false;
    if (UNLIKELY(size > frame->memory_capacity))
        frame->memory = vector_grow(frame->memory, &frame->memory_capacity, MAX(size, FIRST_CAPACITY), 1);
    // Most growth is by a word or three, where a call to memset() would cost more than the stores.
    if (size - old_size <= (size_t)4 * WORD_SIZE)
        for (uint64_t at = old_size; at < size; at += WORD_SIZE) word_store(frame->memory + at, word_of(0));
    else
        memset(frame->memory + old_size, 0, size - old_size);
    vm->memory_used += size - old_size;
    frame->memory_size = size;
    return true;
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
