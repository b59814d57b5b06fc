// Calls that get a fixed reply instead of running, or that run another contract's code.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/cheat_storage.h"
#include "sandbox/cheats/maps.h"

enum { REVERTS = 1, HAS_VALUE = 2 };

// By the callee and the calldata: the contract whose code runs.
#define FUNCTIONS "mocked functions"

// In the list, each is followed by its calldata and its reply, padded to whole words. It has no padding of its own.
// Several that are alike answer one call each, and the last of them all that follow.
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

static bool are_alike(const Mock *mock, const Mock *other, Bytes others_data) {
    return word_equal(mock->callee, other->callee) && !((mock->flags ^ other->flags) & HAS_VALUE) &&
           word_equal(mock->value, other->value) && bytes_equal(data_of(mock), others_data);
}

static void remove_mock(Mocks *mocks, Mock *mock) {
    mocks->list.count -= mock->size;
    memmove(mock, (uint8_t *)mock + mock->size, (size_t)(mocks->list.items + mocks->list.count - (uint8_t *)mock));
    mocks->changed = true;
}

static bool matches(const Mock *mock, const Message *message) {
    Bytes start = {message->input.data, MIN(message->input.size, mock->data_size)};
    return word_equal(mock->callee, message->code_account->address) && bytes_equal(data_of(mock), start) &&
           (!(mock->flags & HAS_VALUE) || cheat_sends(message, mock->value));
}

// The longest calldata wins, and then the mock that names a value.
static uint64_t precedence(const Mock *mock) {
    return 2 * mock->data_size + !!(mock->flags & HAS_VALUE);
}

bool mocks_answer(Sandbox *sandbox, const Message *message, Result *result) {
    if (opcode_is_create(message->opcode)) return false;
    Mocks *mocks = &sandbox->cheats.state->mocks;
    Mock *best = NULL;
    for (size_t offset = 0; offset < mocks->list.count; offset += mock_at(mocks, offset)->size) {
        Mock *mock = mock_at(mocks, offset);
        if (matches(mock, message) && (!best || precedence(mock) > precedence(best))) best = mock;
    }
    bool pays = message->opcode == OP_CALL && !word_is_zero(message->value);
    if (!best || (pays && word_less(message->sender->balance, message->value))) return false;
    if (pays && !(best->flags & REVERTS))
        state_transfer(&sandbox->vm->state, message->sender, message->recipient, message->value);
    // The reply is return data only until its reader's next call, and it takes a call to change the list.
    Bytes reply = {data_of(best).data + best->data_size, best->reply_size};
    *result = (Result){best->flags & REVERTS ? STATUS_REVERT : STATUS_SUCCESS, message->gas, reply, NULL};
    const Mock *next = (const Mock *)((uint8_t *)best + best->size);
    if (next == mock_at(mocks, mocks->list.count) || !are_alike(next, best, data_of(best))) return true;
    result->output = bytes_copy(&sandbox->vm->record.arena, reply);
    remove_mock(mocks, best);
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

static void append(Mocks *mocks, Mock mock, Bytes data, Bytes reply) {
    mock.reply_size = reply.size;
    mock.size = sizeof mock + (size_t)words_in(data.size + reply.size) * WORD_SIZE;
    vector_reserve(&mocks->list, mocks->list.count + mock.size);
    uint8_t *place = memset(mocks->list.items + mocks->list.count, 0, mock.size);
    memcpy(bytes_put(bytes_put(place, &mock, sizeof mock), data.data, data.size), reply.data, reply.size);
    mocks->list.count += mock.size;
    mocks->changed = true;
}

// It gives one reply or a list, and may then say whether the callee is to have code.
static Status add_mock(const Cheat *cheat) {
    bool has_value = cheat->variant & HAS_VALUE;
    Account *callee = cheat_account(cheat, 0);
    Bytes data = cheat_bytes(cheat, 1 + has_value);
    Mock mock = {callee->address, has_value ? cheat_word(cheat, 1) : word_of(0), cheat->variant,
                 .data_size = data.size};
    Mocks *mocks = &cheat->state->mocks;
    for (size_t offset = 0; offset < mocks->list.count;) {
        if (are_alike(mock_at(mocks, offset), &mock, data))
            remove_mock(mocks, mock_at(mocks, offset));
        else
            offset += mock_at(mocks, offset)->size;
    }
    size_t last = 2 + has_value;
    if (cheat_type(cheat, last)->kind == ABI_ARRAY) {
        const AbiValue *replies = &cheat_values(cheat)[last];
        FOR_EACH (reply, replies) append(mocks, mock, data, reply->bytes);
    } else {
        append(mocks, mock, data, cheat_bytes(cheat, last));
    }

    // Solidity checks that a contract has code before it calls it.
    State *state = &cheat->vm->state;
    if (!callee->code->bytes.size && (cheat_argument_count(cheat) == last + 1 || cheat_bool(cheat, last + 1)))
        state_set_code(state, callee, state_intern_code(state, (Bytes){(const uint8_t[]){OP_STOP}, 1}));
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

static Bytes function_key(Arena *arena, Address callee, Bytes data) {
    return bytes_join(arena, BYTES_OF(callee), data);
}

void mocks_redirect(Sandbox *sandbox, Message *message) {
    Arena arena = {0};
    Bytes key = function_key(&arena, message->code_account->address, message->input), target;
    Bytes by_selector = {key.data, MIN(key.size, sizeof(Address) + SELECTOR_SIZE)};
    if (cheat_map_get(sandbox, FUNCTIONS, key, &target) || cheat_map_get(sandbox, FUNCTIONS, by_selector, &target))
        message->code_account = sandbox_account(sandbox, *(const Address *)target.data);
    arena_free(&arena);
}

static Status mock_function(const Cheat *cheat) {
    Address target = cheat_address(cheat, 1);
    cheat_map_set(cheat->sandbox, FUNCTIONS,
                  function_key(&cheat->frame->arena, cheat_address(cheat, 0), cheat_bytes(cheat, 2)), BYTES_OF(target));
    cheat_watch(cheat->sandbox, WATCH_FUNCTIONS, true);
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
    {"mockCall(address,bytes,bytes,bool)", add_mock, 0},
    {"mockCalls(address,bytes,bytes[])", add_mock, 0},
    {"mockCalls(address,uint256,bytes,bytes[])", add_mock, HAS_VALUE},
    {"mockFunction(address,address,bytes)", mock_function, 0},
    {"clearMockedCalls()", clear_mocks, 0},
    {0},
};
