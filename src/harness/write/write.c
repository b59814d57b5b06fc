#include "harness/write/write.h"

#include "base/file.h"
#include "harness/write/examples.h"
#include "harness/write/guess.h"
#include "harness/write/handlers.h"
#include "harness/write/sample.h"
#include "harness/write/set_up.h"
#include "project/solidity/spelling.h"
#include "sandbox/setup/genesis.h"
#include "subject/parameter.h"

enum { CALLS_PER_TARGET = 16000, LEAST_CALLS = 100000, MOST_CALLS = 2000000 };

const char *harness_objection(const Subject *audit) {
    const Contract *contract = audit->contract;
    if (!audit->rules.has_attacker) return "it is a suite already";
    if (audit->scope == SCOPE_CHAIN || !contract->source || contract->is_vyper) return "it has no Solidity source";
    if (!file_exists(contract->source->absolute_path) || string_ends_with(audit->project->path, ".json"))
        return "it is an artifact, not a source file or a project";
    return version_find(contract->compiler_version) < VERSION(0, 8, 0) ? "it needs Solidity 0.8 or later" : NULL;
}

uint64_t harness_usual_calls(size_t targets) {
    return MIN(MAX(targets * CALLS_PER_TARGET, LEAST_CALLS), MOST_CALLS);
}

// Those after which the search has kept calls to the most functions.
static Sequence best_deployments(Arena *arena, const Subject *audit, BriefSearch *search) {
    Sequence best = search_deployments(search->search);
    Map scores = {0}, counted = {0};
    uint64_t best_score = 0;
    size_t cursor = 0, count = audit->deployed.count;
    for (Shared shared; count && exchange_next(&search->exchange, arena, &cursor, &shared);) {
        Sequence deployments = {shared.sequence.items, count};
        uint64_t key = sequence_hash(deployments), *score = &map_at(&scores, key)->number;
        // The last call of a sequence may be one that fails.
        for (size_t i = count; i + 1 < shared.sequence.count; i++)
            *score += map_add(&counted, hash_mix(key, shared.sequence.items[i].function->id));
        if (*score > best_score) best = deployments;
        best_score = MAX(*score, best_score);
    }
    map_free(&scores);
    map_free(&counted);
    return best;
}

typedef struct Simplifier {
    Sandbox *sandbox;
    size_t stand_ins; // that have been given out
} Simplifier;

// In an audit, any address without code answers as a stand-in. In a suite, only one that is deployed does.
static void make_plain(Simplifier *s, AbiValue *value) {
    const AbiType *type = value->type;
    FOR_EACH (item, value) make_plain(s, item);
    if (type->kind == ABI_STRING)
        value->bytes = bytes_of_string(spelling_camel_case(&s->sandbox->arena, type->name, false));
    if (type->kind != ABI_ADDRESS || sandbox_account(s->sandbox, value->word)->code->bytes.size) return;
    if (wants_contract(type))
        value->word = STAND_INS[s->stand_ins++ % COUNT_OF(STAND_INS)];
    else if (!is_stand_in(value->word) || parameter_is_taker(type))
        value->word = s->sandbox->actors->deployer;
}

// Random text is replaced, and no actor gets a role, as far as the contracts allow.
static Sequence plainer(Arena *arena, Runner *runner, Sequence deployments) {
    Sequence plain = sequence_copy(arena, deployments);
    for (size_t i = 0; i < plain.count; i++) {
        Call call = plain.items[i];
        AbiValue arguments;
        if (!abi_decode(arena, &arguments, type_with_named_items(arena, call.function->abi->inputs),
                        call_arguments(&call)))
            continue;
        example_reach(runner, (Sequence){plain.items, i});
        make_plain(&(Simplifier){runner->sandbox, 0}, &arguments);
        call.data = abi_encode(arena, call.function->abi->prefix, &arguments);
        if (example_works(runner, (Sequence){plain.items, i}, &call)) plain.items[i] = call;
    }
    runner_restart(runner, (Sequence){0});
    return plain;
}

static size_t count_entry_points(const Contract *contract) {
    size_t count = 0;
    FOR_EACH (function, &contract->abi.functions) count += function->mutability > ABI_VIEW;
    return count + (contract_is_mock(contract) ? 0 : 1000);
}

const char *harness_name_for(Arena *arena, const Subject *audit) {
    const Contract *largest = audit->audited.count ? *audit->audited.items : audit->contract;
    FOR_EACH (contract, &audit->audited)
        if (count_entry_points(*contract) > count_entry_points(largest)) largest = *contract;
    return spelling_camel_case(arena, largest->name, true);
}

// Handlers give approvals by themselves, so the search need not find those first.
static void seed_with_approvals(Binder *binder, BriefSearch *search) {
    Harness *harness = binder->harness;
    Advice advice = {0};
    vector_push(&advice.proposals, (Proposal){harness->opening, true});
    FOR_EACH (spender, &harness->bindings) {
        CallBounds bounds = {0};
        if (spender->contract && contract_has_own_code(spender->contract))
            guess_approvals(&bounds, binder, spender->value);
        Sequence approved = harness->opening;
        for (size_t i = 0; i < HARNESS_ACTORS; i++)
            approved =
                example_approve(&advice.arena, binder->sandbox, approved, &bounds, harness->bindings.items[i].value);
        if (bounds.approvals.count) vector_push(&advice.proposals, (Proposal){approved, true});
    }
    search_advise(search->search, &advice);
    advice_free(&advice);
}

static bool write(Binder *binder, Runner *runner, BriefSearch *search, WriteOptions options, Error *error) {
    Harness *harness = binder->harness;
    const Subject *audit = harness->audit;
    uint64_t calls = options.calls ?: harness_usual_calls(search_sandbox(search->search)->catalog.targets.count);
    brief_search_run(search, calls / 2);
    Sequence deployments = options.deployments.count
                               ? options.deployments
                               : plainer(&harness->arena, runner, best_deployments(&harness->arena, audit, search));
    symbols_add_all(&harness->symbols, sources_imported_by(&harness->arena, audit->project, audit->audited));
    if (!set_up_write(binder, runner, deployments, error)) return false;
    seed_with_approvals(binder, search);
    brief_search_run(search, calls / 2);
    if (options.stop && *options.stop) return FAIL(error, "the run ended first");
    handlers_write(binder, runner, search);
    return true;
}

Harness *harness_write(const Subject *audit, WriteOptions options, Error *error) {
    Harness *harness = NEW(Harness);
    harness->audit = audit;
    harness->name = harness_name_for(&harness->arena, audit);
    BriefSearch *search = brief_search_new(audit, (Kinds){0}, options.stop, error);
    Sandbox *sandbox = search ? sandbox_new_covering(audit, NULL, options.stop, error) : NULL;
    Runner runner = {.sandbox = sandbox};
    Binder binder = {harness, sandbox, .origins = {0}};
    bool is_written = sandbox && write(&binder, &runner, search, options, error);
    binder_free(&binder);
    runner_free(&runner);
    sandbox_free(sandbox);
    brief_search_free(search);
    if (is_written) return harness;
    harness_free(harness);
    return NULL;
}
