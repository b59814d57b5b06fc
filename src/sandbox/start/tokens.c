#include "sandbox/start/tokens.h"

#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/market.h"
#include "sandbox/targets.h"
#include "subject/selectors.h"

enum { PLENTY = 100000000 };

static bool is_dealt(Sandbox *sandbox, Address token) {
    return market_is_commodity(sandbox, token, sandbox_contract_of(sandbox, sandbox_account(sandbox, token)->code));
}

// False if the token keeps no plain number for this view.
static bool add_to_view(Sandbox *sandbox, Address token, Bytes query, Word amount) {
    const LoanSlot *place = loan_find_slot(sandbox, token, query);
    if (!place) return false;
    Slot *slot = state_slot(&sandbox->vm->state, sandbox_account(sandbox, place->account), place->key);
    Word sum;
    if (word_add_wraps(&sum, slot->value, amount)) return false;
    state_set_slot(&sandbox->vm->state, slot, sum, 0);
    vector_push(&sandbox->genesis.grants, (Grant){place->account, place->key, amount});
    return true;
}

static void deal(Sandbox *sandbox, Address token) {
    Arena *arena = &sandbox->arena;
    Word amount = word_mul(market_unit(sandbox, token), word_of(PLENTY)), total = {0};
    for (size_t i = 0; i <= sandbox->senders.count; i++) {
        const Address *holder = i < sandbox->senders.count ? &sandbox->senders.items[i] : &ATTACKER_CONTRACT;
        if (!add_to_view(sandbox, token, market_encode(arena, SELECTOR_BALANCE_OF, holder, 1), amount)) break;
        total = word_add(total, amount);
    }
    if (!word_is_zero(total)) add_to_view(sandbox, token, market_encode(arena, SELECTOR_TOTAL_SUPPLY, NULL, 0), total);
}

static void bar_other_functions(Sandbox *sandbox) {
    Catalog *catalog = &sandbox->catalog;
    FOR_EACH (target, &catalog->targets) {
        const Function *function = target->function;
        if (function->is_mocks && LISTS_ADDRESS(&catalog->endowments, target->address) &&
            is_dealt(sandbox, target->address))
            catalog->is_barred[function->id] = true;
    }
    Targets all = catalog->targets;
    catalog->targets = (Targets){0};
    map_clear(&catalog->by_selector);
    FOR_EACH (target, &all)
        if (!catalog->is_barred[target->function->id]) targets_offer(sandbox, *target);
    vector_free(&all);
}

void start_deal_tokens(Sandbox *sandbox) {
    FOR_EACH (token, &sandbox->catalog.tokens) {
        if (is_dealt(sandbox, *token)) deal(sandbox, *token);
        if (!word_is_zero(market_balance(sandbox, *token, sandbox->actors->attacker)))
            vector_push(&sandbox->catalog.endowments, *token);
    }
    bar_other_functions(sandbox);
}
