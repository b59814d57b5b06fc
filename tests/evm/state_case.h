// One test in the state-test format of ethereum/tests: a state, a block, and a transaction with several variants.
#pragma once

#include "base/json.h"
#include "evm/vm.h"

// Sets the block, and makes the test's accounts the base of an empty state.
void state_case_load(Arena *arena, Vm *vm, const json_t *test);

// Runs one of the test's cases as a chain would, fees included. Its writes stay in the journal. False if its
// transaction is not valid.
bool state_case_run(Arena *arena, Vm *vm, const json_t *test, const json_t *expected, Error *error);

// The number in a JSON string. Fails the test if there is none.
Word state_case_number(const json_t *string);
