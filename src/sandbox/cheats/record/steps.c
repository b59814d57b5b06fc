// Telling a test which instructions ran.
#include "sandbox/cheats/cheat.h"

// Which of an instruction's operands, from 1, name the memory that it reads. A size of 0 is a word.
static const struct {
    uint8_t offset, size;
} READS[UINT8_MAX + 1] = {
    [OP_KECCAK256] = {1, 2},       [OP_RETURN] = {1, 2},     [OP_REVERT] = {1, 2},       [OP_MLOAD] = {1, 0},
    [OP_LOG0... OP_LOG4] = {1, 2}, [OP_CREATE] = {2, 3},     [OP_CREATE2] = {2, 3},      [OP_CALL] = {4, 5},
    [OP_CALLCODE] = {4, 5},        [OP_STATICCALL] = {3, 4}, [OP_DELEGATECALL] = {3, 4}, [OP_MCOPY] = {2, 3},
};

static Bytes memory_read_by(Vm *vm, const Frame *frame, const Step *step) {
    __typeof__(*READS) read = READS[step->opcode];
    uint64_t size = !read.offset ? 0 : read.size ? word_clamp(step->in[read.size - 1]) : WORD_SIZE;
    if (!size || size > vm->memory_limit) return (Bytes){0};
    Bytes present = bytes_after((Bytes){frame->memory, frame->memory_size}, word_clamp(step->in[read.offset - 1]));
    uint8_t *data = arena_alloc(&vm->record.arena, size);
    if (present.size) memcpy(data, present.data, MIN(present.size, size));
    return (Bytes){data, size};
}

void steps_see(Sandbox *sandbox, const Frame *frame, const Step *step) {
    Vm *vm = sandbox->vm;
    size_t count = opcode_info(step->opcode).pops;
    RecordedStep recorded = {
        frame->message.recipient,
        frame->depth,
        step->opcode,
        .count = count,
        .items = arena_copy(&vm->record.arena, frame->stack + step->height - count, count * sizeof(Word)),
        .memory = memory_read_by(vm, frame, step)};
    vector_push(&sandbox->cheats.state->steps, recorded);
    vm->memory_used += sizeof recorded + count * sizeof(Word) + recorded.memory.size;
    if (vm->memory_used > vm->governor.growth_limit) vm_abandon(vm, STATUS_TOO_COSTLY);
}

void steps_after_call(CheatState *state, const Frame *frame, const Result *result) {
    for (size_t i = state->steps.count; result->status == STATUS_OUT_OF_GAS && frame->code->bytes.size && i--;) {
        if (state->steps.items[i].depth != frame->depth) continue;
        state->steps.items[i].ran_out = true;
        return;
    }
}

static Status start_recording(const Cheat *cheat) {
    if (cheat->state->records_steps) return cheat_fail(cheat, "debug trace recording was already started");
    cheat->state->records_steps = true;
    cheat->state->steps.count = 0;
    return cheat_see_steps(cheat);
}

static Status stop_recording(const Cheat *cheat) {
    if (!cheat->state->records_steps) return cheat_fail(cheat, "nothing recorded");
    cheat->state->records_steps = false;
    AbiValue list = cheat_list(cheat, cheat->state->steps.count);
    FOR_EACH (step, &cheat->state->steps) {
        AbiValue stack = cheat_list(cheat, step->count);
        for (size_t i = step->count; i--;) stack.items[stack.count++].word = step->items[i];
        list.items[list.count++] = CHEAT_TUPLE(cheat, stack, {.bytes = step->memory}, {.word = word_of(step->opcode)},
                                               {.word = word_of(step->depth + 1)}, {.word = word_of(step->ran_out)},
                                               {.word = step->account->address});
    }
    return cheat_return(cheat, &list);
}

const CheatRow STEP_CHEATS[] = {
    {"startDebugTraceRecording()", start_recording, 0},
    {"stopAndReturnDebugTraceRecording()((uint256[],bytes,uint8,uint64,bool,address)[])", stop_recording, 0},
    {0},
};
