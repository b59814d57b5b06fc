// Holds the interpreter and native code to the stepper on random programs, and their feedback to each other.
//
//     evm_tiers_test [BATCHES [FIRST_SEED]]
//
// A batch is 100 rounds on one Vm for each tier, and follows from its seed alone. A round is three programs that call
// one another, and several transactions to each, so that translation goes on where earlier ones left it.
#include <stdio.h>

#include "base/text.h"
#include "check.h"
#include "evm/fast/cache.h"
#include "evm/native/stencil.h"
#include "facts.h"
#include "generator.h"
#include "testbed.h"

enum { DEFAULT_BATCHES = 20, ROUNDS = 100, TRANSACTIONS = 12, AMPLE_GAS = 150000 };

typedef struct Run {
    uint64_t first_seed, batches, seed;
    Random random;
    Testbed testbeds[TIER_COUNT];
    Facts facts[TIER_COUNT], feedback[TIER_COUNT];
    uint64_t endings[ENDING_COUNT], inner_calls, native_size;
} Run;

static void compare(Run *run, const Transaction *transaction, const Facts *facts, Tier tier, Tier standard) {
    size_t shared = facts_shared(&facts[tier], &facts[standard]);
    if (shared == facts[tier].count) return;
    const Fact *fast = &facts[tier].items[shared], *plain = &facts[standard].items[shared];
    Testbed *testbed = &run->testbeds[TIER_STEPPER];
    for (uint64_t address = GENERATOR_FIRST_ADDRESS; address < GENERATOR_FIRST_ADDRESS + GENERATOR_PROGRAMS; address++)
        printf("code at %#lx: %s\n", address,
               bytes_to_hex(&testbed->arena, testbed_account(testbed, address)->code->bytes));
    printf("call to %s with %ld gas: %s\n", word_hex(transaction->recipient->address, 1).text, transaction->gas,
           bytes_to_hex(&testbed->arena, transaction->data));
    fail_msg("seed %lu: %s is %s on the %s, where %s is %s on the %s", run->seed, fast->name,
             word_hex(fast->value, 1).text, tier_name(tier), plain->name, word_hex(plain->value, 1).text,
             tier_name(standard));
}

// Returns the gas that it used.
static int64_t run_on_all(Run *run, uint64_t recipient, Bytes input, int64_t gas, bool keeps_writes) {
    Transaction transaction;
    Result result;
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        Vm *vm = run->testbeds[tier].vm;
        transaction = testbed_transaction(&run->testbeds[tier], recipient, input);
        transaction.gas = gas;
        transaction.value = word_of(word_at(input, 0).limb[0] % 2 * 150);
        result = transaction_run(vm, &transaction);
        facts_note(&run->facts[tier], vm, &result);
        facts_note_feedback(&run->feedback[tier], vm);
        if (!keeps_writes) state_rollback(&vm->state, vm->record.first_change);
        feedback_clear(&vm->feedback);
    }
    compare(run, &transaction, run->facts, TIER_FAST, TIER_STEPPER);
    compare(run, &transaction, run->facts, TIER_NATIVE, TIER_STEPPER);
    compare(run, &transaction, run->feedback, TIER_NATIVE, TIER_FAST);
    run->endings[ending_of(result.status)]++;
    run->inner_calls += run->testbeds[TIER_STEPPER].vm->record.calls.count - 1;
    return gas - result.gas_left;
}

// Runs with ample gas, and at times again with just enough, one too few, or a fraction.
static void run_transaction(Run *run, Arena *arena) {
    Random *random = &run->random;
    uint64_t recipient = GENERATOR_FIRST_ADDRESS + random_below(random, GENERATOR_PROGRAMS);
    Bytes input = generator_input(arena, random);
    bool logs = random_one_in(random, 8), arms = random_one_in(random, 8);
    for (Tier tier = 0; tier < TIER_STEPPER; tier++) {
        run->testbeds[tier].vm->feedback.logging = logs;
        if (arms) feedback_arm(&run->testbeds[tier].vm->feedback);
    }
    bool repeats = random_one_in(random, 4);
    int64_t used = run_on_all(run, recipient, input, AMPLE_GAS, !repeats);
    if (!repeats) return;
    uint64_t shortfall = random_below(random, random_one_in(random, 2) ? 2 : (uint64_t)used - 21000);
    run_on_all(run, recipient, input, used - (int64_t)shortfall, true);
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
    int32_t patience = (int32_t)random_below(&run->random, 4);
    // In a small cache, translation runs out of room in the middle of a frame, and the stepper takes over.
    size_t capacity = random_one_in(&run->random, 3) ? 1500 + random_below(&run->random, 8000) : CACHE_DEFAULT_CAPACITY;
    for (Tier tier = 0; tier < TIER_STEPPER; tier++) {
        Vm *vm = run->testbeds[tier].vm;
        vm->notes_wraps = run->seed % 2;
        vm->feedback.patience = patience;
        cache_free(vm->cache);
        vm->cache = cache_new(capacity);
        tier_choose(vm, tier);
    }
    // Code that is compiled later runs through more branches in one piece.
    NativeSpace *native = &run->testbeds[TIER_NATIVE].vm->cache->native;
    native->heat += (uint32_t)random_below(&run->random, 3);
    Arena arena = {0};
    for (int round = 0; round < ROUNDS; round++) {
        run_round(run, &arena);
        arena_reset(&arena);
    }
    arena_free(&arena);
    run->native_size += native->hot_end;
    for (Tier tier = 0; tier < TIER_COUNT; tier++) testbed_free(&run->testbeds[tier]);
}

static void the_tiers_agree(void **state) {
    Run *run = *state;
    for (run->seed = run->first_seed; run->seed < run->first_seed + run->batches; run->seed++) run_batch(run);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        vector_free(&run->facts[tier]);
        vector_free(&run->feedback[tier]);
    }

    const uint64_t *endings = run->endings;
    uint64_t total = endings[ENDING_SUCCESS] + endings[ENDING_REVERT] + endings[ENDING_FAILURE];
    printf("%lu programs; of %lu transactions %lu succeeded, %lu reverted and %lu failed; %lu inner calls\n",
           run->batches * ROUNDS * GENERATOR_PROGRAMS, total, endings[ENDING_SUCCESS], endings[ENDING_REVERT],
           endings[ENDING_FAILURE], run->inner_calls);
    // Programs that fail at once would agree too.
    assert_true(endings[ENDING_SUCCESS] > total / 3 && endings[ENDING_REVERT] && run->inner_calls > total / 3);
    assert_true(run->native_size > total || !stencils_can_run());
}

int main(int argc, char **argv) {
    Run run = {.batches = argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_BATCHES,
               .first_seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 0};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(the_tiers_agree, &run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
