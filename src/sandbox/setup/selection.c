#include "sandbox/setup/selection.h"

#include "abi/value.h"
#include "sandbox/print/names.h"
#include "sandbox/rule_check.h"
#include "sandbox/setup/deployer.h"
#include "sandbox/setup/fixtures.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

enum { USUAL_SENDER_COUNT = 8 };

// What the suite's getters say. A list is empty if its getter is missing or fails.
typedef struct Selection {
    Sandbox *sandbox;
    Address suite;
    AbiValue contracts, excluded_contracts, selectors, excluded_selectors;
    AbiValue artifacts, excluded_artifacts, artifact_selectors, interfaces;
} Selection;

static AbiValue ask_with(Sandbox *sandbox, Address suite, const char *signature, Bytes arguments) {
    const AbiFunction *getter = abi_find_signature(sandbox->subject->contract->abi.functions, signature);
    if (!getter || getter->outputs->count != 1 || getter->outputs->items->kind != ABI_ARRAY) return (AbiValue){0};
    Result result = sandbox_check(sandbox, suite, bytes_join(&sandbox->arena, getter->prefix, arguments));
    AbiValue outputs;
    bool answered = result.status == STATUS_SUCCESS &&
                    abi_decode(&sandbox->arena, &outputs, getter->outputs, bytes_copy(&sandbox->arena, result.output));
    return answered ? outputs.items[0] : (AbiValue){0};
}

static AbiValue ask_list(Sandbox *sandbox, Address suite, const char *signature) {
    return ask_with(sandbox, suite, signature, (Bytes){0});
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
        for (listed += times; times--;) targets_offer(sandbox, (Target){instance->address, function});
    }
    FOR_EACH (function, &functions) {
        if (listed || function->opens || function->abi->role != ABI_FUNCTION || function_only_reads(function)) continue;
        if (function->role == ROLE_TARGET && !mentions(sandbox, &s->excluded_selectors, instance, function->abi))
            targets_offer(sandbox, (Target){instance->address, function});
    }
}

// True if one of the list's pairs gives the instance any selector.
static bool has_selectors(Sandbox *sandbox, const AbiValue *pairs, const Instance *instance) {
    FOR_EACH (pair, pairs)
        if (pair->count == 2 && pair->items[1].count && names(sandbox, pair, instance)) return true;
    return false;
}

static bool passes_artifact_filters(const Selection *s, const Instance *instance) {
    Sandbox *sandbox = s->sandbox;
    if (lists(sandbox, &s->excluded_artifacts, instance)) return false;
    return !(s->artifacts.count || s->artifact_selectors.count) || lists(sandbox, &s->artifacts, instance) ||
           lists(sandbox, &s->artifact_selectors, instance);
}

static bool is_chosen(const Selection *s, const Instance *instance) {
    Sandbox *sandbox = s->sandbox;
    // For forge, even to exclude some of a contract's functions is to choose the rest.
    if (has_selectors(sandbox, &s->selectors, instance) || has_selectors(sandbox, &s->artifact_selectors, instance) ||
        has_selectors(sandbox, &s->excluded_selectors, instance))
        return true;
    if (word_equal(instance->address, s->suite)) return lists(sandbox, &s->contracts, instance);
    return !lists(sandbox, &s->excluded_contracts, instance) &&
           (!s->contracts.count || lists(sandbox, &s->contracts, instance)) && passes_artifact_filters(s, instance);
}

// Only the lists of artifacts apply to what a sequence creates.
static void bar_functions(const Selection *s) {
    Sandbox *sandbox = s->sandbox;
    if (!s->artifacts.count && !s->excluded_artifacts.count && !s->artifact_selectors.count) return;
    FOR_EACH (contract, &sandbox->subject->project->contracts) {
        Instance any = {.contract = *contract};
        bool is_listed = has_selectors(sandbox, &s->artifact_selectors, &any);
        bool passes = passes_artifact_filters(s, &any);
        Functions functions = subject_functions(sandbox->subject, *contract);
        FOR_EACH (function, &functions)
            sandbox->catalog.is_barred[function->id] =
                is_listed ? !mentions(sandbox, &s->artifact_selectors, &any, function->abi) : !passes;
    }
}

// Each item must name a contract, and each selector beside it one of that contract's functions.
static bool check_list(Sandbox *sandbox, const char *getter, const AbiValue *list, Error *error) {
    FOR_EACH (item, list) {
        bool is_pair = item->type->kind == ABI_TUPLE && item->count == 2;
        const AbiValue *name = is_pair ? item->items : item;
        if (is_pair && name->type->kind == ABI_ADDRESS && !item->items[1].count) continue;
        const Contract *contract =
            name->type->kind == ABI_STRING
                ? artifact_called(sandbox, name->bytes)
                : sandbox_contract_of(sandbox, sandbox_account(sandbox, word_to_address(name->word))->code);
        bool is_known = contract;
        for (size_t i = 0; is_known && is_pair && i < item->items[1].count; i++)
            is_known =
                abi_find_selector(contract->abi.functions, (uint32_t)(item->items[1].items[i].word.limb[3] >> 32));
        if (is_known) continue;
        error_format(error, "%s of %s names a %s that is not there: ", getter, sandbox->subject->contract->name,
                     contract ? "function" : "contract");
        abi_print_value(&error->text, item, names_of(sandbox));
        return false;
    }
    return true;
}

// A contract may have been put in place by a cheatcode, and not created.
static void note_named_addresses(Sandbox *sandbox, const AbiValue *list) {
    FOR_EACH (item, list) {
        Address address = (item->type->kind == ABI_TUPLE && item->count ? item->items : item)->word;
        const Code *code = sandbox_account(sandbox, word_to_address(address))->code;
        if (code->bytes.size) targets_add_instance(sandbox, address, sandbox_contract_of(sandbox, code), false);
    }
}

static bool choose_targets(Sandbox *sandbox, Address suite, Error *error) {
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
    if (!check_list(sandbox, "targetArtifacts()", &s.artifacts, error) ||
        !check_list(sandbox, "excludeArtifacts()", &s.excluded_artifacts, error) ||
        !check_list(sandbox, "targetArtifactSelectors()", &s.artifact_selectors, error) ||
        !check_list(sandbox, "targetSelectors()", &s.selectors, error) ||
        !check_list(sandbox, "excludeSelectors()", &s.excluded_selectors, error))
        return false;
    note_named_addresses(sandbox, &s.contracts);
    note_named_addresses(sandbox, &s.selectors);
    FOR_EACH (instance, &sandbox->catalog.instances) {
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
    sandbox->catalog.adopts_new_contracts = !s.contracts.count;
    bar_functions(&s);
    return true;
}

static void choose_senders(Sandbox *sandbox, Address suite) {
    const Address never[] = {word_of(0), CHEATS_ADDRESS, CONSOLE_ADDRESS, CREATE2_FACTORY};
    AbiValue chosen = ask_list(sandbox, suite, "targetSenders()"),
             excluded = ask_list(sandbox, suite, "excludeSenders()");
    for (size_t i = 0; i < COUNT_OF(never); i++) vector_push(&sandbox->senders.excluded, never[i]);
    FOR_EACH (sender, &excluded) vector_push(&sandbox->senders.excluded, sender->word);
    // While any sender is taken, the rules refuse just those that are excluded.
    sandbox->senders.takes_any = true;
    FOR_EACH (sender, &chosen)
        if (rule_allows_sender(sandbox, sender->word)) vector_push(&sandbox->senders, sender->word);
    sandbox->senders.takes_any = !sandbox->senders.count;
    for (uint64_t i = 0; sandbox->senders.takes_any && sandbox->senders.count < USUAL_SENDER_COUNT; i++) {
        Address sender = i < 2 ? (i ? sandbox->actors->bob : sandbox->actors->alice)
                               : word_to_address(keccak((Bytes){(const uint8_t[]){(uint8_t)i}, 1}));
        if (rule_allows_sender(sandbox, sender)) vector_push(&sandbox->senders, sender);
    }
}

static void list_checks(Sandbox *sandbox, Address suite) {
    const Subject *subject = sandbox->subject;
    Functions functions = subject_functions(subject, subject->contract);
    FOR_EACH (function, &functions) {
        if (function->role == ROLE_PROPERTY) vector_push(&sandbox->catalog.properties, (Target){suite, function});
        if (function->role == ROLE_OBJECTIVE) vector_push(&sandbox->catalog.objectives, (Target){suite, function});
    }
    sandbox->catalog.closing = (Target){suite, subject_find_function(subject, subject->contract, "afterInvariant()")};
}

// Makes the calls that the suite wants made before its one test.
static bool prepare_test(Sandbox *sandbox, Address suite, Bytes test, Error *error) {
    const Subject *subject = sandbox->subject;
    uint8_t selector[WORD_SIZE] = {0};
    memcpy(selector, test.data, SELECTOR_SIZE);
    AbiValue calls = ask_with(sandbox, suite, "beforeTestSetup(bytes4)", (Bytes){selector, sizeof selector});
    FOR_EACH (data, &calls) {
        const AbiFunction *abi = abi_dispatch(&subject->contract->abi, data->bytes);
        const Function *function = subject_find_function(subject, subject->contract, abi ? abi->signature : "fallback");
        if (!set_up_run(sandbox, &(Call){function, suite, subject->rules.actors.deployer, .data = data->bytes}, error))
            return FAIL_WITHIN(error, "beforeTestSetup for %s", abi_dispatch(&subject->contract->abi, test)->name);
    }
    return true;
}

bool selection_ask(Sandbox *sandbox, Address suite, Error *error) {
    const Rules *rules = &sandbox->subject->rules;
    fixtures_read(sandbox, suite);
    if (rules->is_stateless) return !rules->prepared.size || prepare_test(sandbox, suite, rules->prepared, error);
    list_checks(sandbox, suite);
    choose_senders(sandbox, suite);
    return choose_targets(sandbox, suite, error);
}
