// Calls that get a fixed reply instead of running.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/cheat_storage.h"

enum { REVERTS = 1, HAS_VALUE = 2 };

// In the list, each is followed by its calldata and its reply, padded to whole words. It has no padding of its own.
typedef struct Mock {
    Address callee;
    Word value;
    uint64_t flags, data_size, reply_size, size;
} Mock;

static Mock *mock_at(const Mocks *mocks, size_t offset) {
    return (Mock *)(mocks->list.items + offset);
}

static Bytes data_of(const Mock *mock) {
    return (Bytes){(const uint8_t *)(mock + 1), mock->data_size};
}

static bool matches(const Mock *mock, const Message *message) {
    Bytes start = {message->input.data, MIN(message->input.size, mock->data_size)};
    return word_equal(mock->callee, message->code_account->address) && bytes_equal(data_of(mock), start) &&
           (!(mock->flags & HAS_VALUE) || word_equal(mock->value, message->value));
}

// The longest calldata wins, and then the mock that names a value.
static uint64_t precedence(const Mock *mock) {
    return 2 * mock->data_size + !!(mock->flags & HAS_VALUE);
}

bool mocks_answer(Sandbox *sandbox, const Message *message, Result *result) {
    if (opcode_is_create(message->opcode)) return false;
    const Mocks *mocks = &sandbox->cheats.state->mocks;
    const Mock *best = NULL;
    for (size_t offset = 0; offset < mocks->list.count; offset += mock_at(mocks, offset)->size) {
        const Mock *mock = mock_at(mocks, offset);
        if (matches(mock, message) && (!best || precedence(mock) > precedence(best))) best = mock;
    }
    bool pays = message->opcode == OP_CALL && !word_is_zero(message->value);
    if (!best || (pays && word_less(message->sender->balance, message->value))) return false;
    if (pays && !(best->flags & REVERTS))
        state_transfer(&sandbox->vm->state, message->sender, message->recipient, message->value);
    // The reply is return data only until its reader's next call, and it takes a call to change the list.
    Bytes reply = {data_of(best).data + best->data_size, best->reply_size};
    *result = (Result){best->flags & REVERTS ? STATUS_REVERT : STATUS_SUCCESS, message->gas, reply, NULL};
    return true;
}

void mocks_recall(Sandbox *sandbox) {
    Mocks *mocks = &sandbox->cheats.state->mocks;
    mocks->list.count = cheat_storage_size(sandbox, STORED_MOCKS);
    vector_reserve(&mocks->list, mocks->list.count);
    cheat_storage_read(sandbox, STORED_MOCKS, 0, mocks->list.items, mocks->list.count);
    mocks->hash = sandbox->sequence_state.cheats.mocks;
}

void mocks_keep(Sandbox *sandbox) {
    Mocks *mocks = &sandbox->cheats.state->mocks;
    mocks->hash = cheat_storage_replace(sandbox, STORED_MOCKS, &sandbox->sequence_state.cheats.mocks, mocks->list.items,
                                        mocks->list.count);
    mocks->changed = false;
}

static void remove_alike(Mocks *mocks, const Mock *new, Bytes data) {
    for (size_t offset = 0; offset < mocks->list.count; offset += mock_at(mocks, offset)->size) {
        Mock *old = mock_at(mocks, offset);
        if (!word_equal(old->callee, new->callee) || (old->flags ^ new->flags) & HAS_VALUE ||
            !word_equal(old->value, new->value) || !bytes_equal(data_of(old), data))
            continue;
        mocks->list.count -= old->size;
        memmove(old, mock_at(mocks, offset + old->size), mocks->list.count - offset);
        return;
    }
}

static Status add_mock(const Cheat *cheat) {
    bool has_value = cheat->variant & HAS_VALUE;
    Account *callee = cheat_account(cheat, 0);
    Bytes data = cheat_bytes(cheat, 1 + has_value), reply = cheat_bytes(cheat, 2 + has_value);
    size_t size = sizeof(Mock) + (size_t)words_in(data.size + reply.size) * WORD_SIZE;
    Mock mock = {
        callee->address, has_value ? cheat_word(cheat, 1) : word_of(0), cheat->variant, data.size, reply.size, size};
    Mocks *mocks = &cheat->state->mocks;
    remove_alike(mocks, &mock, data);
    vector_reserve(&mocks->list, mocks->list.count + size);
    uint8_t *place = memset(mocks->list.items + mocks->list.count, 0, size);
    memcpy(mempcpy(mempcpy(place, &mock, sizeof mock), data.data, data.size), reply.data, reply.size);
    mocks->list.count += size;
    mocks->changed = true;
    // Solidity checks that a contract has code before it calls it.
    State *state = &cheat->vm->state;
    if (!callee->code->bytes.size)
        state_set_code(state, callee, state_intern_code(state, (Bytes){(const uint8_t[]){OP_STOP}, 1}));
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

static Status clear_mocks(const Cheat *cheat) {
    cheat->state->mocks.list.count = 0;
    cheat->state->mocks.changed = true;
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

const CheatRow MOCK_CHEATS[] = {
    {"mockCall(address,bytes,bytes)", add_mock, 0},
    {"mockCall(address,bytes4,bytes)", add_mock, 0},
    {"mockCall(address,uint256,bytes,bytes)", add_mock, HAS_VALUE},
    {"mockCall(address,uint256,bytes4,bytes)", add_mock, HAS_VALUE},
    {"mockCallRevert(address,bytes,bytes)", add_mock, REVERTS},
    {"mockCallRevert(address,bytes4,bytes)", add_mock, REVERTS},
    {"mockCallRevert(address,uint256,bytes,bytes)", add_mock, REVERTS | HAS_VALUE},
    {"mockCallRevert(address,uint256,bytes4,bytes)", add_mock, REVERTS | HAS_VALUE},
    {"clearMockedCalls()", clear_mocks, 0},
    {0},
};
