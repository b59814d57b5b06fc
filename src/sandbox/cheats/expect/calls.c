// Calls and creations that must have happened by the end of the transaction.
#include <inttypes.h>

#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/maps.h"

enum { HAS_VALUE = 1, HAS_GAS = 2, HAS_LEAST_GAS = 4, HAS_COUNT = 8, DELEGATES = 16 };

// Its key is the callee, whether it must be a delegate call, and then the start of the calldata.
#define EXPECTED "expected calls"

typedef struct CallKey {
    Address callee;
    uint64_t delegates;
} CallKey;

typedef struct ExpectedCall {
    Word value;
    uint64_t parts, gas, count, seen;
} ExpectedCall;

static bool matches(CheatEntry entry, const Message *message) {
    const CallKey *key = (const CallKey *)entry.key.data;
    const ExpectedCall *expected = (const ExpectedCall *)entry.value.data;
    Bytes data = bytes_after(entry.key, sizeof *key);
    if (!word_equal(key->callee, message->code_account->address) ||
        (key->delegates && message->opcode != OP_DELEGATECALL) ||
        !bytes_equal(data, (Bytes){message->input.data, MIN(message->input.size, data.size)}))
        return false;
    if (expected->parts & HAS_VALUE && !cheat_sends(message, expected->value)) return false;
    uint64_t gas = (uint64_t)message->gas;
    return expected->parts & HAS_GAS ? gas == expected->gas : gas >= expected->gas;
}

void expected_calls_count(Sandbox *sandbox, const Message *message) {
    size_t end = sandbox->cheats.state->maps.writes.count; // an entry that is written comes round again
    FOR_EACH_ENTRY (entry, sandbox, EXPECTED) {
        if (entry.cursor > end || !matches(entry, message)) continue;
        ExpectedCall expected = *(const ExpectedCall *)entry.value.data;
        expected.seen++;
        cheat_map_set(sandbox, EXPECTED, entry.key, BYTES_OF(expected));
    }
}

static const char *describe_unmet(Sandbox *sandbox, CheatEntry entry) {
    const ExpectedCall *expected = (const ExpectedCall *)entry.value.data;
    Text *text = cheat_scratch(sandbox->cheats.state);
    text_printf(text, "expected call to %s with data %s", abi_checksummed(*(const Address *)entry.key.data).text,
                bytes_to_hex(&sandbox->vm->record.arena, bytes_after(entry.key, sizeof(CallKey))));
    if (expected->parts & HAS_VALUE) text_printf(text, ", value %s", word_decimal(expected->value).text);
    if (expected->parts & (HAS_GAS | HAS_LEAST_GAS))
        text_printf(text, ", %sgas %" PRIu64, expected->parts & HAS_GAS ? "" : "minimum ", expected->gas);
    text_printf(text, " to be called %" PRIu64 " time%s, but was called %" PRIu64 " time%s", expected->count,
                plural(expected->count), expected->seen, plural(expected->seen));
    return text->data;
}

const char *expected_calls_fault(Sandbox *sandbox) {
    FOR_EACH_ENTRY (entry, sandbox, EXPECTED) {
        const ExpectedCall *expected = (const ExpectedCall *)entry.value.data;
        if (expected->parts & HAS_COUNT ? expected->seen != expected->count : expected->seen < expected->count)
            return describe_unmet(sandbox, entry);
    }
    Arena *arena = &sandbox->vm->record.arena;
    FOR_EACH (creation, &sandbox->cheats.state->creations)
        return arena_printf(arena, "expected %s call by address %s for bytecode %s but not found",
                            creation->opcode == OP_CREATE ? "CREATE" : "CREATE2",
                            word_hex(creation->creator, 2 * ADDRESS_SIZE).text, bytes_to_hex(arena, creation->code));
    return NULL;
}

static Status expect_call(const Cheat *cheat) {
    size_t next = 1;
    ExpectedCall expected = {.parts = cheat->variant, .count = 1};
    if (cheat->variant & HAS_VALUE) expected.value = cheat_word(cheat, next++);
    if (cheat->variant & (HAS_GAS | HAS_LEAST_GAS))
        expected.gas = cheat_word(cheat, next++).limb[0] + (word_is_zero(expected.value) ? 0 : GAS_STIPEND);
    CallKey start = {cheat_address(cheat, 0), cheat->variant & DELEGATES};
    Bytes key = bytes_join(&cheat->frame->arena, BYTES_OF(start), cheat_bytes(cheat, next++)), known;
    if (cheat->variant & HAS_COUNT) expected.count = cheat_word(cheat, next).limb[0];
    if (cheat_map_get(cheat->sandbox, EXPECTED, key, &known)) {
        if (cheat->variant & HAS_COUNT) return cheat_fail(cheat, "counted expected calls can only bet set once");
        expected = *(const ExpectedCall *)known.data;
        if (expected.parts & HAS_COUNT)
            return cheat_fail(cheat, "cannot overwrite a counted expectCall with a non-counted expectCall");
        expected.count++;
    }
    cheat_map_set(cheat->sandbox, EXPECTED, key, BYTES_OF(expected));
    cheat_watch(cheat->sandbox, WATCH_CALLS, true);
    return STATUS_SUCCESS;
}

void expected_creations_note(CheatState *state, const Message *message, const Account *created) {
    FOR_EACH (creation, &state->creations) {
        if (creation->opcode != message->opcode || !word_equal(creation->creator, message->sender->address) ||
            !bytes_equal(creation->code, created->code->bytes))
            continue;
        *creation = state->creations.items[--state->creations.count];
        return;
    }
}

// The variant is the opcode.
static Status expect_creation(const Cheat *cheat) {
    vector_push(&cheat->state->creations, (ExpectedCreation){(uint8_t)cheat->variant, cheat_address(cheat, 1),
                                                             cheat_keep_bytes(cheat, cheat_bytes(cheat, 0))});
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

const CheatRow EXPECTED_CALL_CHEATS[] = {
    {"expectCall(address,bytes)", expect_call, 0},
    {"expectCall(address,bytes,uint64)", expect_call, HAS_COUNT},
    {"expectCall(address,uint256,bytes)", expect_call, HAS_VALUE},
    {"expectCall(address,uint256,bytes,uint64)", expect_call, HAS_VALUE | HAS_COUNT},
    {"expectCall(address,uint256,uint64,bytes)", expect_call, HAS_VALUE | HAS_GAS},
    {"expectCall(address,uint256,uint64,bytes,uint64)", expect_call, HAS_VALUE | HAS_GAS | HAS_COUNT},
    {"expectCallMinGas(address,uint256,uint64,bytes)", expect_call, HAS_VALUE | HAS_LEAST_GAS},
    {"expectCallMinGas(address,uint256,uint64,bytes,uint64)", expect_call, HAS_VALUE | HAS_LEAST_GAS | HAS_COUNT},
    {"expectDelegateCall(address,bytes)", expect_call, DELEGATES},
    {"expectCreate(bytes,address)", expect_creation, OP_CREATE},
    {"expectCreate2(bytes,address)", expect_creation, OP_CREATE2},
    {0},
};
