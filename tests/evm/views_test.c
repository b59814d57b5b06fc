// A static call that is answered from the table gives what running it would, for the same gas.
#include "check.h"
#include "facts.h"
#include "testbed.h"

// The contract asks OUTER, which asks INNER.
enum { OUTER = 0x11111, INNER = 0x22222, OTHER = 0x33333 };

#define ASK(address) "0 CALLDATALOAD 0 MSTORE 32 0 32 0 " #address " GAS STATICCALL POP "
#define RETURN_FIRST " 32 0 RETURN"
#define RETURN_TOP " 0 MSTORE" RETURN_FIRST

typedef struct Pair {
    Testbed items[2]; // native code, and the stepper
    size_t count;
    Facts facts[2];
    uint64_t input;
    int64_t gas;
} Pair;

static void set_source(Pair *pair, uint64_t address, const char *source) {
    FOR_EACH (testbed, pair) testbed_set_source(testbed, address, source);
}

static void set_slot(Pair *pair, uint64_t address, uint64_t key, uint64_t value) {
    FOR_EACH (testbed, pair) {
        State *state = &testbed->vm->state;
        state_set_slot(state, state_slot(state, testbed_account(testbed, address), word_of(key)), word_of(value), 0);
    }
}

// Runs the contract on both, which must agree. Returns how many calls were not made.
static size_t skipped_calls(Pair *pair) {
    uint8_t data[WORD_SIZE];
    word_store(data, word_of(pair->input));
    FOR_EACH (testbed, pair) {
        Transaction transaction = testbed_transaction(testbed, TESTBED_CONTRACT, (Bytes){data, sizeof data});
        transaction.gas = pair->gas;
        Result result = transaction_run(testbed->vm, &transaction);
        facts_note(&pair->facts[testbed - pair->items], testbed->vm, &result);
    }
    assert_int_equal(facts_shared(&pair->facts[0], &pair->facts[1]), pair->facts[0].count);
    return pair->items[1].vm->record.calls.count - pair->items[0].vm->record.calls.count;
}

static void assert_is_kept(Pair *pair) {
    assert_int_equal(skipped_calls(pair), 0);
    assert_int_equal(skipped_calls(pair), 1);
}

static void assert_is_never_kept(Pair *pair) {
    for (int i = 0; i < 3; i++) assert_int_equal(skipped_calls(pair), 0);
}

static int set_up(void **state) {
    Pair *pair = *state = NEW(Pair);
    *pair =
        (Pair){{testbed_new(FORK_OSAKA, TIER_NATIVE), testbed_new(FORK_OSAKA, TIER_STEPPER)}, 2, .gas = TESTBED_GAS};
    set_source(pair, TESTBED_CONTRACT, ASK(0x11111) RETURN_FIRST);
    set_source(pair, OUTER, ASK(0x22222) "0 MLOAD 7 SLOAD ADD" RETURN_TOP);
    set_source(pair, INNER, "0 CALLDATALOAD SLOAD" RETURN_TOP);
    return 0;
}

static int tear_down(void **state) {
    Pair *pair = *state;
    FOR_EACH (testbed, pair) {
        vector_free(&pair->facts[testbed - pair->items]);
        testbed_free(testbed);
    }
    free(pair);
    return 0;
}

static void it_runs_again_only_when_something_that_it_read_has_changed(void **state) {
    Pair *pair = *state;
    assert_is_kept(pair);
    set_slot(pair, INNER, 1, 5);
    assert_int_equal(skipped_calls(pair), 1);
    set_slot(pair, INNER, 0, 5);
    assert_is_kept(pair);
    set_slot(pair, OUTER, 7, 5);
    assert_is_kept(pair);
    // The inner call has not run for the last change, and the outer one must still know what that reads.
    set_slot(pair, INNER, 0, 6);
    assert_is_kept(pair);
    set_source(pair, INNER, "9" RETURN_TOP);
    assert_is_kept(pair);
    pair->input = 1;
    assert_is_kept(pair);
}

static void it_follows_the_block_only_if_it_looked(void **state) {
    Pair *pair = *state;
    assert_is_kept(pair);
    FOR_EACH (testbed, pair) testbed->vm->block.timestamp = word_of(5);
    assert_int_equal(skipped_calls(pair), 1);
    set_source(pair, INNER, "TIMESTAMP NUMBER ADD" RETURN_TOP);
    assert_is_kept(pair);
    FOR_EACH (testbed, pair) testbed->vm->block.timestamp = word_of(6);
    assert_is_kept(pair);
    FOR_EACH (testbed, pair) testbed->vm->block.number = word_of(6);
    assert_is_kept(pair);
}

static void it_costs_what_is_cold_and_leaves_that_warm(void **state) {
    Pair *pair = *state;
    set_source(pair, TESTBED_CONTRACT, ASK(0x22222) ASK(0x11111) RETURN_FIRST);
    assert_is_kept(pair);
    set_source(pair, TESTBED_CONTRACT, ASK(0x11111) ASK(0x11111) ASK(0x22222) "GAS" RETURN_TOP);
    assert_int_equal(skipped_calls(pair), 2);
}

static void it_runs_out_of_gas_where_it_would_have(void **state) {
    Pair *pair = *state;
    assert_is_kept(pair);
    for (pair->gas = 60000; pair->gas > 21500; pair->gas -= 37) skipped_calls(pair);
}

static void a_limit_on_an_inner_call_may_suffice_only_while_it_is_warm(void **state) {
    Pair *pair = *state;
    set_source(pair, OUTER, "0 0 32 0 0x22222 1000 STATICCALL" RETURN_TOP);
    set_source(pair, TESTBED_CONTRACT, ASK(0x22222) ASK(0x11111) RETURN_FIRST);
    assert_is_never_kept(pair);
    set_source(pair, TESTBED_CONTRACT, ASK(0x11111) RETURN_FIRST);
    assert_is_never_kept(pair);
}

static void what_the_table_cannot_follow_is_not_kept(void **state) {
    static const char *const sources[] = {
        "GAS" RETURN_TOP,
        "0 TLOAD" RETURN_TOP,
        "SELFBALANCE" RETURN_TOP,
        "COINBASE" RETURN_TOP,
        "0x33333 EXTCODESIZE" RETURN_TOP,
        "0 0 REVERT",
        "1 EXTCODESIZE" RETURN_TOP,
    };
    Pair *pair = *state;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        set_source(pair, INNER, sources[i]);
        assert_is_never_kept(pair);
    }
}

static void it_follows_code_that_it_only_looked_at(void **state) {
    Pair *pair = *state;
    set_source(pair, OTHER, "STOP");
    set_source(pair, INNER, "0x33333 EXTCODESIZE" RETURN_TOP);
    set_source(pair, TESTBED_CONTRACT, "0x33333 BALANCE POP " ASK(0x11111) RETURN_FIRST);
    assert_is_kept(pair);
    set_source(pair, OTHER, "STOP STOP");
    assert_is_kept(pair);
}

static void nothing_is_kept_through_a_collection(void **state) {
    enum { CLUTTER = 50000 };
    Pair *pair = *state;
    assert_is_kept(pair);
    FOR_EACH (testbed, pair) {
        State *evm = &testbed->vm->state;
        state_commit(evm);
        for (uint64_t key = 0; key < CLUTTER; key++) state_slot(evm, testbed_account(testbed, OTHER), word_of(key));
        vm_tidy(testbed->vm);
        assert_int_equal(evm->collections, 1);
    }
    set_slot(pair, OUTER, 7, 3);
    assert_is_kept(pair);
}

static bool count_call(void *count, Message *message UNUSED, Result *result UNUSED) {
    ++*(int *)count;
    return false;
}

static void a_hook_sees_every_call_as_deep_as_it_asks(void **state) {
    Pair *pair = *state;
    int count = 0;
    assert_is_kept(pair);
    pair->items[0].vm->hooks = (Hooks){.before_call = count_call, .deepest_call = 1, .context = &count};
    assert_int_equal(skipped_calls(pair), 1);
    assert_int_equal(count, 2);
    pair->items[0].vm->hooks.deepest_call = 2;
    assert_int_equal(skipped_calls(pair), 0);
    assert_int_equal(count, 5);
}

#define WITH_PAIR(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_PAIR(it_runs_again_only_when_something_that_it_read_has_changed),
        WITH_PAIR(it_follows_the_block_only_if_it_looked),
        WITH_PAIR(it_costs_what_is_cold_and_leaves_that_warm),
        WITH_PAIR(it_runs_out_of_gas_where_it_would_have),
        WITH_PAIR(a_limit_on_an_inner_call_may_suffice_only_while_it_is_warm),
        WITH_PAIR(what_the_table_cannot_follow_is_not_kept),
        WITH_PAIR(it_follows_code_that_it_only_looked_at),
        WITH_PAIR(nothing_is_kept_through_a_collection),
        WITH_PAIR(a_hook_sees_every_call_as_deep_as_it_asks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
