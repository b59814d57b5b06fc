#include "sandbox/foundry.h"

#include "abi/value.h"
#include "evm/address.h"
#include "sandbox/genesis.h"
#include "sandbox/roles.h"
#include "sandbox/targets.h"

enum { USUAL_SENDERS = 8 };

static const char SKIP_PREFIX[] = "vm.skip() in setUp() skips ";

static const Address CREATE2_FACTORY = ADDRESS(0x4e59b448, 0x47b379578588920c, 0xa78fbf26c0b4956c);

// What the suite's getters say. A list is empty if its getter is missing or fails.
typedef struct Selection {
    Sandbox *sandbox;
    Address suite;
    AbiValue contracts, excluded_contracts, selectors, excluded_selectors;
    AbiValue artifacts, excluded_artifacts, artifact_selectors, interfaces;
} Selection;

static AbiValue ask_list(Sandbox *sandbox, Address suite, const char *signature) {
    const AbiFunction *getter = abi_find_signature(sandbox->subject->contract->abi.functions, signature);
    if (!getter || getter->outputs->count != 1 || getter->outputs->items->kind != ABI_ARRAY) return (AbiValue){0};
    Result result = sandbox_ask(sandbox, suite, getter->prefix);
    AbiValue outputs;
    bool answered = result.status == STATUS_SUCCESS &&
                    abi_decode(&sandbox->arena, &outputs, getter->outputs, bytes_copy(&sandbox->arena, result.output));
    return answered ? outputs.items[0] : (AbiValue){0};
}

// An artifact is "Name" or "path:Name".
static const Contract *artifact_called(Sandbox *sandbox, Bytes name) {
    Error unknown = {0};
    const Contract *contract = project_find(
        sandbox->subject->project, arena_substring(&sandbox->arena, (const char *)name.data, name.size), &unknown);
    error_free(&unknown);
    return contract;
}

// The item may be an address or an artifact's name, or a pair that starts with one.
static bool names(Sandbox *sandbox, const AbiValue *item, const Instance *instance) {
    if (item->type->kind == ABI_TUPLE && item->count) item = item->items;
    if (item->type->kind == ABI_STRING)
        return instance->contract && artifact_called(sandbox, item->bytes) == instance->contract;
    return word_equal(item->word, instance->address);
}

static bool lists(Sandbox *sandbox, const AbiValue *list, const Instance *instance) {
    FOR_EACH (item, list)
        if (names(sandbox, item, instance)) return true;
    return false;
}

// How often the list's pairs give this selector for the instance: a suite repeats one to make it more likely.
static size_t mentions(Sandbox *sandbox, const AbiValue *pairs, const Instance *instance, const AbiFunction *function) {
    size_t count = 0;
    FOR_EACH (pair, pairs) {
        if (pair->count != 2 || !names(sandbox, pair, instance)) continue;
        FOR_EACH (selector, &pair->items[1])
            count += function->role == ABI_FUNCTION && selector->word.limb[3] >> 32 == function->selector;
    }
    return count;
}

static void add_functions(const Selection *s, const Instance *instance, const Contract *interface) {
    Sandbox *sandbox = s->sandbox;
    const Subject *subject = sandbox->subject;
    Functions functions = subject_functions(subject, interface);
    size_t listed = 0;
    FOR_EACH (function, &functions) {
        if (function->opens) continue;
        size_t times = mentions(sandbox, &s->selectors, instance, function->abi) +
                       mentions(sandbox, &s->artifact_selectors, instance, function->abi);
        for (listed += times; times--;) vector_push(&sandbox->targets, (Target){instance->address, function});
    }
    FOR_EACH (function, &functions) {
        if (listed || function->opens || function->abi->role != ABI_FUNCTION || function_only_reads(function)) continue;
        bool is_reserved =
            word_equal(instance->address, s->suite) && role_of(&subject->settings, function->abi) != ROLE_TARGET;
        if (!is_reserved && !mentions(sandbox, &s->excluded_selectors, instance, function->abi))
            vector_push(&sandbox->targets, (Target){instance->address, function});
    }
}

static bool is_chosen(const Selection *s, const Instance *instance) {
    Sandbox *sandbox = s->sandbox;
    if (lists(sandbox, &s->selectors, instance)) return true;
    if (lists(sandbox, &s->excluded_contracts, instance) || lists(sandbox, &s->excluded_artifacts, instance))
        return false;
    if (s->contracts.count && !lists(sandbox, &s->contracts, instance)) return false;
    if (word_equal(instance->address, s->suite) && !s->contracts.count) return false;
    bool is_filtered = s->artifacts.count || s->artifact_selectors.count;
    return !is_filtered || lists(sandbox, &s->artifacts, instance) || lists(sandbox, &s->artifact_selectors, instance);
}

// A contract may have been put in place by a cheatcode, and not created.
static void note_named_addresses(Sandbox *sandbox, const AbiValue *list) {
    FOR_EACH (item, list) {
        Address address = (item->type->kind == ABI_TUPLE && item->count ? item->items : item)->word;
        const Code *code = sandbox_account(sandbox, word_to_address(address))->code;
        if (code->bytes.size) targets_add_instance(sandbox, address, sandbox_contract_of(sandbox, code), false);
    }
}

static void choose_targets(Sandbox *sandbox, Address suite) {
    Selection s = {sandbox,
                   suite,
                   .contracts = ask_list(sandbox, suite, "targetContracts()"),
                   .excluded_contracts = ask_list(sandbox, suite, "excludeContracts()"),
                   .selectors = ask_list(sandbox, suite, "targetSelectors()"),
                   .excluded_selectors = ask_list(sandbox, suite, "excludeSelectors()"),
                   .artifacts = ask_list(sandbox, suite, "targetArtifacts()"),
                   .excluded_artifacts = ask_list(sandbox, suite, "excludeArtifacts()"),
                   .artifact_selectors = ask_list(sandbox, suite, "targetArtifactSelectors()"),
                   .interfaces = ask_list(sandbox, suite, "targetInterfaces()")};
    note_named_addresses(sandbox, &s.contracts);
    note_named_addresses(sandbox, &s.selectors);
    FOR_EACH (instance, &sandbox->instances) {
        // A clone has only the interfaces that the suite gives it.
        const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, instance->address)->code);
        if (contract && contract == instance->contract && contract->kind != CONTRACT_LIBRARY && is_chosen(&s, instance))
            add_functions(&s, instance, contract);
    }
    FOR_EACH (pair, &s.interfaces) {
        if (pair->count != 2) continue;
        FOR_EACH (name, &pair->items[1]) {
            const Contract *interface = artifact_called(sandbox, name->bytes);
            if (interface) add_functions(&s, &(Instance){.address = pair->items[0].word}, interface);
        }
    }
    sandbox->adopts_new_contracts = !s.contracts.count && !s.artifacts.count;
}

static void choose_senders(Sandbox *sandbox, Address suite) {
    AbiValue chosen = ask_list(sandbox, suite, "targetSenders()"),
             excluded = ask_list(sandbox, suite, "excludeSenders()");
    FOR_EACH (sender, &chosen)
        if (!lists(sandbox, &excluded, &(Instance){.address = sender->word}))
            vector_push(&sandbox->senders, sender->word);
    sandbox->takes_any_sender = !sandbox->senders.count;
    for (uint64_t i = 0; sandbox->takes_any_sender && i < USUAL_SENDERS; i++) {
        Address sender = i < 2 ? (i ? BOB : ALICE) : word_to_address(keccak((Bytes){(const uint8_t[]){(uint8_t)i}, 1}));
        if (!lists(sandbox, &excluded, &(Instance){.address = sender})) vector_push(&sandbox->senders, sender);
    }
}

static void list_checks(Sandbox *sandbox, Address suite) {
    const Subject *subject = sandbox->subject;
    Functions functions = subject_functions(subject, subject->contract);
    FOR_EACH (function, &functions) {
        Role role = function->opens ? ROLE_FIXTURE : role_of(&subject->settings, function->abi);
        Targets *list = subject->scope == SCOPE_TESTS ? (role == ROLE_FUZZ_TEST ? &sandbox->targets : NULL)
                        : role == ROLE_PROPERTY       ? &sandbox->properties
                        : role == ROLE_OBJECTIVE      ? &sandbox->objectives
                                                      : NULL;
        if (list) vector_push(list, (Target){suite, function});
    }
    if (subject->scope != SCOPE_TESTS)
        sandbox->closing = (Target){suite, subject_find_function(subject, subject->contract, "afterInvariant()")};
}

// The usual deterministic deployer: it creates what follows a salt in its calldata, and returns the address.
static void add_create2_factory(Sandbox *sandbox) {
    Bytes code;
    if (bytes_from_hex(&sandbox->arena, &code,
                       "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe03601600081602082378035828234f"
                       "5801515603957818"
                       "2fd5b8082525050506014600cf3"))
        state_set_code(&sandbox->vm->state, sandbox_account(sandbox, CREATE2_FACTORY),
                       state_intern_code(&sandbox->vm->state, code));
}

bool foundry_is_skip(const char *message) {
    return string_starts_with(message, SKIP_PREFIX);
}

bool foundry_set_up(Sandbox *sandbox, Error *error) {
    const Subject *subject = sandbox->subject;
    const Settings *settings = &subject->settings;
    State *state = &sandbox->vm->state;
    Account *deployer = sandbox_account(sandbox, settings->deployer);
    Address suite = address_of_create(settings->deployer, 1);
    state_set_nonce(state, deployer, 1);
    state_set_balance(state, deployer, settings->suite_balance);
    state_set_balance(state, sandbox_account(sandbox, suite), settings->suite_balance);
    add_create2_factory(sandbox);
    if (!genesis_call(sandbox, suite, subject->contract, "constructor", error)) return false;
    if (!genesis_call(sandbox, suite, subject->contract, "setUp()", error)) {
        if (sandbox->cheats.is_skipped) error_format(error, "%s%s", SKIP_PREFIX, subject->name);
        return false;
    }
    list_checks(sandbox, suite);
    if (subject->scope == SCOPE_TESTS) {
        vector_push(&sandbox->senders, settings->deployer);
        return true;
    }
    choose_targets(sandbox, suite);
    choose_senders(sandbox, suite);
    return true;
}
