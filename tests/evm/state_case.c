#include "state_case.h"

#include "check.h"
#include "evm/inclusion.h"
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

// Older forks' blocks lack some fields.
static Word number_or_zero(const json_t *object, const char *path) {
    return json_at(object, path) ? number_at(object, path) : word_of(0);
}

void state_case_load(Arena *arena, Vm *vm, const json_t *test) {
    vm->block = (Block){
        .number = number_at(test, "env.currentNumber"),
        .timestamp = number_at(test, "env.currentTimestamp"),
        .randomness = number_at(test, vm->fork < FORK_PARIS ? "env.currentDifficulty" : "env.currentRandom"),
        .coinbase = number_at(test, "env.currentCoinbase"),
        .base_fee = number_at(test, "env.currentBaseFee"),
        .blob_base_fee = inclusion_blob_price(vm->fork, word_clamp(number_or_zero(test, "env.currentExcessBlobGas"))),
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

// For a case that comes without its signed transaction.
static Envelope read_envelope(Arena *arena, const json_t *fields, const json_t *indexes) {
    if (json_at(fields, "blobVersionedHashes") || json_at(fields, "authorizationList"))
        fail_msg("a case with blobs or authorizations needs its txbytes");
    bool creates = !text_of(json_at(fields, "to"))[0], has_price = json_at(fields, "gasPrice");
    const json_t *access_list = variant(fields, "accessLists", indexes, "data");
    uint64_t gas = word_clamp(state_case_number(variant(fields, "gasLimit", indexes, "gas")));
    return (Envelope){
        .content =
            {
                .origin = number_at(fields, "sender"),
                .creates = creates,
                .value = state_case_number(variant(fields, "value", indexes, "value")),
                .data = sample_hex(arena, text_of(variant(fields, "data", indexes, "data"))),
                .gas = (int64_t)MIN(gas, INT64_MAX),
                .access_list = {read_access_list(arena, access_list), json_array_size(access_list)},
            },
        .recipient = creates ? word_of(0) : number_at(fields, "to"),
        .nonce = word_clamp(number_at(fields, "nonce")),
        .max_fee = number_at(fields, has_price ? "gasPrice" : "maxFeePerGas"),
        .max_priority_fee = number_at(fields, has_price ? "gasPrice" : "maxPriorityFeePerGas"),
    };
}

bool state_case_run(Arena *arena, Vm *vm, const json_t *test, const json_t *expected, Error *error) {
    Envelope envelope;
    const char *signed_bytes = json_string_at(expected, "txbytes");
    if (!signed_bytes)
        envelope = read_envelope(arena, json_at(test, "transaction"), json_at(expected, "indexes"));
    else if (!envelope_decode(arena, &envelope, sample_hex(arena, signed_bytes), error))
        return false;
    if (!inclusion_check(vm, &envelope, 0, error)) return false;
    inclusion_run(vm, &envelope);
    return true;
}
