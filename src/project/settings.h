// What a project's own configuration asks of a fuzzer.
#pragma once

#include "evm/fork.h"
#include "evm/word.h"

// Whose conventions a suite follows.
typedef enum Dialect { DIALECT_NONE, DIALECT_FOUNDRY } Dialect;

typedef struct Settings {
    Dialect dialect;
    Fork fork;
    uint64_t chain_id, block_number, timestamp;
    uint64_t gas_limit; // of one call

    Address deployer;
    Word suite_balance; // what the suite's contract starts with

    uint32_t depth;      // calls in one sequence
    uint64_t runs;       // sequences that the suite's own tool would try
    uint32_t timeout;    // seconds, in place of `runs`; 0 if not set
    bool sends_value;    // to payable functions
    bool fail_on_revert; // a target that reverts fails the suite
    uint32_t max_time_delay, max_block_delay;
} Settings;

// A dialect's defaults, before any configuration is read.
Settings settings_default(Dialect dialect);
