#include "sandbox/attacker/loan.h"

#include "sandbox/attacker/market.h"
#include "sandbox/attacker/stand_in_token.h"
#include "sandbox/probe.h"
#include "sandbox/transact.h"

enum { MARK = 0x5a55a7, TRIED_SLOTS = 16, UNLENT_SHARE_BITS = 3 };

static Slot *slot_of(Sandbox *sandbox, const LoanSlot *loan_slot) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, loan_slot->account), loan_slot->key);
}

// In the attacker's storage, beside its books, so that it is rolled back with them.
static Slot *debt(Sandbox *sandbox) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, ATTACKER_CONTRACT), WORD_MAX);
}

static void add_to(Sandbox *sandbox, Slot *slot, Word amount) {
    state_set_slot(&sandbox->vm->state, slot, word_add(slot->value, amount), 0);
}

const LoanSlot *loan_find_slot(Sandbox *sandbox, Address token, Bytes query) {
    Probe probe = probe_begin_unseen(sandbox, NULL);
    Word expected = word_add(word_at(sandbox_check(sandbox, token, query).output, 0), word_of(MARK));
    const Record *record = &sandbox->vm->record;
    Slot *read[TRIED_SLOTS];
    size_t count = MIN(record->slots.count, TRIED_SLOTS);
    for (size_t i = 0; i < count; i++) read[i] = record->slots.items[record->slots.count - 1 - i].slot;
    probe_end(&probe);

    for (size_t i = 0; i < count; i++) {
        size_t before = state_snapshot(&sandbox->vm->state);
        add_to(sandbox, read[i], word_of(MARK));
        bool is_it = word_equal(word_at(sandbox_ask(sandbox, token, query), 0), expected);
        state_rollback(&sandbox->vm->state, before);
        if (is_it)
            return arena_copy(&sandbox->arena, &(LoanSlot){token, read[i]->account->address, read[i]->key},
                              sizeof(LoanSlot));
    }
    return NULL;
}

bool loan_is_available(const Sandbox *sandbox) {
    if (!sandbox->catalog.tokens.count) return false;
    const Subject *subject = sandbox->subject;
    bool is_dependency = subject->scope == SCOPE_SET_UP;
    if (subject->scope == SCOPE_CONTRACT)
        FOR_EACH (function, &subject->deployed)
            is_dependency |= (*function)->contract != subject->contract && market_is_token((*function)->contract);
    return is_dependency || sandbox->catalog.pools.count || sandbox->overlay.chain;
}

const LoanSlot *loan_slot_of(Sandbox *sandbox, Address token) {
    const Code *code = sandbox_account(sandbox, token)->code;
    if (!code->bytes.size) return NULL;
    uint64_t key = hash_mix(word_hash(token), code->family);
    const MapValue *known = map_find(&sandbox->loan_slots, key);
    if (known) return known->pointer;
    // Invented shares would upset the books of whatever they are shares of.
    if (sandbox->subject->scope == SCOPE_SET_UP && !sandbox->overlay.chain && !market_is_plain(sandbox, token) &&
        !market_wraps_ether(sandbox, token))
        return NULL;
    Arena arena = {0};
    const LoanSlot *loan_slot =
        loan_find_slot(sandbox, token, market_encode(&arena, SELECTOR_BALANCE_OF, &sandbox->actors->attacker, 1));
    arena_free(&arena);
    if (loan_slot) map_at(&sandbox->loan_slots, key)->pointer = (void *)loan_slot;
    return loan_slot;
}

// Not all of it: whoever holds every share of a vault can set its price.
Word loan_limit(Sandbox *sandbox, Address token) {
    if (market_wraps_ether(sandbox, token)) return ACTOR_BALANCE;
    Word supply = market_supply(sandbox, token);
    if (word_bit_length(supply) > LOAN_BITS) return word_mask(LOAN_BITS);
    return word_sub(supply, word_shr(supply, UNLENT_SHARE_BITS));
}

void loan_grant(Sandbox *sandbox, const Loan *loan) {
    SequenceState *sequence_state = &sandbox->sequence_state;
    const LoanSlot *loan_slot = loan_slot_of(sandbox, loan->token);
    if (!loan_slot || (sequence_state->loan_slot && sequence_state->loan_slot != loan_slot)) return;
    sequence_state->loan_slot = loan_slot;
    sequence_state->assumptions |= ASSUME_LOAN;
    add_to(sandbox, slot_of(sandbox, loan_slot), loan->amount);
    add_to(sandbox, debt(sandbox), loan->amount);
    if (word_less(loan_limit(sandbox, loan->token), debt(sandbox)->value))
        sequence_state->assumptions |= ASSUME_BALANCE;
}

Word loan_surplus(Sandbox *sandbox) {
    const LoanSlot *loan_slot = sandbox->sequence_state.loan_slot;
    return loan_slot ? word_sub(slot_of(sandbox, loan_slot)->value, debt(sandbox)->value) : word_of(0);
}

bool loan_upsets(Sandbox *sandbox, const Contract *contract) {
    const LoanSlot *loan_slot = sandbox->sequence_state.loan_slot;
    if (!loan_slot) return false;
    FOR_EACH (resident, &sandbox->subject->project->residents)
        if (resident->contract == contract && word_equal(resident->address, loan_slot->token)) return true;
    return contract == sandbox_contract_of(sandbox, sandbox_account(sandbox, loan_slot->token)->code);
}
