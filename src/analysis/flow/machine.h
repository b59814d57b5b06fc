// Runs one basic block on facts in place of words.
#pragma once

#include "analysis/flow/value.h"

// The little that is followed in memory.
typedef enum Cell {
    CELL_LOW,      // the word at 0
    CELL_HIGH,     // the word at 32
    CELL_LATEST,   // the last word stored anywhere else
    CELL_SELECTOR, // of the call that is being prepared
    CELL_COUNT,
} Cell;

typedef enum BlockExit {
    EXIT_HALT,
    EXIT_NEXT,
    EXIT_JUMP,      // to `target`
    EXIT_BRANCH,    // to `target`, on `condition`
    EXIT_RECURSION, // it would nest a call in itself once too often
} BlockExit;

typedef VECTOR(FlowAction) FlowActions;

typedef struct Machine {
    FactTable facts;
    uint8_t label_push;   // the narrowest PUSH that can be of a label
    FlowActions *actions; // where to add them, or null
    size_t work;          // counts up

    Fact cells[CELL_COUNT];
    Fact stack[STACK_LIMIT];
    uint32_t height;
    Fact target, condition;
} Machine;

Machine *machine_new(const Code *code);
void machine_free(Machine *machine);

BlockExit machine_run(Machine *machine, const FlowBlock *block);
