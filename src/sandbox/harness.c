#include "sandbox/harness.h"

#include "abi/value.h"
#include "sandbox/genesis.h"
#include "sandbox/targets.h"

static bool read_scalar(Sandbox *sandbox, AbiValue *value, const json_t *given) {
    static const char reference[] = "DeployedContract:";
    const char *text = json_is_string(given) ? json_string_value(given) : "";
    if (json_is_boolean(given) || json_is_integer(given)) {
        value->word = word_sign_extend(word_of(json_is_true(given) ? 1 : (uint64_t)json_integer_value(given)), 64);
        return true;
    }
    if (string_starts_with(text, reference)) {
        FOR_EACH (instance, &sandbox->instances)
            if (instance->contract && string_equal(instance->contract->name, text + strlen(reference)))
                value->word = instance->address;
        return !word_is_zero(value->word);
    }
    Bytes bytes;
    if (value->type->kind == ABI_FIXED_BYTES || value->type->kind == ABI_ADDRESS) {
        bool is_hex = *text && bytes_from_hex(&sandbox->arena, &bytes, text) && bytes.size <= WORD_SIZE;
        if (is_hex) value->word = value->type->kind == ABI_ADDRESS ? word_of_bytes(bytes) : word_at(bytes, 0);
        return is_hex || word_parse(&value->word, text);
    }
    if (!word_parse(&value->word, text + (*text == '-'))) return false;
    if (*text == '-') value->word = word_negate(value->word);
    return true;
}

// Medusa's spelling: numbers in strings, bytes in hexadecimal, and a struct as an object.
static bool read_value(Sandbox *sandbox, AbiValue *value, const AbiType *type, const json_t *given, Error *error) {
    *value = (AbiValue){.type = type, .count = type->kind == ABI_ARRAY ? json_array_size(given) : type->count};
    bool is_read = given || type->kind == ABI_TUPLE;
    if (abi_is_scalar(type))
        is_read = read_scalar(sandbox, value, given);
    else if (type->kind == ABI_STRING)
        value->bytes = (is_read = json_is_string(given)) ? bytes_of_string(json_string_value(given)) : (Bytes){0};
    else if (type->kind == ABI_BYTES)
        is_read = json_is_string(given) && bytes_from_hex(&sandbox->arena, &value->bytes, json_string_value(given));
    if (!is_read) return FAIL(error, "it needs a valid %s for its parameter \"%s\"", type->canonical, type->name);
    if (type->kind < ABI_FIXED_ARRAY) value->count = 0;
    value->items = ARENA_ARRAY(&sandbox->arena, AbiValue, value->count);
    for (size_t i = 0; i < value->count; i++) {
        const AbiType *item = abi_item_type(type, i);
        const json_t *part = json_is_object(given) ? json_object_get(given, item->name) : json_array_get(given, i);
        if (!read_value(sandbox, &value->items[i], item, part, error)) return false;
    }
    return true;
}

static bool deploy_fixture(Sandbox *sandbox, const Fixture *fixture, Error *error) {
    const Subject *subject = sandbox->subject;
    if (!fixture->contract) return genesis_create(sandbox, fixture->address, fixture->creation, error);
    bool is_own = string_equal(fixture->contract, subject->contract->name);
    const Contract *contract = is_own ? subject->contract : project_find(subject->project, fixture->contract, error);
    AbiValue arguments;
    if (!contract || !read_value(sandbox, &arguments, contract->abi.constructor.inputs, fixture->arguments, error))
        return FAIL_WITHIN(error, "the configuration cannot deploy %s", fixture->contract);
    Call call = {subject_functions(subject, contract).items,
                 fixture->address,
                 subject->settings.deployer,
                 fixture->value,
                 abi_encode(&sandbox->arena, (Bytes){0}, &arguments),
                 .gas = 0};
    // The deployer need not be able to afford what the configuration gives.
    Account *deployer = sandbox_account(sandbox, call.sender);
    state_set_balance(&sandbox->vm->state, deployer, word_add(deployer->balance, call.value));
    if (!genesis_run(sandbox, &call, error)) return false;
    Address address = sandbox->vm->record.calls.items->recipient->address;
    if (subject->settings.dialect == DIALECT_MEDUSA) {
        Block *block = &sandbox->vm->block;
        block->number = word_add(block->number, word_of(1));
        block->timestamp = word_add(block->timestamp, word_of(1));
    }
    if (!fixture->is_harness) return true;
    targets_add(sandbox, address, contract, true);
    bool has_set_up = subject->settings.dialect == DIALECT_ECHIDNA && contract_is_test(contract);
    return !has_set_up || genesis_call(sandbox, address, contract, "setUp()", error);
}

bool harness_set_up(Sandbox *sandbox, Error *error) {
    const Settings *settings = &sandbox->subject->settings;
    FOR_EACH (sender, &settings->senders) vector_push(&sandbox->senders, *sender);
    if (!sandbox->senders.count) return FAIL(error, "the configuration has no sender");
    FOR_EACH (sender, &sandbox->senders)
        state_set_balance(&sandbox->vm->state, sandbox_account(sandbox, *sender), settings->sender_balance);
    state_set_balance(&sandbox->vm->state, sandbox_account(sandbox, settings->deployer), settings->sender_balance);
    FOR_EACH (fixture, &settings->fixtures)
        if (!deploy_fixture(sandbox, fixture, error)) return false;
    sandbox->adopts_new_contracts = settings->targets_all_contracts;
    FOR_EACH (instance, &sandbox->instances)
        if (settings->targets_all_contracts && instance->contract && instance->contract->kind != CONTRACT_LIBRARY)
            targets_add(sandbox, instance->address, instance->contract, false);
    return true;
}
