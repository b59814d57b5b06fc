#include "sandbox/setup/harness.h"

#include "abi/value.h"
#include "evm/address.h"
#include "sandbox/setup/deployer.h"
#include "sandbox/setup/selection.h"
#include "sandbox/targets.h"

static const char SKIP_PREFIX[] = "vm.skip() in setUp() skips ";

static bool read_scalar(Sandbox *sandbox, AbiValue *value, const json_t *given) {
    static const char reference[] = "DeployedContract:";
    const char *text = json_is_string(given) ? json_string_value(given) : "";
    if (json_is_boolean(given) || json_is_integer(given)) {
        value->word = word_sign_extend(word_of(json_is_true(given) ? 1 : (uint64_t)json_integer_value(given)), 64);
        return true;
    }
    if (string_starts_with(text, reference)) {
        FOR_EACH (instance, &sandbox->catalog.instances)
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

static void fund(Sandbox *sandbox, Address address, Word balance) {
    state_set_balance(&sandbox->vm->state, sandbox_account(sandbox, address), balance);
}

// A constructor may skip the suite as setUp() may.
static bool run_step(Sandbox *sandbox, const Call *call, Error *error) {
    if (set_up_run(sandbox, call, error)) return true;
    if (sandbox->latest->cheats.is_skipped) error_format(error, "%s%s", SKIP_PREFIX, sandbox->subject->name);
    return false;
}

static bool call_if_there(Sandbox *sandbox, Address address, const Contract *contract, const char *signature,
                          Error *error) {
    const Subject *subject = sandbox->subject;
    const Function *step = subject_find_function(subject, contract, signature);
    return !step ||
           run_step(sandbox, &(Call){step, address, subject->rules.set_up_sender, .data = step->abi->prefix}, error);
}

// Gives the address that it got.
static bool deploy(Sandbox *sandbox, Address *address, const Deployment *deployment, const Contract *contract,
                   Error *error) {
    const Rules *rules = &sandbox->subject->rules;
    const AbiType *inputs = contract->abi.constructor.inputs;
    AbiValue arguments = abi_zero(&sandbox->arena, inputs);
    if (!deployment->takes_zeros && !read_value(sandbox, &arguments, inputs, deployment->arguments, error))
        return FAIL_WITHIN(error, "the configuration cannot deploy %s", deployment->contract);
    Call call = {subject_functions(sandbox->subject, contract).items, deployment->address, rules_creator(rules),
                 deployment->value, .data = abi_encode(&sandbox->arena, (Bytes){0}, &arguments)};
    const Account *deployer = sandbox_account(sandbox, call.sender);
    *address = word_is_zero(call.target) ? address_of_create(call.sender, deployer->nonce) : call.target;
    fund(sandbox, *address, deployment->balance);
    // The deployer need not be able to afford what the configuration gives.
    if (rules->payment != PAYMENT_FREE) fund(sandbox, call.sender, word_add(deployer->balance, call.value));
    return run_step(sandbox, &call, error);
}

static bool make_deployment(Sandbox *sandbox, const Deployment *deployment, Error *error) {
    const Subject *subject = sandbox->subject;
    const Rules *rules = &subject->rules;
    if (!deployment->contract) return set_up_create(sandbox, deployment->address, deployment->creation, error);
    bool is_own = string_equal(deployment->contract, subject->contract->unique_name);
    const Contract *contract = is_own ? subject->contract : project_find(subject->project, deployment->contract, error);
    if (!contract) return FAIL_WITHIN(error, "the configuration cannot deploy %s", deployment->contract);
    Address address;
    if (!deploy(sandbox, &address, deployment, contract, error)) return false;
    if (rules->has_block_each) {
        Block *block = &sandbox->vm->block;
        block->number = word_add(block->number, word_of(1));
        block->timestamp = word_add(block->timestamp, word_of(1));
    }
    if (deployment->is_harness) vector_push(&sandbox->catalog.harnesses, address);
    if (deployment->is_target)
        targets_add(sandbox, address, contract, deployment->is_harness || rules->checks_all_contracts);
    if (deployment->has_set_up && !call_if_there(sandbox, address, contract, "setUp()", error)) return false;
    if (deployment->is_script && !call_if_there(sandbox, address, contract, "run()", error)) return false;
    return !rules->asks_harness || selection_ask(sandbox, address, error);
}

// The usual deterministic deployer: it creates what follows a salt in its calldata, and returns the address.
static void add_create2_factory(Sandbox *sandbox) {
    Bytes code;
    if (bytes_from_hex(&sandbox->arena, &code,
                       "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe03601600081602082378035828234f"
                       "58015156039578182fd5b8082525050506014600cf3"))
        state_set_code(&sandbox->vm->state, sandbox_account(sandbox, CREATE2_FACTORY),
                       state_intern_code(&sandbox->vm->state, code));
}

bool harness_is_skip(const char *message) {
    return string_starts_with(message, SKIP_PREFIX);
}

const char *harness_failed_step(const Subject *subject, const char *message) {
    if (harness_is_skip(message)) return "setUp()";
    if (!string_starts_with(message, subject->contract->name)) return NULL;
    message += strlen(subject->contract->name);
    return string_starts_with(message, ".setUp() ")       ? "setUp()"
           : string_starts_with(message, ".constructor ") ? "constructor()"
                                                          : NULL;
}

bool harness_is_undecided(const char *message) {
    return string_starts_with(string_seek(message, ' '), SET_UP_UNDECIDED);
}

bool harness_set_up(Sandbox *sandbox, Error *error) {
    const Rules *rules = &sandbox->subject->rules;
    FOR_EACH (sender, &rules->senders) vector_push(&sandbox->senders, *sender);
    FOR_EACH (account, &rules->funded) fund(sandbox, *account, rules->funds);
    if (rules->deployer_nonce)
        state_set_nonce(&sandbox->vm->state, sandbox_account(sandbox, rules_creator(rules)), rules->deployer_nonce);
    if (rules->has_create2_factory) add_create2_factory(sandbox);
    FOR_EACH (deployment, &rules->deployments)
        if (!make_deployment(sandbox, deployment, error)) return false;
    if (!rules->targets_all_contracts || rules->has_attacker) return true;
    sandbox->catalog.adopts_new_contracts = true;
    FOR_EACH (instance, &sandbox->catalog.instances) {
        const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, instance->address)->code);
        if (contract && contract->kind != CONTRACT_LIBRARY)
            targets_add(sandbox, instance->address, contract, rules->checks_all_contracts);
    }
    return true;
}
