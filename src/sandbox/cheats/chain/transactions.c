// Signed transactions, which run in the sandbox and nowhere else, and access lists.
#include "evm/inclusion.h"
#include "sandbox/cheats/chain/chain.h"

static const char ACCESS_LIST[] = "access list"; // as words: each address, the number of its keys, and those

static Status broadcast_raw(const Cheat *cheat) {
    Error *error = cheat_fault(cheat);
    Envelope envelope;
    if (!envelope_decode(cheat_arena(cheat), &envelope, cheat_bytes(cheat, 0), error))
        return cheat_fail_with_fault(cheat);
    if (!inclusion_check(cheat->vm, &envelope, WAIVE_ALL, error)) {
        error_prefix(error, "transaction validation error");
        return cheat_fail_with_fault(cheat);
    }
    inclusion_run(cheat->vm, &envelope);
    return STATUS_SUCCESS;
}

// forge's name for it.
static const char *halt_name(Status status) {
    switch (status) {
    case STATUS_OUT_OF_GAS: return "OutOfGas(Basic)";
    case STATUS_INVALID: return "InvalidFEOpcode";
    case STATUS_UNDEFINED: return "OpcodeNotFound";
    case STATUS_BAD_JUMP: return "InvalidJump";
    case STATUS_BAD_STACK: return "StackUnderflow";
    case STATUS_BAD_RETURN_DATA: return "OutOfOffset";
    case STATUS_COLLISION: return "CreateCollision";
    default: return status_text(status);
    }
}

// It pays nothing for gas, but its nonce and its sizes are checked.
static Status execute(const Cheat *cheat) {
    Vm *vm = cheat->vm;
    Error *error = cheat_fault(cheat);
    Envelope envelope;
    if (!envelope_decode(cheat_arena(cheat), &envelope, cheat_bytes(cheat, 0), error))
        return cheat_fail_with_fault(cheat);
    Word base_fee = vm->block.base_fee;
    vm->block.base_fee = envelope.max_fee = envelope.max_priority_fee = word_of(0);
    bool is_valid = inclusion_check(vm, &envelope, WAIVE_SENDER_CODE, error);
    Result result = is_valid ? inclusion_run(vm, &envelope) : (Result){0};
    vm->block.base_fee = base_fee;
    if (!is_valid) {
        error_prefix(error, "transaction execution failed: transaction validation error");
        return cheat_fail_with_fault(cheat);
    }
    cheat->frame->journal = state_snapshot(&vm->state); // one that fails has still used its nonce
    if (result.status == STATUS_REVERT)
        return cheat_fail(cheat, "transaction reverted: %s", bytes_to_hex(cheat_arena(cheat), result.output));
    if (result.status != STATUS_SUCCESS) return cheat_fail(cheat, "transaction halted: %s", halt_name(result.status));
    return cheat_return_bytes(cheat, result.created ? result.created->code->bytes : result.output);
}

static Status set_access_list(const Cheat *cheat) {
    VECTOR(Word) words = {0};
    const AbiValue *list = cheat_values(cheat);
    FOR_EACH (item, list) {
        vector_push(&words, word_to_address(item->items[0].word));
        vector_push(&words, word_of(item->items[1].count));
        FOR_EACH (key, &item->items[1]) vector_push(&words, key->word);
    }
    cheat_map_set(cheat->sandbox, ACCESS_LIST, (Bytes){0},
                  (Bytes){(const uint8_t *)words.items, words.count * sizeof(Word)});
    vector_free(&words);
    return STATUS_SUCCESS;
}

static Status clear_access_list(const Cheat *cheat) {
    cheat_map_clear(cheat->sandbox, ACCESS_LIST);
    return STATUS_SUCCESS;
}

void transactions_add_access_list(Sandbox *sandbox, Transaction *transaction) {
    Bytes list;
    if (!cheat_map_get(sandbox, ACCESS_LIST, (Bytes){0}, &list)) return;
    const Word *next = (const Word *)list.data, *end = next + list.size / sizeof(Word);
    Access *items = ARENA_ARRAY(&sandbox->vm->record.arena, Access, (size_t)(end - next) / 2);
    for (transaction->access_list.items = items; next < end; next += 2 + next[1].limb[0])
        items[transaction->access_list.count++] = (Access){next[0], next + 2, next[1].limb[0]};
}

const CheatRow TRANSACTION_CHEATS[] = {
    {"broadcastRawTransaction(bytes)", broadcast_raw, 0},
    {"executeTransaction(bytes)(bytes)", execute, 0},
    {"accessList((address,bytes32[])[])", set_access_list, 0},
    {"noAccessList()", clear_access_list, 0},
    {0},
};
