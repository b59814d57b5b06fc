// The ways to change a sequence. To add one, write a function and a row in mutators.c.
#pragma once

#include "search/searcher.h"

// A sequence being changed. It has room to grow to the subject's depth.
typedef struct Draft {
    Call *items;
    size_t count, capacity;
    size_t focus; // the call to change, or the place for a change to the order
} Draft;

typedef enum Reach {
    REACH_CALL,       // changes the call in focus
    REACH_PARAMETERS, // may change any call, but not which are made
    REACH_SEQUENCE,
} Reach;

typedef struct Mutator {
    const char *name;
    Reach reach;
    unsigned weight;
    bool (*apply)(Search *search, Draft *draft); // false if it does not apply here
} Mutator;

// Applies one mutator that reaches no further than this. False if none would apply.
bool mutate(Search *search, Draft *draft, Reach reach);

static inline Call *draft_call(const Draft *draft) {
    return &draft->items[draft->focus];
}

static inline Sequence draft_sequence(const Draft *draft) {
    return (Sequence){draft->items, draft->count};
}

// mutate_arguments.c
bool mutate_arguments(Search *search, Draft *draft);
bool mutate_encoding(Search *search, Draft *draft);

// mutate_environment.c
bool mutate_account(Search *search, Draft *draft);
bool mutate_amount(Search *search, Draft *draft);
bool mutate_gas_limit(Search *search, Draft *draft);
bool mutate_timestamp(Search *search, Draft *draft);
bool mutate_block_number(Search *search, Draft *draft);
bool mutate_balance(Search *search, Draft *draft);
bool mutate_return_value(Search *search, Draft *draft);
bool mutate_return_size(Search *search, Draft *draft);
bool mutate_code_size(Search *search, Draft *draft);

// mutate_order.c
bool mutate_insert(Search *search, Draft *draft);
bool mutate_remove(Search *search, Draft *draft);
bool mutate_repeat(Search *search, Draft *draft);
bool mutate_reorder(Search *search, Draft *draft);
bool mutate_crossover(Search *search, Draft *draft);
bool mutate_recast(Search *search, Draft *draft);

// operands.c
bool mutate_copy_operand(Search *search, Draft *draft);
