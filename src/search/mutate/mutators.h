// The ways to change a sequence. To add one, write a function in any file of this folder, and a row in the table below.
#pragma once

#include "search/mutate/generator.h"

// A sequence being changed. It has room to grow to the subject's depth.
typedef struct Draft {
    Call *items;
    size_t count, capacity;
    size_t focus; // the call to change, or the place for a change to the order
} Draft;

typedef enum Reach {
    REACH_NODE,       // changes any one call in the tree of the call in focus
    REACH_CALL,       // changes what only a transaction has, in the call in focus
    REACH_PARAMETERS, // may change any call, but not which are made
    REACH_SEQUENCE,
} Reach;

typedef struct Mutator {
    const char *name;
    Reach reach;
    unsigned weight;
    bool (*apply)(Generator *gen, Draft *draft); // false if it does not apply here
} Mutator;

// Applies one mutator that reaches no further than this. False if none would apply.
bool mutate(Generator *gen, Draft *draft, Reach reach);

static inline Call *draft_call(const Draft *draft) {
    return &draft->items[draft->focus];
}

static inline Sequence draft_sequence(const Draft *draft) {
    return (Sequence){draft->items, draft->count};
}

// X(name, reach, weight, function), in order of reach.
#define MUTATOR_ROWS(X)                                     \
    X("arguments", REACH_NODE, 40, mutate_arguments)        \
    X("text", REACH_NODE, 30, mutate_text)                  \
    X("payload", REACH_NODE, 12, mutate_payload)            \
    X("encoding", REACH_NODE, 1, mutate_encoding)           \
    X("amount", REACH_NODE, 10, mutate_amount)              \
    X("return-value", REACH_NODE, 7, mutate_return_value)   \
    X("return-size", REACH_NODE, 1, mutate_return_size)     \
    X("callback", REACH_NODE, 7, mutate_callback)           \
    X("share", REACH_NODE, 1, mutate_share)                 \
    X("signature", REACH_NODE, 6, mutate_signature)         \
    X("account", REACH_CALL, 8, mutate_account)             \
    X("gas-limit", REACH_CALL, 1, mutate_gas_limit)         \
    X("timestamp", REACH_CALL, 8, mutate_timestamp)         \
    X("block-number", REACH_CALL, 6, mutate_block_number)   \
    X("balance", REACH_CALL, 2, mutate_balance)             \
    X("code-size", REACH_CALL, 1, mutate_code_size)         \
    X("recast", REACH_PARAMETERS, 5, mutate_recast)         \
    X("operand", REACH_PARAMETERS, 14, mutate_copy_operand) \
    X("insert", REACH_SEQUENCE, 36, mutate_insert)          \
    X("remove", REACH_SEQUENCE, 6, mutate_remove)           \
    X("repeat", REACH_SEQUENCE, 10, mutate_repeat)          \
    X("stretch", REACH_SEQUENCE, 1, mutate_stretch)         \
    X("reorder", REACH_SEQUENCE, 4, mutate_reorder)         \
    X("nest", REACH_SEQUENCE, 6, mutate_nest)               \
    X("crossover", REACH_SEQUENCE, 40, mutate_crossover)

#define X(name, reach, weight, function) bool function(Generator *gen, Draft *draft);
MUTATOR_ROWS(X)
#undef X
