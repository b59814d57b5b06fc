// Prints random programs and what they do here, a line of JSON for each round, for test_anvil.py to compare.
//
//     anvil_programs ROUNDS [native]
#include <stdio.h>

#include "base/json.h"
#include "evm/curve_inputs.h"
#include "evm/generator.h"
#include "evm/testbed.h"

enum { TRANSACTIONS = 6, GAS = 300000 };

static json_t *hex_of(Word word, int digits) {
    return json_string(word_hex(word, digits).text);
}

static json_t *logs_of(Arena *arena, const Record *record) {
    json_t *logs = json_array();
    FOR_EACH (log, &record->logs) {
        const CallRecord *emitter = &record->calls.items[log->call];
        if (emitter->undone) continue;
        json_t *topics = json_array();
        for (uint32_t i = 0; i < log->topic_count; i++) json_array_append_new(topics, hex_of(log->topics[i], 64));
        json_array_append_new(logs, json_pack("[o o s]", hex_of(emitter->recipient->address, 40), topics,
                                              bytes_to_hex(arena, log->data)));
    }
    return logs;
}

static json_t *transact(Testbed *testbed, uint64_t recipient, Bytes data, uint64_t value) {
    Arena *arena = &testbed->arena;
    Transaction transaction = testbed_transaction(testbed, recipient, data);
    transaction.gas = GAS;
    transaction.value = word_of(value);
    Result result = transaction_run(testbed->vm, &transaction);
    feedback_clear(&testbed->vm->feedback);
    return json_pack("{s{so so ss so so} s[b s I o]}", "call", "from", hex_of(transaction.origin, 40), "to",
                     hex_of(word_of(recipient), 40), "input", bytes_to_hex(arena, transaction.data), "gas",
                     hex_of(word_of(GAS), 1), "value", hex_of(transaction.value, 1), "result",
                     result.status == STATUS_SUCCESS, bytes_to_hex(arena, result.output),
                     (json_int_t)transaction_gas_used(testbed->vm, &transaction, &result),
                     logs_of(arena, &testbed->vm->record));
}

static json_t *call_program(Testbed *testbed, Random *random) {
    uint64_t recipient = GENERATOR_FIRST_ADDRESS + random_below(random, GENERATOR_PROGRAMS);
    Bytes data = generator_input(&testbed->arena, random);
    return transact(testbed, recipient, data, random_below(random, 4) * 50);
}

// No random program would find valid input for these. Some of it has a bit changed.
static json_t *call_curve(Testbed *testbed, Random *random) {
    uint64_t address = KZG + random_below(random, LAST_BLS - KZG + 1);
    Bytes data = curve_input(&testbed->arena, random, address);
    if (!random_below(random, 3)) ((uint8_t *)data.data)[random_below(random, data.size)] ^= 1;
    return transact(testbed, address, data, 0);
}

static json_t *play_round(uint64_t seed, Tier tier) {
    Random random = random_seeded(seed);
    Testbed testbed = testbed_new(FORK_OSAKA, tier);
    testbed.vm->block.blob_base_fee = word_of(1);
    json_t *programs = json_object(), *transactions = json_array();
    for (uint64_t address = GENERATOR_FIRST_ADDRESS; address < GENERATOR_FIRST_ADDRESS + GENERATOR_PROGRAMS;
         address++) {
        Bytes code = generator_program(&testbed.arena, &random);
        testbed_set_code(&testbed, address, code);
        json_object_set_new(programs, word_hex(word_of(address), 40).text,
                            json_string(bytes_to_hex(&testbed.arena, code)));
    }
    for (int i = 0; i < TRANSACTIONS; i++) json_array_append_new(transactions, call_program(&testbed, &random));
    json_array_append_new(transactions, call_curve(&testbed, &random));
    testbed_free(&testbed);
    return json_pack("{sI so so}", "seed", (json_int_t)seed, "programs", programs, "transactions", transactions);
}

int main(int argc, char **argv) {
    for (uint64_t seed = 0; argc > 1 && seed < strtoull(argv[1], NULL, 10); seed++) {
        json_t *round = play_round(seed, argc > 2 ? TIER_NATIVE : TIER_FAST);
        json_dumpf(round, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(round);
    }
}
