// Ranges of memory outside which a frame may neither write, nor read past what it has.
#include <inttypes.h>

#include "sandbox/cheats/cheat.h"

enum { SCRATCH_END = 0x60, SELECTOR_STOP = 0x0956441b }; // of stopExpectSafeMemory()

// Which of an instruction's operands, from 1, name its memory. A size of 0 is a word, or for MSTORE8, a byte.
static const struct {
    uint8_t offset, size;
    bool writes;
} USES[UINT8_MAX + 1] = {
    [OP_MSTORE] = {1, 0, true},           [OP_MSTORE8] = {1, 0, true},      [OP_MLOAD] = {1, 0, false},
    [OP_CALLDATACOPY] = {1, 3, true},     [OP_CODECOPY] = {1, 3, true},     [OP_RETURNDATACOPY] = {1, 3, true},
    [OP_EXTCODECOPY] = {2, 4, true},      [OP_CALL] = {6, 7, true},         [OP_CALLCODE] = {6, 7, true},
    [OP_STATICCALL] = {5, 6, true},       [OP_DELEGATECALL] = {5, 6, true}, [OP_KECCAK256] = {1, 2, false},
    [OP_LOG0... OP_LOG4] = {1, 2, false}, [OP_CREATE] = {2, 3, false},      [OP_CREATE2] = {2, 3, false},
    [OP_RETURN] = {1, 2, false},          [OP_REVERT] = {1, 2, false},
};

// Solidity must use memory to end the expectation.
static bool is_stopping(const Frame *frame, const Step *step) {
    if (step->opcode == OP_MSTORE) return step->in[1].limb[3] >> 32 == SELECTOR_STOP;
    Bytes input = bytes_after((Bytes){frame->memory, frame->memory_size}, word_clamp(step->in[3]));
    return step->opcode == OP_CALL && word_equal(step->in[1], CHEATS_ADDRESS) &&
           abi_selector_of(input) == SELECTOR_STOP;
}

const char *safe_memory_fault(CheatState *state, const Frame *frame, const Step *step) {
    __typeof__(*USES) use = USES[step->opcode];
    if (!use.offset) return NULL;
    uint64_t start = word_clamp(step->in[use.offset - 1]);
    uint64_t size = use.size ? word_clamp(step->in[use.size - 1]) : step->opcode == OP_MSTORE8 ? 1 : WORD_SIZE;
    uint64_t last = start + MIN(size - (size > 0), UINT64_MAX - start);
    if (!use.writes && (use.size ? last : start) < frame->memory_size) return NULL;
    Text *text = cheat_scratch(state);
    FOR_EACH (range, &state->safe_ranges) {
        if (range->depth != frame->depth) continue;
        if (last < SCRATCH_END || (start >= range->start && last < range->end)) return NULL;
        if (!text->length)
            text_printf(text,
                        "memory write at offset 0x%02" PRIX64 " of size 0x%02" PRIX64
                        " not allowed; safe range: [0x00, 0x%02X)",
                        start, size, SCRATCH_END);
        text_printf(text, " U [0x%02" PRIX64 ", 0x%02" PRIX64 ")", range->start, range->end);
    }
    return text->length && !is_stopping(frame, step) ? text->data : NULL;
}

// The variant is 1 for the frames that the caller calls, and 0 for its own.
static Status expect_safe_memory(const Cheat *cheat) {
    SafeRange range = {cheat->frame->depth - 1 + cheat->variant, cheat_word(cheat, 0).limb[0],
                       cheat_word(cheat, 1).limb[0]};
    if (range.start >= range.end)
        return cheat_fail(cheat, "memory range start (%" PRIu64 ") is greater than end (%" PRIu64 ")", range.start,
                          range.end);
    vector_push(&cheat->state->safe_ranges, range);
    return cheat_see_steps(cheat);
}

static Status stop_expecting(const Cheat *cheat) {
    size_t kept = 0;
    FOR_EACH (range, &cheat->state->safe_ranges)
        if (range->depth != cheat->frame->depth - 1) cheat->state->safe_ranges.items[kept++] = *range;
    cheat->state->safe_ranges.count = kept;
    return STATUS_SUCCESS;
}

const CheatRow SAFE_MEMORY_CHEATS[] = {
    {"expectSafeMemory(uint64,uint64)", expect_safe_memory, 0},
    {"expectSafeMemoryCall(uint64,uint64)", expect_safe_memory, 1},
    {"stopExpectSafeMemory()", stop_expecting, 0},
    {0},
};
