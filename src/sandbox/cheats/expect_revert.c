// Calls that must revert.
#include "sandbox/cheats/cheat.h"
#include "sandbox/print/names.h"

enum { PARTIAL = 1, ONLY_DISCARDS = 2 };

// What a call that reverted as expected seems to return: enough zeros for its caller to decode.
static const uint8_t ZEROS[8192];

// The string of an Error or a CheatcodeError; other data as it is.
static Bytes reason_in(Bytes data) {
    uint32_t selector = abi_selector_of(data);
    if (selector != SELECTOR_ERROR && selector != SELECTOR_CHEATCODE_ERROR) return data;
    Bytes body = bytes_after(data, SELECTOR_SIZE), string = bytes_after(body, word_clamp(word_at(body, 0)));
    uint64_t size = word_clamp(word_at(string, 0));
    return string.size >= WORD_SIZE && size <= string.size - WORD_SIZE ? (Bytes){string.data + WORD_SIZE, size} : data;
}

static bool reason_matches(const ExpectedRevert *expected, Bytes data) {
    if (expected->is_partial && data.size >= SELECTOR_SIZE &&
        abi_selector_of(data) == abi_selector_of(expected->reason))
        return true;
    return bytes_equal(reason_in(data), reason_in(expected->reason));
}

static void print_reason(Text *text, const Sandbox *sandbox, Bytes data) {
    Bytes reason = reason_in(data);
    bool is_text = true;
    for (size_t i = 0; i < reason.size; i++) is_text &= reason.data[i] >= ' ' && reason.data[i] <= '~';
    if (is_text || reason.size != data.size)
        text_append(text, reason.data, reason.size);
    else
        names_print_failure(text, sandbox, STATUS_REVERT, data);
}

// Why the call's result is not what was expected; null if it is.
static const char *find_fault(Sandbox *sandbox, const ExpectedRevert *expected, const Result *result) {
    bool succeeded = result->status == STATUS_SUCCESS;
    if (!expected->count) return succeeded ? NULL : "call reverted when it was expected not to revert";
    if (succeeded) return "next call did not revert as expected";
    Text *text = cheat_scratch(sandbox->cheats.state);
    if (expected->has_reverter && expected->reverted && !word_equal(expected->reverted->address, expected->reverter)) {
        text_printf(text, "Reverter != expected reverter: %s != %s", abi_checksummed(expected->reverted->address).text,
                    abi_checksummed(expected->reverter).text);
        return text->data;
    }
    if (!expected->has_reason || reason_matches(expected, result->output)) return NULL;
    if (!result->output.size) return "call reverted as expected, but without data";
    text_add(text, "Error != expected error: ");
    print_reason(text, sandbox, result->output);
    text_add(text, " != ");
    print_reason(text, sandbox, expected->reason);
    return text->data;
}

static void discard_if_failed(Sandbox *sandbox, Result *result) {
    if (result->status == STATUS_SUCCESS) return;
    sandbox->latest->cheats.is_discarded = true;
    if (result->status == STATUS_REVERT) result->output = bytes_of_string(CHEAT_DISCARD);
}

// The frame that set the expectation has ended without making the call.
static void abandon(Sandbox *sandbox, ExpectedRevert *expected, Result *result) {
    expected->depth = 0;
    if (expected->only_discards) discard_if_failed(sandbox, result);
    if (expected->only_discards || !expected->count || bytes_equal(result->output, bytes_of_string(CHEAT_DISCARD)) ||
        sandbox->latest->cheats.is_skipped)
        return;
    const char *fault = sandbox->subject->rules.cheats.expects_own_reverts
                            ? find_fault(sandbox, expected, result)
                            : "call didn't revert at a lower depth than cheatcode call depth";
    if (fault)
        cheat_overrule(sandbox, result, fault);
    else
        *result = (Result){.status = STATUS_SUCCESS, .gas_left = result->gas_left};
}

void reverts_after_call(Sandbox *sandbox, const Message *message, Result *result) {
    ExpectedRevert *expected = &sandbox->cheats.state->revert;
    const Frame *frame = &sandbox->vm->frames[sandbox->vm->depth];
    if (result->status != STATUS_SUCCESS && !expected->reverted) expected->reverted = frame->message.recipient;
    if (frame->depth < expected->depth) abandon(sandbox, expected, result);
    if (!expected->depth || frame->depth != expected->depth) return;
    if (expected->only_discards) {
        discard_if_failed(sandbox, result);
        expected->depth = 0;
        return;
    }
    const char *fault = find_fault(sandbox, expected, result);
    if (fault)
        cheat_overrule(sandbox, result, fault);
    else if (opcode_is_create(message->opcode))
        *result = (Result){STATUS_SUCCESS, result->gas_left, {0}, sandbox_account(sandbox, word_of(1))};
    else
        *result = (Result){STATUS_SUCCESS, result->gas_left, {ZEROS, sizeof ZEROS}, NULL};
    expected->reverted = NULL;
    if (fault || !expected->count || !--expected->count) expected->depth = 0;
}

// Each of a reason, a reverter and a count is optional, and has a type of its own.
static Status expect_revert(const Cheat *cheat) {
    ExpectedRevert *expected = &cheat->state->revert;
    if (expected->depth) return cheat_fail(cheat, "you must call another function prior to expecting a second revert");
    *expected = (ExpectedRevert){.depth = cheat->frame->depth,
                                 .count = 1,
                                 .is_partial = cheat->variant & PARTIAL,
                                 .only_discards = cheat->variant & ONLY_DISCARDS};
    for (size_t i = 0; i < cheat_argument_count(cheat); i++) {
        AbiKind kind = cheat_type(cheat, i)->kind;
        if (kind == ABI_UINT) {
            expected->count = word_clamp(cheat_word(cheat, i));
        } else if (kind == ABI_ADDRESS) {
            expected->has_reverter = true;
            expected->reverter = cheat_address(cheat, i);
        } else {
            expected->has_reason = true;
            expected->reason = bytes_copy(&cheat->vm->record.arena, cheat_bytes(cheat, i));
            cheat->vm->memory_used += expected->reason.size;
        }
    }
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

const CheatRow REVERT_CHEATS[] = {
    {"expectRevert()", expect_revert, 0},
    {"expectRevert(bytes4)", expect_revert, 0},
    {"expectRevert(bytes)", expect_revert, 0},
    {"expectRevert(address)", expect_revert, 0},
    {"expectRevert(bytes4,address)", expect_revert, 0},
    {"expectRevert(bytes,address)", expect_revert, 0},
    {"expectRevert(uint64)", expect_revert, 0},
    {"expectRevert(bytes4,uint64)", expect_revert, 0},
    {"expectRevert(bytes,uint64)", expect_revert, 0},
    {"expectRevert(address,uint64)", expect_revert, 0},
    {"expectRevert(bytes4,address,uint64)", expect_revert, 0},
    {"expectRevert(bytes,address,uint64)", expect_revert, 0},
    {"expectPartialRevert(bytes4)", expect_revert, PARTIAL},
    {"expectPartialRevert(bytes4,address)", expect_revert, PARTIAL},
    {"assumeNoRevert()", expect_revert, ONLY_DISCARDS},
    {0},
};
