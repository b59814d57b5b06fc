// Holds the fast tier to the stepper on random programs.
//
//     evm_tiers_test [BATCHES [FIRST_SEED]]
//
// A batch is 100 rounds on one pair of Vms, and follows from its seed alone. A round is three programs that call one
// another, and several transactions to each, so that translation goes on where earlier ones left it.
#include <stdio.h>

#include "base/text.h"
#include "check.h"
#include "evm/fast/cache.h"
#include "facts.h"
#include "generator.h"
#include "testbed.h"

enum { DEFAULT_BATCHES = 20, ROUNDS = 100, TRANSACTIONS = 12, AMPLE_GAS = 150000 };

typedef struct Run {
    uint64_t first_seed, batches, seed;
    Random random;
    Testbed testbeds[TIER_COUNT];
    Facts facts[TIER_COUNT];
    uint64_t endings[ENDING_COUNT], inner_calls;
} Run;

static void compare(Run *run, const Transaction *transaction) {
    size_t shared = facts_shared(&run->facts[TIER_FAST], &run->facts[TIER_STEPPER]);
    if (shared == run->facts[TIER_FAST].count) return;
    const Fact *fast = &run->facts[TIER_FAST].items[shared], *plain = &run->facts[TIER_STEPPER].items[shared];
    Testbed *testbed = &run->testbeds[TIER_STEPPER];
    for (uint64_t address = GENERATOR_FIRST_ADDRESS; address < GENERATOR_FIRST_ADDRESS + GENERATOR_PROGRAMS; address++)
        printf("code at %#lx: %s\n", address,
               bytes_to_hex(&testbed->arena, testbed_account(testbed, address)->code->bytes));
    printf("call to %s with %ld gas: %s\n", word_hex(transaction->recipient->address, 1).text, transaction->gas,
           bytes_to_hex(&testbed->arena, transaction->data));
    fail_msg("seed %lu: %s is %s on the fast tier, where %s is %s on the stepper", run->seed, fast->name,
             word_hex(fast->value, 1).text, plain->name, word_hex(plain->value, 1).text);
}

// Returns the gas that it used.
static int64_t run_on_both(Run *run, uint64_t recipient, Bytes input, int64_t gas, bool keeps_writes) {
    Transaction transaction;
    Result result;
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        Vm *vm = run->testbeds[tier].vm;
        transaction = testbed_transaction(&run->testbeds[tier], recipient, input);
        transaction.gas = gas;
        transaction.value = word_of(word_at(input, 0).limb[0] % 2 * 150);
        result = transaction_run(vm, &transaction);
        facts_note(&run->facts[tier], vm, &result);
        if (!keeps_writes) state_rollback(&vm->state, vm->record.first_change);
        feedback_clear(&vm->feedback);
    }
    compare(run, &transaction);
    run->endings[ending_of(result.status)]++;
    run->inner_calls += run->testbeds[TIER_STEPPER].vm->record.calls.count - 1;
    return gas - result.gas_left;
}

// Runs with ample gas, and at times again with just enough, one too few, or a fraction.
static void run_transaction(Run *run, Arena *arena) {
    Random *random = &run->random;
    uint64_t recipient = GENERATOR_FIRST_ADDRESS + random_below(random, GENERATOR_PROGRAMS);
    Bytes input = generator_input(arena, random);
    run->testbeds[TIER_FAST].vm->feedback.logging = random_one_in(random, 4);
    bool repeats = random_one_in(random, 4);
    int64_t used = run_on_both(run, recipient, input, AMPLE_GAS, !repeats);
    if (!repeats) return;
    uint64_t shortfall = random_below(random, random_one_in(random, 2) ? 2 : (uint64_t)used - 21000);
    run_on_both(run, recipient, input, used - (int64_t)shortfall, true);
}

static void run_round(Run *run, Arena *arena) {
    for (uint64_t i = 0; i < GENERATOR_PROGRAMS; i++) {
        Bytes code = generator_program(arena, &run->random);
        for (Tier tier = 0; tier < TIER_COUNT; tier++)
            testbed_set_code(&run->testbeds[tier], GENERATOR_FIRST_ADDRESS + i, code);
    }
    for (int i = 0; i < TRANSACTIONS; i++) run_transaction(run, arena);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        state_rollback(&run->testbeds[tier].vm->state, 0);
        vm_tidy(run->testbeds[tier].vm);
    }
}

static void run_batch(Run *run) {
    run->random = random_seeded(run->seed);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        Testbed *testbed = &run->testbeds[tier];
        *testbed = testbed_new(FORK_OSAKA, tier);
        testbed_set_delegation(testbed, GENERATOR_FIRST_ADDRESS + GENERATOR_PROGRAMS, GENERATOR_FIRST_ADDRESS);
        state_commit(&testbed->vm->state);
    }
    Vm *fast = run->testbeds[TIER_FAST].vm;
    fast->notes_wraps = run->seed % 2;
    fast->feedback.patience = (int32_t)random_below(&run->random, 4);
    // In a small cache, translation runs out of room in the middle of a frame, and the stepper takes over.
    if (random_one_in(&run->random, 3)) {
        cache_free(fast->cache);
        fast->cache = cache_new(1500 + random_below(&run->random, 8000));
    }
    Arena arena = {0};
    for (int round = 0; round < ROUNDS; round++) {
        run_round(run, &arena);
        arena_reset(&arena);
    }
    arena_free(&arena);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) testbed_free(&run->testbeds[tier]);
}

static void the_tiers_agree(void **state) {
    Run *run = *state;
    for (run->seed = run->first_seed; run->seed < run->first_seed + run->batches; run->seed++) run_batch(run);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) vector_free(&run->facts[tier]);

    const uint64_t *endings = run->endings;
    uint64_t total = endings[ENDING_SUCCESS] + endings[ENDING_REVERT] + endings[ENDING_FAILURE];
    printf("%lu programs; of %lu transactions %lu succeeded, %lu reverted and %lu failed; %lu inner calls\n",
           run->batches * ROUNDS * GENERATOR_PROGRAMS, total, endings[ENDING_SUCCESS], endings[ENDING_REVERT],
           endings[ENDING_FAILURE], run->inner_calls);
    // Programs that fail at once would agree too.
    assert_true(endings[ENDING_SUCCESS] > total / 3 && endings[ENDING_REVERT] && run->inner_calls > total / 3);
}

int main(int argc, char **argv) {
    Run run = {.batches = argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_BATCHES,
               .first_seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 0};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(the_tiers_agree, &run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
