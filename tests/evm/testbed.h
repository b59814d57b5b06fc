// A Vm on a chosen tier, with a user who has ether and a short way to run code. Addresses are small numbers.
#pragma once

#include "evm/transaction.h"

// The first only interprets. The second compiles each op as soon as it is reached.
typedef enum Tier { TIER_FAST, TIER_NATIVE, TIER_STEPPER, TIER_COUNT } Tier;

enum { TESTBED_USER = 0xaaaaa, TESTBED_CONTRACT = 0xccccc, TESTBED_COINBASE = 0xfeeee, TESTBED_GAS = 10000000 };

typedef struct Testbed {
    Vm *vm;
    Arena arena; // for the test's own use
} Testbed;

const char *tier_name(Tier tier);

void tier_choose(Vm *vm, Tier tier);

Testbed testbed_new(Fork fork, Tier tier);
void testbed_free(Testbed *testbed);

Account *testbed_account(Testbed *testbed, uint64_t address);

// Each replaces an account's code, through the journal. A source is text for assemble().
void testbed_set_code(Testbed *testbed, uint64_t address, Bytes code);
void testbed_set_source(Testbed *testbed, uint64_t address, const char *source);
void testbed_set_delegation(Testbed *testbed, uint64_t address, uint64_t delegate);

// A transaction from the user with TESTBED_GAS, to change or run.
Transaction testbed_transaction(Testbed *testbed, uint64_t recipient, Bytes data);

// Runs the source as TESTBED_CONTRACT.
Result testbed_run(Testbed *testbed, const char *source);

// The word that the source leaves on top of the stack. Fails the test if it does not get that far.
Word testbed_evaluate(Testbed *testbed, const char *format, ...) PRINTF_LIKE(2);

// The gas that the source uses after a prelude. It must leave the stack as it found it.
uint64_t testbed_measure(Testbed *testbed, const char *prelude, const char *source);
