#include "sandbox/foundry.h"

#include "evm/address.h"
#include "sandbox/names.h"

static bool run_step(Sandbox *sandbox, const char *signature, Address suite, Error *error) {
    const Subject *subject = sandbox->subject;
    const Function *function = subject_find_function(subject, subject->contract, signature);
    Call call = {
        .function = function, .target = suite, .sender = subject->settings.deployer, .data = function->abi->prefix};
    Outcome outcome = sandbox_run(sandbox, &call);
    if (outcome.status == STATUS_SUCCESS) return true;
    error_format(error, "%s.%s failed: ", subject->contract->name, signature);
    names_print_failure(&error->text, sandbox, outcome.status, outcome.output);
    return false;
}

// What one of the suite's getters returns; an empty list if it is missing or fails.
static AbiValue ask_list(Sandbox *sandbox, Address suite, const char *signature) {
    const AbiFunction *getter = abi_find_signature(sandbox->subject->contract->abi.functions, signature);
    if (!getter || getter->outputs->count != 1) return (AbiValue){0};
    Result result = sandbox_ask(sandbox, suite, getter->prefix);
    AbiValue outputs;
    bool answered = result.status == STATUS_SUCCESS &&
                    abi_decode(&sandbox->arena, &outputs, getter->outputs, bytes_copy(&sandbox->arena, result.output));
    return answered ? outputs.items[0] : (AbiValue){0};
}

static bool lists(const AbiValue *list, Address address) {
    FOR_EACH (item, list)
        if (word_equal(item->word, address)) return true;
    return false;
}

static void choose_targets(Sandbox *sandbox, Address suite) {
    const Subject *subject = sandbox->subject;
    AbiValue chosen = ask_list(sandbox, suite, "targetContracts()");
    FOR_EACH (instance, &sandbox->instances) {
        if (!instance->contract || instance->contract->kind == CONTRACT_LIBRARY) continue;
        bool is_suite = word_equal(instance->address, suite);
        bool is_target = chosen.count ? lists(&chosen, instance->address) : !is_suite;
        Functions functions = subject_functions(subject, instance->contract);
        FOR_EACH (function, &functions) {
            Target target = {instance->address, function};
            if (is_suite && subject_is_property(subject, function))
                vector_push(&sandbox->properties, target);
            else if (is_target && function->abi->role == ABI_FUNCTION && !function_only_reads(function) &&
                     !(is_suite && string_equal(function->abi->name, "setUp")))
                vector_push(&sandbox->targets, target);
        }
    }
}

bool foundry_set_up(Sandbox *sandbox, Error *error) {
    const Settings *settings = &sandbox->subject->settings;
    State *state = &sandbox->vm->state;
    Account *deployer = sandbox_account(sandbox, settings->deployer);
    Address suite = address_of_create(settings->deployer, 1);
    state_set_nonce(state, deployer, 1);
    state_set_balance(state, deployer, settings->suite_balance);
    state_set_balance(state, sandbox_account(sandbox, suite), settings->suite_balance);
    if (!run_step(sandbox, "constructor", suite, error) || !run_step(sandbox, "setUp()", suite, error)) return false;
    choose_targets(sandbox, suite);
    vector_push(&sandbox->senders, ALICE);
    vector_push(&sandbox->senders, BOB);
    return true;
}
