// Writing a cheatcode: one function, and one row in the table of its file.
#pragma once

#include "abi/print.h"
#include "sandbox/cheats/state.h"
#include "sandbox/sandbox.h"

// One call of a cheatcode. Its arguments are known to decode.
typedef struct Cheat {
    Sandbox *sandbox;
    Vm *vm;
    CheatState *state;
    Frame *frame;
    const AbiFunction *abi;
    Bytes arguments;
    unsigned variant; // the row's
} Cheat;

typedef struct CheatRow {
    const char *signature; // with any outputs after it: "addr(uint256)(address)"
    Status (*run)(const Cheat *cheat);
    unsigned variant; // tells apart the rows that share a function
} CheatRow;

// X(NAME) for each file's table, NAME_CHEATS, which ends with an empty row.
#define CHEAT_TABLES(X) \
    X(ACCESS)           \
    X(ACCOUNT)          \
    X(ALLOC)            \
    X(ARTIFACT)         \
    X(ASSERT)           \
    X(BLOCK)            \
    X(BROADCAST_LOG)    \
    X(CALLBACK)         \
    X(CLOCK)            \
    X(CONTROL)          \
    X(CURVE)            \
    X(DELEGATION)       \
    X(EIP712)           \
    X(EMIT)             \
    X(EXPECTED_CALL)    \
    X(FILE)             \
    X(FORGE_FACT)       \
    X(FORK)             \
    X(GAS_REPORT)       \
    X(ISOLATION)        \
    X(JSON_READ)        \
    X(JSON_WRITE)       \
    X(KEY)              \
    X(LABEL)            \
    X(LIST)             \
    X(MAPPING)          \
    X(METERING)         \
    X(MNEMONIC)         \
    X(MOCK)             \
    X(NODE)             \
    X(PERSISTENCE)      \
    X(PRANK)            \
    X(PROGRAM)          \
    X(RANDOM)           \
    X(RECORDING)        \
    X(REVERT)           \
    X(SAFE_MEMORY)      \
    X(SNAPSHOT)         \
    X(STATE_DIFF)       \
    X(STEP)             \
    X(STORAGE)          \
    X(STRING)           \
    X(TEXT)             \
    X(TRANSACTION)      \
    X(TYPED_DATA)       \
    X(VARIABLE)

#define X(name) extern const CheatRow name##_CHEATS[];
CHEAT_TABLES(X)
#undef X

static inline size_t cheat_argument_count(const Cheat *cheat) {
    return cheat->abi->inputs->count;
}

static inline const AbiType *cheat_type(const Cheat *cheat, size_t index) {
    return &cheat->abi->inputs->items[index];
}

static inline Word cheat_word(const Cheat *cheat, size_t index) {
    return word_load(cheat->arguments.data + index * WORD_SIZE);
}

static inline bool cheat_bool(const Cheat *cheat, size_t index) {
    return !word_is_zero(cheat_word(cheat, index));
}

static inline Address cheat_address(const Cheat *cheat, size_t index) {
    return word_to_address(cheat_word(cheat, index));
}

// As in forge, that warms it.
static inline Account *cheat_account(const Cheat *cheat, size_t index) {
    Account *account = state_account(&cheat->vm->state, cheat_address(cheat, index));
    vm_warm_account(cheat->vm, account);
    return account;
}

// An argument that is bytes, a string or a bytesN.
Bytes cheat_bytes(const Cheat *cheat, size_t index);

// The same with a NUL after it, and all the arguments as trees. Both last for the call.
char *cheat_string(const Cheat *cheat, size_t index);
const AbiValue *cheat_values(const Cheat *cheat);

// A copy that lasts for the transaction.
Bytes cheat_keep_bytes(const Cheat *cheat, Bytes bytes);

// Values to return, which last for the call: an empty list with room for so many items, and a tuple of these.
static inline AbiValue cheat_list(const Cheat *cheat, size_t room) {
    return (AbiValue){.items = ARENA_ARRAY(&cheat->frame->arena, AbiValue, room)};
}

#define CHEAT_TUPLE(cheat, ...)                                                                                       \
    ((AbiValue){.items =                                                                                              \
                    arena_copy(&(cheat)->frame->arena, (AbiValue[]){__VA_ARGS__}, sizeof((AbiValue[]){__VA_ARGS__})), \
                .count = sizeof((AbiValue[]){__VA_ARGS__}) / sizeof(AbiValue)})

// For a row that has nothing to do here.
Status cheat_do_nothing(const Cheat *cheat);

// Ways to end, each giving the status to return. The first takes a value for each of the row's outputs.
Status cheat_return(const Cheat *cheat, AbiValue *outputs);
Status cheat_return_word(const Cheat *cheat, Word word);
Status cheat_return_bytes(const Cheat *cheat, Bytes bytes);
Status cheat_revert(const Cheat *cheat, Bytes data);
Status cheat_fail(const Cheat *cheat, const char *format, ...) PRINTF_LIKE(2); // after "vm.name: "

// Fails where forge might not, because assay cannot or may not do what is asked. No verdict rests on a transaction in
// which that happened, even if the failure is caught: the run ends by giving the message.
Status cheat_refuse(const Cheat *cheat, const char *format, ...) PRINTF_LIKE(2);
void cheat_note_refusal(Sandbox *sandbox, Bytes sentence);

// An empty text to build a message in, which nobody frees.
Text *cheat_scratch(CheatState *state);

// Revert data that lasts for the transaction: an error with this selector and one string.
Bytes cheat_encode_error(Vm *vm, uint32_t selector, Bytes message);

// The same, with the error that cheatcodes fail with under the rules.
Bytes cheat_error(Sandbox *sandbox, Bytes message);

// Makes a call that has ended fail with that error.
void cheat_overrule(Sandbox *sandbox, Result *result, const char *message);

// True if what lasts and what is undone is as under forge, not simply as the state goes.
static inline bool cheats_outlast_reverts(const Sandbox *sandbox) {
    return sandbox->subject->rules.cheats.outlast_reverts;
}

// Has `redo` run whenever a call around this cheatcode fails, except the top-level one. The caller fills in what that
// needs. Null if it will never run.
Survival *cheat_survive(const Cheat *cheat, Redo *redo);

// The block, for a cheatcode to change.
Block *cheat_change_block(const Cheat *cheat);

// Sets the Vm's hooks if anything needs them now, and clears them otherwise.
void cheat_update_hooks(Sandbox *sandbox);
void cheat_clear_hooks(Hooks *hooks);

void cheat_watch(Sandbox *sandbox, Watched watched, bool is_on);

// True if it is watching any of them.
static inline bool cheat_is_watching(const Sandbox *sandbox, unsigned watched) {
    return sandbox->sequence_state.cheats.watched & watched;
}

// Ends a cheatcode that must see each instruction from now on. On the fast tier, the transaction starts again.
Status cheat_see_steps(const Cheat *cheat);

static inline bool cheat_is_tooling(const Account *account) {
    return account->native == NATIVE_CHEATS || account->native == NATIVE_CONSOLE;
}

// A delegate call sends nothing, not even zero.
static inline bool cheat_sends(const Message *message, Word value) {
    return message->opcode != OP_DELEGATECALL && word_equal(message->value, value);
}

// As forge has it: a failure that does not use up the call's gas.
static inline bool cheat_is_revert(const Result *result) {
    return result->status >= STATUS_REVERT && result->status <= STATUS_NO_FUNDS;
}

// A value as vm.toString() gives it; an array as "[a, b]".
void cheat_print_value(Text *text, const AbiValue *value);

// Who emitted a log of the transaction under way.
Address cheat_emitter(const Vm *vm, const Log *log);
