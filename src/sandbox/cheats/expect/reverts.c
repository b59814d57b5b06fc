// Calls that must revert, and calls whose revert discards the input.
#include "sandbox/cheats/cheat.h"
#include "sandbox/print/names.h"

enum { PARTIAL = 1, OF_CHEATCODE = 2 };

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

// The data of a declared error, without any that its parameters leave over. Other data as it is.
static Bytes without_excess(Sandbox *sandbox, Bytes data) {
    const Abi *abi = names_error_declarer(sandbox->subject->project, NULL, data);
    const AbiFunction *error = abi ? abi_find_selector(abi->errors, abi_selector_of(data)) : NULL;
    Arena *arena = &sandbox->vm->record.arena;
    AbiValue arguments;
    return error && abi_decode(arena, &arguments, error->inputs, bytes_after(data, SELECTOR_SIZE))
               ? abi_encode(arena, error->prefix, &arguments)
               : data;
}

static bool reason_matches(Sandbox *sandbox, const RevertPattern *pattern, Bytes data) {
    if (pattern->is_partial && data.size >= SELECTOR_SIZE && abi_selector_of(data) == abi_selector_of(pattern->reason))
        return true;
    Bytes actual = reason_in(data), wanted = reason_in(pattern->reason);
    if (pattern->is_of_cheatcode && actual.size && wanted.size)
        return memmem(actual.data, actual.size, wanted.data, wanted.size);
    return bytes_equal(actual, wanted) ||
           (abi_selector_of(actual) == abi_selector_of(wanted) &&
            bytes_equal(without_excess(sandbox, actual), without_excess(sandbox, wanted)));
}

static bool reverter_matches(const RevertPattern *pattern, const Account *reverter) {
    return !pattern->has_reverter || !reverter || word_equal(reverter->address, pattern->reverter);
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
    const RevertPattern *pattern = &expected->pattern;
    bool succeeded = result->status == STATUS_SUCCESS;
    if (!expected->count) return succeeded ? NULL : "call reverted when it was expected not to revert";
    if (succeeded) return "next call did not revert as expected";
    Text *text = cheat_scratch(sandbox->cheats.state);
    if (!reverter_matches(pattern, expected->reverted)) {
        text_printf(text, "Reverter != expected reverter: %s != %s", abi_checksummed(expected->reverted->address).text,
                    abi_checksummed(pattern->reverter).text);
        return text->data;
    }
    if (!pattern->has_reason || reason_matches(sandbox, pattern, result->output)) return NULL;
    if (!result->output.size) return "call reverted as expected, but without data";
    text_add(text, "Error != expected error: ");
    print_reason(text, sandbox, result->output);
    text_add(text, " != ");
    print_reason(text, sandbox, pattern->reason);
    return text->data;
}

// The frame that set the expectation has ended without making the call, if only by vm.assume() or vm.skip().
static void abandon(Sandbox *sandbox, ExpectedRevert *expected, Result *result) {
    expected->depth = 0;
    if (expected->pattern.is_of_cheatcode) return;
    const char *fault = sandbox->subject->rules.cheats.expects_own_reverts || expected->has_seen_call
                            ? find_fault(sandbox, expected, result)
                            : "call didn't revert at a lower depth than cheatcode call depth";
    if (fault)
        cheat_overrule(sandbox, result, fault);
    else
        *result = (Result){STATUS_SUCCESS, result->gas_left, {ZEROS, sizeof ZEROS}, NULL};
}

bool reverts_after_call(Sandbox *sandbox, const Frame *frame, bool is_to_tooling, Result *result) {
    ExpectedRevert *expected = &sandbox->cheats.state->revert;
    bool is_inner_creation = opcode_is_create(frame->message.opcode) && frame->depth > expected->depth;
    if (cheat_is_revert(result) && !is_inner_creation && (!expected->reverted || expected->is_repeated))
        expected->reverted = frame->message.recipient;
    if (frame->depth < expected->depth) {
        abandon(sandbox, expected, result);
        return true;
    }
    if (frame->depth > expected->depth || is_to_tooling != expected->pattern.is_of_cheatcode ||
        frame->record == expected->record)
        return false;
    const char *fault = find_fault(sandbox, expected, result);
    if (fault)
        cheat_overrule(sandbox, result, fault);
    else if (opcode_is_create(frame->message.opcode))
        *result = (Result){STATUS_SUCCESS, result->gas_left, {0}, sandbox_account(sandbox, word_of(1))};
    else
        *result = (Result){STATUS_SUCCESS, result->gas_left, {ZEROS, sizeof ZEROS}, NULL};
    expected->has_seen_call = sandbox->latest->cheats.met_expected_revert = true;
    if (fault || !expected->count || !--expected->count) expected->depth = 0;
    return true;
}

// Each of a reason, a reverter and a count is optional, and has a type of its own.
static Status expect_revert(const Cheat *cheat) {
    ExpectedRevert *expected = &cheat->state->revert;
    if (expected->depth) return cheat_fail(cheat, "you must call another function prior to expecting a second revert");
    *expected = (ExpectedRevert){.depth = cheat->frame->depth, .record = cheat->frame->record, .count = 1};
    RevertPattern *pattern = &expected->pattern;
    pattern->is_partial = cheat->variant == PARTIAL;
    pattern->is_of_cheatcode = cheat->variant == OF_CHEATCODE;
    for (size_t i = 0; i < cheat_argument_count(cheat); i++) {
        AbiKind kind = cheat_type(cheat, i)->kind;
        if (kind == ABI_UINT) {
            expected->count = word_clamp(cheat_word(cheat, i));
            expected->is_repeated = expected->count > 1;
        } else if (kind == ABI_ADDRESS) {
            pattern->has_reverter = true;
            pattern->reverter = cheat_address(cheat, i);
        } else {
            pattern->has_reason = true;
            pattern->reason = cheat_keep_bytes(cheat, cheat_bytes(cheat, i));
        }
    }
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

bool assumption_after_call(Sandbox *sandbox, const Frame *frame, Result *result) {
    AssumedSuccess *assumed = &sandbox->cheats.state->assumed;
    if (cheat_is_revert(result) && !assumed->reverted) assumed->reverted = frame->message.recipient;
    if (frame->depth > assumed->depth || opcode_is_create(frame->message.opcode)) return false;
    assumed->depth = 0;
    if (!cheat_is_revert(result)) return false;
    bool discards = !assumed->count;
    FOR_EACH (pattern, assumed)
        discards |= reverter_matches(pattern, assumed->reverted) && reason_matches(sandbox, pattern, result->output);
    if (discards) result->output = bytes_of_string(CHEAT_DISCARD);
    return true;
}

// It may name one kind of revert or a list, each as its reverter, whether only the selector counts, and its data.
static Status assume_no_revert(const Cheat *cheat) {
    AssumedSuccess *assumed = &cheat->state->assumed;
    if (assumed->depth)
        return cheat_fail(cheat, "you must make another external call prior to calling assumeNoRevert again");
    AbiValue list = {.items = (AbiValue *)cheat_values(cheat), .count = cheat_argument_count(cheat)};
    if (list.count && cheat_type(cheat, 0)->kind == ABI_ARRAY) list = *list.items;
    *assumed = (AssumedSuccess){cheat->frame->depth,
                                .items = ARENA_ARRAY(&cheat->vm->record.arena, RevertPattern, list.count)};
    FOR_EACH (item, &list)
        assumed->items[assumed->count++] = (RevertPattern){.has_reason = true,
                                                           .has_reverter = !word_is_zero(item->items[0].word),
                                                           .reverter = item->items[0].word,
                                                           .is_partial = !word_is_zero(item->items[1].word),
                                                           .reason = cheat_keep_bytes(cheat, item->items[2].bytes)};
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
    {"_expectCheatcodeRevert()", expect_revert, OF_CHEATCODE},
    {"_expectCheatcodeRevert(bytes4)", expect_revert, OF_CHEATCODE},
    {"_expectCheatcodeRevert(bytes)", expect_revert, OF_CHEATCODE},
    {"assumeNoRevert()", assume_no_revert, 0},
    {"assumeNoRevert((address,bool,bytes))", assume_no_revert, 0},
    {"assumeNoRevert((address,bool,bytes)[])", assume_no_revert, 0},
    {0},
};
