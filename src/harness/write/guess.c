#include "harness/write/guess.h"

#include "harness/write/numbers.h"
#include "sandbox/attacker/market.h"
#include "sandbox/targets.h"
#include "subject/parameter.h"
#include "subject/selectors.h"
#include "subject/wiring.h"

static void guess_address(Binder *binder, Bound *bound) {
    const AbiType *type = bound->value->type;
    Address *choices = ARENA_ARRAY(&binder->harness->arena, Address, CHOICE_LIMIT);
    bound->choices.items = choices;
    FOR_EACH (binding, &binder->harness->bindings)
        if (binding->contract && bound->choices.count < CHOICE_LIMIT &&
            (wiring_fits(binder->harness->audit->project, type, binding->contract) ||
             (parameter_is_token(type) && market_is_token(binding->contract))))
            choices[bound->choices.count++] = binding->value;
    bound->kind = bound->choices.count ? BOUND_AMONG : wants_contract(type) ? BOUND_NONE : BOUND_ACTOR;
}

// A list gets one item, but a proof none.
static Bound guess(Binder *binder, const AbiType *type) {
    Arena *arena = &binder->harness->arena;
    size_t count = type->kind == ABI_ARRAY         ? type->items->kind != ABI_FIXED_BYTES
                   : type->kind >= ABI_FIXED_ARRAY ? type->count
                                                   : 0;
    Bound bound = {BOUND_NONE, arena_copy(arena, &(AbiValue){.type = type}, sizeof(AbiValue)),
                   ARENA_ARRAY(arena, Bound, count), .count = count};
    for (size_t i = 0; i < count; i++) bound.items[i] = guess(binder, abi_item_type(type, i));
    if (type->kind == ABI_ADDRESS) guess_address(binder, &bound);
    if (type->kind == ABI_UINT && !type->members) numbers_guess(&bound);
    bound.low = word_of(0);
    return bound;
}

static bool knows_of(Binder *binder, Address contract, Address other) {
    const Binding *binding = binder_find(binder, contract);
    const char *asked = arena_printf(&binder->harness->arena, "(d.%s))", binding ? binding->name : "");
    FOR_EACH (origin, &binder->origins)
        if (word_equal(origin->value, other) && origin->expression && strstr(origin->expression, asked)) return true;
    return holds_address(sandbox_account(binder->sandbox, contract)->code->bytes, other);
}

void guess_approvals(CallBounds *bounds, Binder *binder, Address spender) {
    bounds->approvals.items = ARENA_ARRAY(&binder->harness->arena, Approval, APPROVAL_LIMIT);
    const Binding *own = binder_find(binder, spender);
    bool is_plain_token = own && market_is_token(own->contract) && market_is_plain(binder->sandbox, spender);
    for (int must_know = 1; must_know >= 0 && !bounds->approvals.count && !is_plain_token; must_know--) {
        FOR_EACH (token, &binder->harness->bindings) {
            bool is_for_all = targets_find(binder->sandbox, token->value, SELECTOR_APPROVE_ALL);
            bool is_token = is_for_all || (targets_find(binder->sandbox, token->value, SELECTOR_APPROVE) &&
                                           targets_find(binder->sandbox, token->value, SELECTOR_ALLOWANCE));
            if (is_token && token != own && bounds->approvals.count < APPROVAL_LIMIT &&
                (!must_know || knows_of(binder, spender, token->value)))
                bounds->approvals.items[bounds->approvals.count++] =
                    (Approval){token->value, spender, NULL, is_for_all};
        }
    }
}

CallBounds guess_bounds(Binder *binder, Target target) {
    const AbiFunction *abi = target.function->abi;
    CallBounds bounds = {.target = target.address,
                         .arguments = guess(binder, type_with_named_items(&binder->harness->arena, abi->inputs)),
                         .paid = guess(binder, &PAID_TYPE)};
    if (abi->mutability != ABI_PAYABLE) bounds.paid.kind = BOUND_FIXED;
    if (!selector_handles_tokens(abi->selector) && strstr(abi->signature, "uint"))
        guess_approvals(&bounds, binder, target.address);
    return bounds;
}
