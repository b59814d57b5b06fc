#include "harness/write/handlers.h"

#include "harness/snippets.h"
#include "harness/write/arguments.h"
#include "harness/write/guess.h"
#include "harness/write/inference.h"
#include "harness/write/set_up.h"
#include "oracle/standards/check.h"
#include "project/solidity/spelling.h"
#include "subject/selectors.h"

enum { VARIANT_LIMIT = 2, INSTANCE_LIMIT = 3 };

typedef struct Handler {
    Target target;
    CallBounds bounds;
    bool is_privileged;
} Handler;

typedef struct Writer {
    Binder *binder;
    Harness *harness;
    Runner *runner;
    const Tally *tallies;
    VECTOR(Handler) handlers;
    Map written; // each handler's body, and each function that is left out
} Writer;

static void omit(Writer *w, const Function *function, const char *why) {
    if (map_add(&w->written, function->id))
        vector_push(&w->harness->omissions,
                    (Omission){arena_printf(&w->harness->arena, "%s.%s", function->contract->name, function->abi->name),
                               why, false});
}

static const char *callee_of(Writer *w, const Target *target) {
    Arena *arena = &w->harness->arena;
    const Binding *binding = binder_find(w->binder, target->address);
    const Contract *contract = target->function->contract;
    if (binding->contract == contract) return binding->name;
    return arena_printf(arena, "%s(payable(%s))", contract->name, arguments_plain(arena, binding));
}

static const char *approvals_of(Writer *w, const Handler *handler) {
    Arena *arena = &w->harness->arena;
    Text text = {0};
    FOR_EACH (approval, &handler->bounds.approvals) {
        const char *spender = approval->spender_view
                                  ? arena_printf(arena, "address(%s.%s(actor))", callee_of(w, &handler->target),
                                                 approval->spender_view->name)
                                  : arguments_plain(arena, binder_find(w->binder, approval->spender));
        text_printf(&text, "allow%s(%s, %s);\n", approval->is_for_all ? "Nfts" : "Tokens",
                    arguments_plain(arena, binder_find(w->binder, approval->token)), spender);
    }
    return text_finish(&text, arena);
}

static void write_handler(Writer *w, const Handler *handler) {
    Arena *arena = &w->harness->arena;
    const Target *target = &handler->target;
    const Function *function = target->function;
    const CallBounds *bounds = &handler->bounds;
    bool is_privileged = handler->is_privileged;
    SpelledCall call;
    const char *objection = arguments_spell(&call, w->binder, bounds, false);
    if (!objection && is_privileged && !binder_bind(w->binder, bounds->sender, false))
        objection = "its caller's address is a secret";
    if (objection) {
        omit(w, function, objection);
        return;
    }
    const char *body = arena_printf(arena, "%s%s%s.%s%s;\n", approvals_of(w, handler), call.statements,
                                    callee_of(w, target), function->abi->name, call.ending);
    if (!map_add(&w->written, hash_mix(hash_string(body), function->abi->selector))) return;
    if (is_privileged) set_up_fund(w->binder, bounds->sender);
    const char *heading =
        is_privileged
            ? arena_printf(arena, "(%s) external asRole(%s)", call.parameters + (*call.parameters ? strlen(", ") : 0),
                           arguments_plain(arena, binder_find(w->binder, bounds->sender)))
            : arena_printf(arena, "(uint256 actorSeed%s) external asActor(actorSeed)", call.parameters);
    const char *name = binder_new_name(
        w->binder, arena_printf(arena, "%s_%s", binder_find(w->binder, target->address)->name, function->abi->name));
    harness_put(w->harness, (HarnessPart){is_privileged ? PART_PRIVILEGED : PART_MEMBER, name,
                                          arena_printf(arena, "function %s%s {\n%s}", name, heading, body),
                                          function->contract, .is_models = false});
}

static bool signs_permits(const Target *target) {
    AbiFunctions functions = target->function->contract->abi.functions;
    return target->function->abi->selector == SELECTOR_PERMIT && abi_find_signature(functions, "nonces(address)") &&
           abi_find_signature(functions, "DOMAIN_SEPARATOR()");
}

static void add_snippet(Writer *w, const Target *target, const char *snippet) {
    Arena *arena = &w->harness->arena;
    const char *variable = binder_find(w->binder, target->address)->name;
    harness_put(w->harness,
                (HarnessPart){PART_MEMBER, binder_new_name(w->binder, arena_printf(arena, "%s_%s", variable, snippet)),
                              snippet_named(arena, snippet, variable), target->function->contract, .is_models = false});
}

static size_t count_earlier_instances(const Writer *w, const Target *target) {
    size_t count = 0;
    for (const Target *other = w->runner->sandbox->catalog.targets.items; other < target; other++)
        count += other->function == target->function;
    return count;
}

// The user's own contracts, and the controls of its mocks, such as an oracle's price.
static bool is_wanted(Writer *w, const Target *target) {
    const Function *function = target->function;
    if (function->abi->role != ABI_FUNCTION || function_only_reads(function) ||
        count_earlier_instances(w, target) >= INSTANCE_LIMIT ||
        !(function->is_mocks || subject_is_about(w->harness->audit, function->contract) ||
          contract_has_own_code(function->contract)))
        return false;
    const char *objection = !binder_find(w->binder, target->address) ? "the set-up keeps no name for its contract"
                            : !binder_import(w->binder, function->contract) ? "its contract cannot be imported"
                            : !spelling_is_identifier(function->abi->name)  ? "its name is a keyword"
                            : string_starts_with(function->abi->name, "upgradeTo")
                                ? "after an upgrade to other code, no property means anything"
                                : NULL;
    if (objection) omit(w, function, objection);
    return !objection;
}

static void add_from_examples(Writer *w, Target target, Examples *examples) {
    for (size_t i = 0; i < VARIANT_LIMIT && examples->count; i++)
        vector_push(&w->handlers,
                    (Handler){target, inference_run(w->binder, w->runner, examples), examples->are_privileged});
}

static void name_accounts(AbiValue *value, Address account) {
    FOR_EACH (item, value) name_accounts(item, account);
    if (value->type->kind == ABI_ADDRESS) value->word = account;
}

// True if a plain call of it succeeds for one of the contracts, and not for an actor.
static bool is_for_contracts(Writer *w, Target target) {
    Arena *arena = &w->harness->arena;
    const AbiFunction *abi = target.function->abi;
    AbiValue arguments = abi_zero(arena, abi->inputs);
    name_accounts(&arguments, w->harness->bindings.items->value);
    Call call = {target.function, target.address, w->harness->bindings.items->value,
                 .data = abi_encode(arena, abi->prefix, &arguments)};
    if (example_works(w->runner, w->harness->opening, &call)) return false;
    FOR_EACH (binding, &w->harness->bindings) {
        call.sender = binding->value;
        if (binding->contract && example_works(w->runner, w->harness->opening, &call)) return true;
    }
    return false;
}

static void add_by_guess(Writer *w, Target target) {
    const Function *function = target.function;
    const Tally *tally = &w->tallies[function->id];
    if (function->abi == contract_initialiser(function->contract))
        omit(w, function, "it is an initialiser that nobody can call again");
    else if ((tally->is_reached && !tally_successes(tally)) || is_for_contracts(w, target))
        omit(w, function, "it succeeded only when another contract called it");
    else if (!function->is_mocks)
        vector_push(&w->handlers, (Handler){target, guess_bounds(w->binder, target), false});
}

// A struct of which just one value works at the start identifies something, such as a market. Other calls then mean
// that one too, whatever their examples had made up.
static const Bound *usual_struct(const Writer *w, const AbiType *type) {
    FOR_EACH (handler, &w->handlers)
        FOR_EACH (argument, &handler->bounds.arguments)
            if (handler->bounds.is_at_start && type->kind == ABI_TUPLE && bound_is_constant(argument) &&
                string_equal(argument->value->type->internal_type, type->internal_type))
                return argument;
    return NULL;
}

static void write_handlers(Writer *w) {
    FOR_EACH (handler, &w->handlers) {
        FOR_EACH (argument, &handler->bounds.arguments)
            if (!handler->bounds.is_at_start) *argument = *(usual_struct(w, argument->value->type) ?: argument);
        write_handler(w, handler);
    }
}

static const struct {
    const TokenStandard *standard;
    const char *snippet, *claim;
} STANDARD_PROPERTIES[] = {
    {&ERC20_STANDARD, "supplyCoversBalances", "the actors hold no more than the total supply"},
    {&ERC4626_STANDARD, "sharesAreBacked", "all shares together are worth no more than the assets"},
    {&ERC4626_STANDARD, "roundTripGainsNothing", "a deposit that is redeemed at once gains nothing"},
    {&ERC4626_STANDARD, "redeemsOnlyOwnShares", "nobody may redeem more shares than they have"},
    {&ERC721_STANDARD, "ownersHaveBalances", "an owner's balance counts each token that it owns"},
    {&ERC1155_STANDARD, "batchAgreesWithBalances", "balanceOfBatch agrees with balanceOf"},
};

static bool follows(const Contract *contract, const TokenStandard *standard) {
    for (const uint32_t *mark = standard->marks; *mark; mark++)
        if (!abi_find_selector(contract->abi.functions, *mark)) return false;
    return true;
}

static void write_properties(Harness *harness) {
    Arena *arena = &harness->arena;
    FOR_EACH (binding, &harness->bindings) {
        if (!binding->contract || !subject_is_about(harness->audit, binding->contract)) continue;
        for (size_t i = 0; i < COUNT_OF(STANDARD_PROPERTIES); i++) {
            const TokenStandard *standard = STANDARD_PROPERTIES[i].standard;
            const char *snippet = STANDARD_PROPERTIES[i].snippet;
            if (follows(binding->contract, standard))
                harness_put(harness,
                            (HarnessPart){PART_PROPERTY, arena_printf(arena, "%s_%s", binding->name, snippet),
                                          snippet_named(arena, snippet, binding->name), binding->contract,
                                          arena_printf(arena, "%s: %s", standard->name, STANDARD_PROPERTIES[i].claim),
                                          .is_models = false});
        }
    }
}

void handlers_write(Binder *binder, Runner *runner, BriefSearch *search) {
    Harness *harness = binder->harness;
    Writer w = {binder, harness, runner, search_results(search->search)->tallies, .handlers = {0}};
    const Targets *targets = &runner->sandbox->catalog.targets;
    size_t count = targets->count; // calls may create more
    Arena arena = {0};
    Examples *examples = examples_collect(&arena, runner, harness, &search->exchange);
    for (size_t i = 0; i < count; i++) {
        if (!is_wanted(&w, &targets->items[i])) continue;
        Target target = targets->items[i];
        if (signs_permits(&target) && binder_find(binder, target.address)->contract == target.function->contract)
            add_snippet(&w, &target, "permit");
        else if (examples[i].count)
            add_from_examples(&w, target, &examples[i]);
        else
            add_by_guess(&w, target);
    }
    write_handlers(&w);
    harness_put(harness, (HarnessPart){PART_MEMBER, "passTime", snippet_named(&harness->arena, "passTime", ""),
                                       .is_models = false});
    write_properties(harness);
    runner_restart(runner, (Sequence){0});
    vector_free(&w.handlers);
    map_free(&w.written);
    arena_free(&arena);
}
