#include "state_case.h"

#include "check.h"
#include "samples.h"

static const char *text_of(const json_t *string) {
    if (!json_is_string(string)) fail_msg("a field of the test is missing, or is not a string");
    return json_string_value(string);
}

Word state_case_number(const json_t *string) {
    return sample_number(text_of(string));
}

static Word number_at(const json_t *object, const char *path) {
    return state_case_number(json_at(object, path));
}

static void load_account(Arena *arena, State *state, Account *account, const json_t *fields) {
    state_set_balance(state, account, number_at(fields, "balance"));
    state_set_nonce(state, account, word_clamp(number_at(fields, "nonce")));
    state_set_code(state, account, state_intern_code(state, sample_hex(arena, text_of(json_at(fields, "code")))));
    const char *key;
    json_t *value;
    json_object_foreach(json_at(fields, "storage"), key, value) {
        state_set_slot(state, state_slot(state, account, sample_number(key)), state_case_number(value), 0);
    }
}

void state_case_load(Arena *arena, Vm *vm, const json_t *test) {
    if (!word_is_zero(number_at(test, "env.currentExcessBlobGas")) || json_at(test, "transaction.blobVersionedHashes"))
        fail_msg("tests with blobs are not supported");
    vm->block = (Block){
        .number = number_at(test, "env.currentNumber"),
        .timestamp = number_at(test, "env.currentTimestamp"),
        .randomness = number_at(test, "env.currentRandom"),
        .coinbase = number_at(test, "env.currentCoinbase"),
        .base_fee = number_at(test, "env.currentBaseFee"),
        .blob_base_fee = word_of(1), // the least, since there is no excess of blob gas
        .gas_limit = word_clamp(number_at(test, "env.currentGasLimit")),
        .chain_id = 1,
    };
    const char *address;
    json_t *fields;
    json_object_foreach(json_at(test, "pre"), address, fields) {
        load_account(arena, &vm->state, state_account(&vm->state, sample_number(address)), fields);
    }
    state_commit(&vm->state);
}

static const Access *read_access_list(Arena *arena, const json_t *list) {
    Access *accesses = ARENA_ARRAY(arena, Access, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i), *texts = json_at(entry, "storageKeys");
        Word *keys = ARENA_ARRAY(arena, Word, json_array_size(texts));
        for (size_t k = 0; k < json_array_size(texts); k++) keys[k] = state_case_number(json_array_get(texts, k));
        accesses[i] = (Access){number_at(entry, "address"), keys, json_array_size(texts)};
    }
    return accesses;
}

static const json_t *variant(const json_t *fields, const char *list, const json_t *indexes, const char *index) {
    return json_array_get(json_at(fields, list), (size_t)json_integer_value(json_at(indexes, index)));
}

static Transaction read_transaction(Arena *arena, State *state, const json_t *fields, const json_t *indexes) {
    Address sender = number_at(fields, "sender");
    bool creates = !text_of(json_at(fields, "to"))[0];
    const json_t *access_list = variant(fields, "accessLists", indexes, "data");
    uint64_t gas = word_clamp(state_case_number(variant(fields, "gasLimit", indexes, "gas")));
    assert_in_range(gas, 0, INT64_MAX);
    return (Transaction){
        .origin = sender,
        .sender = state_account(state, sender),
        .recipient = creates ? NULL : state_account(state, number_at(fields, "to")),
        .creates = creates,
        .value = state_case_number(variant(fields, "value", indexes, "value")),
        .data = sample_hex(arena, text_of(variant(fields, "data", indexes, "data"))),
        .gas = (int64_t)gas,
        .access_list = {read_access_list(arena, access_list), json_array_size(access_list)},
    };
}

// EIP-1559
static Word gas_price(const json_t *fields, Word base_fee) {
    if (json_at(fields, "gasPrice")) return number_at(fields, "gasPrice");
    Word offer = word_add(base_fee, number_at(fields, "maxPriorityFeePerGas")), cap = number_at(fields, "maxFeePerGas");
    return word_less(offer, cap) ? offer : cap;
}

static void credit(State *state, Account *account, Word price, int64_t gas) {
    state_set_balance(state, account, word_add(account->balance, word_mul(price, word_of((uint64_t)gas))));
}

Result state_case_run(Arena *arena, Vm *vm, const json_t *test, const json_t *indexes) {
    State *state = &vm->state;
    const json_t *fields = json_at(test, "transaction");
    Transaction transaction = read_transaction(arena, state, fields, indexes);
    Word price = vm->block.gas_price = gas_price(fields, vm->block.base_fee);
    credit(state, transaction.sender, word_negate(price), transaction.gas);
    if (!transaction.creates) state_set_nonce(state, transaction.sender, transaction.sender->nonce + 1);

    Result result = transaction_run(vm, &transaction);

    int64_t used = transaction_gas_used(vm, &transaction, &result);
    credit(state, transaction.sender, price, transaction.gas - used);
    credit(state, state_account(state, vm->block.coinbase), word_sub(price, vm->block.base_fee), used);
    return result;
}
