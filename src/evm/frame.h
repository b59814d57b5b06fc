// One running call: its message, gas and memory.
#pragma once

#include "evm/state.h"

typedef enum Status {
    STATUS_RUNNING, // not a result: the instruction completed and the frame goes on
    STATUS_SUCCESS,
    STATUS_REVERT,
    // The call never started, and costs no gas.
    STATUS_TOO_DEEP,
    STATUS_NO_FUNDS,
    STATUS_NONCE_LIMIT,
    // The rest cost the call all its gas.
    STATUS_OUT_OF_GAS,
    STATUS_INVALID, // the INVALID opcode
    STATUS_UNDEFINED,
    STATUS_BAD_JUMP,
    STATUS_BAD_STACK,
    STATUS_STATIC_WRITE,
    STATUS_BAD_RETURN_DATA,
    STATUS_BAD_PRECOMPILE_INPUT,
    STATUS_COLLISION,
    STATUS_BAD_CODE, // a creation returned code that the rules refuse
    STATUS_NO_STATE, // the state is lacking, which ends the whole transaction
    // So do these, which say nothing of how it would have ended.
    STATUS_TOO_COSTLY,
    STATUS_INTERRUPTED,
    STATUS_NEEDS_STEPPER, // the EVM's user will run it again there
} Status;

static inline bool status_is_abandoned(Status status) {
    return status >= STATUS_TOO_COSTLY;
}

// In a few words: "out of gas".
const char *status_text(Status status);

typedef struct Message {
    uint8_t opcode; // one of the calls or creations
    bool is_static;
    Account *sender;
    Account *recipient;    // whose storage and balance are used; for a creation, null to derive it as the EVM does
    Account *code_account; // whose code runs; unused for a creation
    Word value;
    Bytes input; // for a creation, the creation code
    int64_t gas;
    const Word *salt; // for CREATE2
} Message;

typedef struct Result {
    Status status;
    int64_t gas_left;
    Bytes output;     // lasts until the next call at the same depth
    Account *created; // by a creation that succeeded
} Result;

// One instruction, as the stepper shows it.
typedef struct Step {
    uint32_t pc;
    uint8_t opcode;
    Status status;
    uint32_t height;        // of the stack before it
    Word in[OPERAND_LIMIT]; // its operands, the top of the stack first; not filled for DUP and SWAP
    Word out;               // what it pushed; not filled for DUP and SWAP
} Step;

enum { NEAR_MEMORY = 120 << 10 };

typedef struct Frame {
    int64_t gas;
    uint8_t *memory;      // has room for NEAR_MEMORY bytes at least
    uint64_t memory_size; // whole words, but on the fast tier only once it is paid for
    int64_t memory_cost;  // the gas paid so far
    struct Vm *vm;
    uint32_t pc;          // of the latest instruction that the record may note, such as a call, or of one that halts
    uint32_t last_branch; // tells apart the ways into shared failure code; only the fast tier sets it
    int32_t is_logged;    // the feedback's `logging`, where native code has it at hand
    Message message;      // a creation's has no input
    Code *code;
    Bytes returned; // by its latest call
    Bytes output;
    const Step *step; // the instruction under way, on the stepper
    uint32_t depth;   // 0 for the transaction's own call
    uint32_t record;  // its place in the transaction's list of calls
    size_t journal;   // the state's snapshot when it began; a hook may move it on, to keep writes though it fails
    int64_t refund;   // the transaction's, likewise

    // Buffers, kept for the next call at this depth.
    size_t memory_capacity; // all past `memory_size` is zero
    Word *stack;
    Arena arena; // reset when the call starts
} Frame;

ALWAYS_INLINE bool frame_charge(Frame *frame, int64_t gas) {
    return LIKELY((frame->gas -= gas) >= 0);
}

ALWAYS_INLINE int64_t words_in(uint64_t bytes) {
    return (int64_t)((bytes + WORD_SIZE - 1) / WORD_SIZE);
}
