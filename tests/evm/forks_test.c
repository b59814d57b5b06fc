// What Prague and Osaka changed, on both tiers.
#include "assembler.h"
#include "check.h"
#include "evm/keccak.h"
#include "precompile_calls.h"
#include "testbed.h"

typedef struct Chains {
    Testbed cancun, prague, osaka;
} Chains;

#define FORK_TEST(name)                \
    static void name##_on(Chains *on); \
    static void name(void **state) {   \
        name##_on(*state);             \
    }                                  \
    static void name##_on(Chains *on)

enum { WARM = 100, COLD = 2600, AUTHORITY = 0xa000, DELEGATE = 0xd000 };

#define assert_number(word, number) assert_word_equal(word, word_of(number))

// The gas of a BALANCE alone, without that of pushing its operand and popping its result.
static uint64_t balance_gas(Testbed *testbed, const char *prelude, uint64_t address) {
    return testbed_measure(testbed, prelude, arena_printf(&testbed->arena, "%lu BALANCE POP", address)) - 3 - 2;
}

// The same for a call without input, output or value, including what the callee uses.
static uint64_t call_gas(Testbed *testbed, const char *prelude, const char *opcode, uint64_t address) {
    bool has_value = strncmp(opcode, "CALL", 4) == 0;
    const char *source =
        arena_printf(&testbed->arena, "0 0 0 0 %s %lu GAS %s POP", has_value ? "0" : "", address, opcode);
    return testbed_measure(testbed, prelude, source) - (has_value ? 17 : 15);
}

static Result send(Testbed *testbed, uint64_t recipient, Bytes data) {
    Transaction transaction = testbed_transaction(testbed, recipient, data);
    return transaction_run(testbed->vm, &transaction);
}

// EIP-7939

FORK_TEST(clz_counts_leading_zeros) {
    Testbed *osaka = &on->osaka;
    assert_number(testbed_evaluate(osaka, "0 CLZ"), 256);
    assert_number(testbed_evaluate(osaka, "CALLVALUE CLZ"), 256);
    for (unsigned bit = 0; bit < WORD_BITS; bit++) {
        assert_number(testbed_evaluate(osaka, "%s CLZ", word_hex(word_shl(word_of(1), bit), 1).text), 255 - bit);
        // Adding CALLVALUE keeps the translator from knowing the operand.
        assert_number(testbed_evaluate(osaka, "%s CALLVALUE ADD CLZ", word_hex(word_mask(bit + 1), 1).text), 255 - bit);
    }
    assert_int_equal(testbed_measure(osaka, "", "0 CLZ POP"), 2 + 5 + 2);
    assert_int_equal(testbed_measure(osaka, "", "CALLVALUE CLZ POP"), 2 + 5 + 2);
    assert_int_equal(testbed_run(osaka, "CLZ").status, STATUS_BAD_STACK);
}

FORK_TEST(clz_is_undefined_before_osaka) {
    assert_int_equal(testbed_run(&on->cancun, "1 CLZ").status, STATUS_UNDEFINED);
    assert_int_equal(testbed_run(&on->prague, "1 CLZ").status, STATUS_UNDEFINED);
}

// EIP-7702

static const char *const CALLS[] = {"CALL", "STATICCALL", "CALLCODE", "DELEGATECALL"};

static void delegate_to(Testbed *testbed, const char *source) {
    testbed_set_delegation(testbed, AUTHORITY, DELEGATE);
    testbed_set_source(testbed, DELEGATE, source);
}

// What a call to the authority returns.
static Word ask_authority(Testbed *testbed, const char *opcode) {
    const char *value = strncmp(opcode, "CALL", 4) == 0 ? "0" : "";
    return testbed_evaluate(testbed, "32 0 0 0 %s %d GAS %s 0 MLOAD MUL", value, AUTHORITY, opcode);
}

FORK_TEST(calls_run_the_delegate_in_their_usual_context) {
    Testbed *const testbeds[] = {&on->prague, &on->osaka};
    for (size_t t = 0; t < COUNT_OF(testbeds); t++) {
        delegate_to(testbeds[t], "ADDRESS 0 MSTORE 32 0 RETURN");
        for (size_t i = 0; i < COUNT_OF(CALLS); i++)
            assert_number(ask_authority(testbeds[t], CALLS[i]), i < 2 ? AUTHORITY : TESTBED_CONTRACT);
    }
}

FORK_TEST(a_transaction_runs_the_delegate_on_the_authoritys_storage) {
    Testbed *prague = &on->prague;
    delegate_to(prague, "7 1 SSTORE");
    assert_int_equal(send(prague, AUTHORITY, (Bytes){0}).status, STATUS_SUCCESS);
    assert_number(state_slot(&prague->vm->state, testbed_account(prague, AUTHORITY), word_of(1))->value, 7);
    assert_number(state_slot(&prague->vm->state, testbed_account(prague, DELEGATE), word_of(1))->value, 0);
}

FORK_TEST(a_transaction_warms_its_recipients_delegate_for_free) {
    delegate_to(&on->prague, "0xd000 BALANCE");
    assert_int_equal(TESTBED_GAS - send(&on->prague, AUTHORITY, (Bytes){0}).gas_left, 21000 + 3 + WARM);
}

FORK_TEST(a_call_pays_to_reach_the_delegate) {
    Testbed *prague = &on->prague;
    delegate_to(prague, "STOP");
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        assert_int_equal(call_gas(prague, "", CALLS[i], AUTHORITY), COLD + COLD);
        assert_int_equal(call_gas(prague, "0xa000 BALANCE", CALLS[i], AUTHORITY), WARM + COLD);
        assert_int_equal(call_gas(prague, "0xd000 BALANCE", CALLS[i], AUTHORITY), COLD + WARM);
    }
    // The caller warmed it, so it stays warm although the call fails.
    delegate_to(prague, "0 0 REVERT");
    assert_int_equal(balance_gas(prague, "0 0 0 0 0xa000 GAS STATICCALL", DELEGATE), WARM);
}

FORK_TEST(paying_an_authority_does_not_make_a_new_account) {
    Testbed *prague = &on->prague;
    delegate_to(prague, "");
    state_set_balance(&prague->vm->state, testbed_account(prague, TESTBED_CONTRACT), word_of(5));
    assert_int_equal(testbed_measure(prague, "", "0 0 0 0 5 0xa000 0 CALL POP"), 18 + COLD + COLD + 9000 - 2300);
    assert_number(testbed_account(prague, AUTHORITY)->balance, 5);
    assert_number(testbed_account(prague, DELEGATE)->balance, 0);
}

FORK_TEST(others_read_the_designator_and_not_the_delegate) {
    Testbed *prague = &on->prague;
    delegate_to(prague, "1 2 ADD");
    Bytes designator = sample_hex(&prague->arena, "ef0100000000000000000000000000000000000000d000");
    assert_number(testbed_evaluate(prague, "0xa000 EXTCODESIZE"), 23);
    assert_word_equal(testbed_evaluate(prague, "0xa000 EXTCODEHASH"), keccak(designator));
    assert_word_equal(testbed_evaluate(prague, "32 0 0 0xa000 EXTCODECOPY 0 MLOAD"), word_at(designator, 0));
    assert_int_equal(testbed_measure(prague, "", "0xa000 EXTCODESIZE POP"), 3 + COLD + 2);
    assert_int_equal(balance_gas(prague, "0xa000 EXTCODESIZE 0xa000 EXTCODEHASH 0 0 0 0xa000 EXTCODECOPY", DELEGATE),
                     COLD);
}

FORK_TEST(the_running_code_reads_itself) {
    Testbed *prague = &on->prague;
    delegate_to(prague, "CODESIZE 0 MSTORE 32 0 RETURN");
    assert_number(ask_authority(prague, "CALL"), 7);
    delegate_to(prague, "32 0 0 CODECOPY 32 0 RETURN");
    assert_word_equal(ask_authority(prague, "CALL"), word_at(testbed_account(prague, DELEGATE)->code->bytes, 0));
}

FORK_TEST(a_delegation_to_a_precompile_runs_nothing) {
    const uint64_t precompiles[] = {SHA_256, KZG};
    for (size_t i = 0; i < COUNT_OF(precompiles); i++) {
        testbed_set_delegation(&on->prague, AUTHORITY, precompiles[i]);
        Result result = send(&on->prague, AUTHORITY, (Bytes){0});
        assert_int_equal(result.status, STATUS_SUCCESS);
        assert_int_equal(result.output.size, 0);
        assert_int_equal(call_gas(&on->prague, "", "CALL", AUTHORITY), COLD + WARM);
    }
}

FORK_TEST(only_one_delegation_is_followed) {
    testbed_set_delegation(&on->prague, AUTHORITY, DELEGATE);
    testbed_set_delegation(&on->prague, DELEGATE, DELEGATE + 1);
    assert_int_equal(send(&on->prague, AUTHORITY, (Bytes){0}).status, STATUS_UNDEFINED);
    testbed_set_delegation(&on->prague, AUTHORITY, AUTHORITY);
    assert_int_equal(send(&on->prague, AUTHORITY, (Bytes){0}).status, STATUS_UNDEFINED);
}

// Only a cheatcode can put one there.
FORK_TEST(a_designator_is_followed_for_free_under_cancun) {
    delegate_to(&on->cancun, "STOP");
    assert_int_equal(send(&on->cancun, AUTHORITY, (Bytes){0}).status, STATUS_SUCCESS);
    assert_int_equal(balance_gas(&on->cancun, "0 0 0 0 0xa000 0 STATICCALL", DELEGATE), COLD);
}

FORK_TEST(a_creation_cannot_deploy_a_designator) {
    Transaction creation =
        testbed_transaction(&on->prague, AUTHORITY, assemble(&on->prague.arena, "0xef01 240 SHL 0 MSTORE 23 0 RETURN"));
    creation.creates = true;
    assert_int_equal(transaction_run(on->prague.vm, &creation).status, STATUS_BAD_CODE);
}

// EIP-7623

// With 101 zero bytes and 202 others: 909 tokens.
static int64_t billed(Testbed *testbed, const char *source, bool creates) {
    uint8_t data[303];
    for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)(i % 3 * 0x40);
    testbed_set_source(testbed, TESTBED_CONTRACT, source);
    Transaction transaction =
        testbed_transaction(testbed, creates ? AUTHORITY : TESTBED_CONTRACT, (Bytes){data, sizeof data});
    transaction.creates = creates;
    Result result = transaction_run(testbed->vm, &transaction);
    assert_int_equal(result.status, STATUS_SUCCESS);
    return transaction_gas_used(testbed->vm, &transaction, &result);
}

FORK_TEST(calldata_has_a_floor_price_from_prague) {
    const int64_t standard = 21000 + 4 * 909, least = 21000 + 10 * 909;
    assert_int_equal(billed(&on->cancun, "", false), standard);
    assert_int_equal(billed(&on->prague, "", false), least);
    assert_int_equal(billed(&on->osaka, "0 SLOAD", false), least);
    assert_int_equal(billed(&on->prague, "1 0 SSTORE", false), standard + 5 + 22100);
    assert_int_equal(billed(&on->prague, "", true), standard + 32000 + 20);

    // The floor applies after the refund: 7,107 gas of execution, less 4,800, is below it.
    const char *clears = "0 0 SSTORE 1 SLOAD STOP";
    assert_int_equal(billed(&on->prague, clears, false), least);
    billed(&on->cancun, "1 0 SSTORE", false);
    assert_int_equal(billed(&on->cancun, clears, false), standard + 7107 - 4800);
}

FORK_TEST(the_floor_takes_no_gas_from_the_code) {
    testbed_set_source(&on->prague, TESTBED_CONTRACT, "GAS 0 MSTORE 32 0 RETURN");
    assert_number(word_at(send(&on->prague, TESTBED_CONTRACT, bytes_of_string("four")).output, 0),
                  TESTBED_GAS - 21000 - 4 * 16 - 2);
}

// Precompiles

FORK_TEST(only_a_forks_own_precompiles_start_warm) {
    for (uint64_t address = 1; address <= P256_VERIFY + 1; address++) {
        assert_int_equal(balance_gas(&on->cancun, "", address), address <= KZG ? WARM : COLD);
        assert_int_equal(balance_gas(&on->prague, "", address), address <= LAST_BLS ? WARM : COLD);
        assert_int_equal(balance_gas(&on->osaka, "", address),
                         address <= LAST_BLS || address == P256_VERIFY ? WARM : COLD);
    }
}

FORK_TEST(a_precompile_refuses_bad_input_only_where_it_exists) {
    assert_number(testbed_evaluate(&on->cancun, "0 0 160 0 0x0a 100000 STATICCALL"), 0);
    assert_number(testbed_evaluate(&on->cancun, "0 0 0 0 0x0b 100000 STATICCALL"), 1);
    assert_number(testbed_evaluate(&on->prague, "0 0 0 0 0x0b 100000 STATICCALL"), 0);
    assert_number(testbed_evaluate(&on->prague, "0 0 256 0 0x0b 100000 STATICCALL POP RETURNDATASIZE"), 128);
}

// EIP-7883 and EIP-7823
FORK_TEST(osaka_reprices_and_limits_modexp) {
    assert_int_equal(call_gas(&on->prague, "", "STATICCALL", MODEXP), WARM + 200);
    assert_int_equal(call_gas(&on->osaka, "", "STATICCALL", MODEXP), WARM + 500);
    assert_int_equal(send(&on->osaka, MODEXP, sample_words(&on->osaka.arena, "0 0 400")).output.size, 1024);
    Bytes too_long = sample_words(&on->osaka.arena, "0 0 401");
    assert_int_equal(send(&on->prague, MODEXP, too_long).output.size, 1025);
    Result refusal = send(&on->osaka, MODEXP, too_long);
    assert_int_equal(refusal.status, STATUS_BAD_PRECOMPILE_INPUT);
    assert_int_equal(refusal.gas_left, 0);
}

// EIP-7951
FORK_TEST(osaka_verifies_p256_signatures) {
    Bytes input = sample_words(&on->osaka.arena, SAMPLE_HASH P256_R P256_S P256_KEY);
    assert_int_equal(send(&on->prague, P256_VERIFY, input).output.size, 0);
    assert_int_equal(call_gas(&on->prague, "", "STATICCALL", P256_VERIFY), COLD);
    assert_true(bytes_equal(send(&on->osaka, P256_VERIFY, input).output, sample_words(&on->osaka.arena, "1")));
    // Bad input is no failure, and costs the same.
    assert_int_equal(call_gas(&on->osaka, "", "STATICCALL", P256_VERIFY), WARM + 6900);
    assert_number(testbed_evaluate(&on->osaka, "0 0 0 0 0x100 6900 STATICCALL"), 1);
    assert_number(testbed_evaluate(&on->osaka, "0 0 0 0 0x100 6899 STATICCALL"), 0);
}

static int set_up(void **state, Tier tier) {
    Chains *chains = *state = NEW(Chains);
    *chains = (Chains){testbed_new(FORK_CANCUN, tier), testbed_new(FORK_PRAGUE, tier), testbed_new(FORK_OSAKA, tier)};
    return 0;
}

static int set_up_fast(void **state) {
    return set_up(state, TIER_FAST);
}

static int set_up_stepper(void **state) {
    return set_up(state, TIER_STEPPER);
}

static int tear_down(void **state) {
    Chains *chains = *state;
    testbed_free(&chains->cancun);
    testbed_free(&chains->prague);
    testbed_free(&chains->osaka);
    free(chains);
    return 0;
}

#define ON_BOTH_TIERS(test)                                       \
    {#test " (fast tier)", test, set_up_fast, tear_down, NULL}, { \
#test " (stepper)", test, set_up_stepper, tear_down, NULL \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_TIERS(clz_counts_leading_zeros),
        ON_BOTH_TIERS(clz_is_undefined_before_osaka),
        ON_BOTH_TIERS(calls_run_the_delegate_in_their_usual_context),
        ON_BOTH_TIERS(a_transaction_runs_the_delegate_on_the_authoritys_storage),
        ON_BOTH_TIERS(a_transaction_warms_its_recipients_delegate_for_free),
        ON_BOTH_TIERS(a_call_pays_to_reach_the_delegate),
        ON_BOTH_TIERS(paying_an_authority_does_not_make_a_new_account),
        ON_BOTH_TIERS(others_read_the_designator_and_not_the_delegate),
        ON_BOTH_TIERS(the_running_code_reads_itself),
        ON_BOTH_TIERS(a_delegation_to_a_precompile_runs_nothing),
        ON_BOTH_TIERS(only_one_delegation_is_followed),
        ON_BOTH_TIERS(a_designator_is_followed_for_free_under_cancun),
        ON_BOTH_TIERS(a_creation_cannot_deploy_a_designator),
        ON_BOTH_TIERS(calldata_has_a_floor_price_from_prague),
        ON_BOTH_TIERS(the_floor_takes_no_gas_from_the_code),
        ON_BOTH_TIERS(only_a_forks_own_precompiles_start_warm),
        ON_BOTH_TIERS(a_precompile_refuses_bad_input_only_where_it_exists),
        ON_BOTH_TIERS(osaka_reprices_and_limits_modexp),
        ON_BOTH_TIERS(osaka_verifies_p256_signatures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
