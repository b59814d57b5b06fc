#include "testbed.h"

#include "assembler.h"
#include "base/text.h"
#include "check.h"
#include "evm/fast/cache.h"

const char *tier_name(Tier tier) {
    return tier == TIER_FAST ? "interpreter" : tier == TIER_NATIVE ? "native code" : "stepper";
}

void tier_choose(Vm *vm, Tier tier) {
    vm->stepping = tier == TIER_STEPPER;
    vm->cache->native.is_off = tier != TIER_NATIVE;
    vm->cache->native.heat = 1;
}

Testbed testbed_new(Fork fork, Tier tier) {
    Testbed testbed = {.vm = vm_new(fork)};
    tier_choose(testbed.vm, tier);
    testbed.vm->block = (Block){.number = word_of(1000),
                                .timestamp = word_of(1700000000),
                                .coinbase = word_of(TESTBED_COINBASE),
                                .gas_limit = TESTBED_GAS,
                                .chain_id = 1};
    state_set_balance(&testbed.vm->state, testbed_account(&testbed, TESTBED_USER), word_mask(128));
    state_commit(&testbed.vm->state);
    return testbed;
}

void testbed_free(Testbed *testbed) {
    vm_free(testbed->vm);
    arena_free(&testbed->arena);
}

Account *testbed_account(Testbed *testbed, uint64_t address) {
    return state_account(&testbed->vm->state, word_of(address));
}

void testbed_set_code(Testbed *testbed, uint64_t address, Bytes code) {
    State *state = &testbed->vm->state;
    state_set_code(state, testbed_account(testbed, address), state_intern_code(state, code));
}

void testbed_set_source(Testbed *testbed, uint64_t address, const char *source) {
    testbed_set_code(testbed, address, assemble(&testbed->arena, source));
}

void testbed_set_delegation(Testbed *testbed, uint64_t address, uint64_t delegate) {
    uint8_t code[3 + ADDRESS_SIZE] = {0xef, 0x01, 0x00};
    limb_store(code + sizeof code - sizeof delegate, delegate);
    testbed_set_code(testbed, address, (Bytes){code, sizeof code});
}

Transaction testbed_transaction(Testbed *testbed, uint64_t recipient, Bytes data) {
    return (Transaction){.origin = word_of(TESTBED_USER),
                         .sender = testbed_account(testbed, TESTBED_USER),
                         .recipient = testbed_account(testbed, recipient),
                         .data = data,
                         .gas = TESTBED_GAS};
}

Result testbed_run(Testbed *testbed, const char *source) {
    testbed_set_source(testbed, TESTBED_CONTRACT, source);
    Transaction transaction = testbed_transaction(testbed, TESTBED_CONTRACT, (Bytes){0});
    return transaction_run(testbed->vm, &transaction);
}

Word testbed_evaluate(Testbed *testbed, const char *format, ...) {
    Text source = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&source, format, arguments);
    va_end(arguments);
    text_add(&source, " 0 MSTORE 32 0 RETURN");
    Result result = testbed_run(testbed, text_string(&source));
    if (result.status != STATUS_SUCCESS || result.output.size != WORD_SIZE)
        fail_msg("%s: %s", text_string(&source), status_text(result.status));
    text_free(&source);
    return word_at(result.output, 0);
}

uint64_t testbed_measure(Testbed *testbed, const char *prelude, const char *source) {
    Word used = testbed_evaluate(testbed, "%s GAS %s GAS SWAP1 SUB", prelude, source);
    return word_clamp(used) - opcode_info(OP_GAS).gas;
}
