// One test in the state-test format of ethereum/tests: a state, a block, and a transaction with several variants.
#pragma once

#include "base/json.h"
#include "evm/transaction.h"

// Sets the block, and makes the test's accounts the base of an empty state.
void state_case_load(Arena *arena, Vm *vm, const json_t *test);

// Runs the variant that `indexes` picks as a chain would, fees included. Its writes stay in the journal.
Result state_case_run(Arena *arena, Vm *vm, const json_t *test, const json_t *indexes);

// The number in a JSON string. Fails the test if there is none.
Word state_case_number(const json_t *string);
