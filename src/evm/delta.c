#include "evm/delta.h"

// False if the place holds what the change replaced.
static bool describe(DeltaItem *item, const Change *change) {
    if (change->kind == CHANGE_SLOT) {
        const Slot *slot = change->slot;
        *item = (DeltaItem){CHANGE_SLOT,  slot->account->partition, slot->writer, slot->account->address, slot->key,
                            {slot->value}};
        return !word_equal(slot->value, change->old);
    }
    const Account *account = change->account;
    *item = (DeltaItem){.kind = change->kind, .partition = account->partition, .address = account->address};
    if (change->kind == CHANGE_CODE) {
        item->code = account->code;
        item->code->pins++;
        return true;
    }
    item->value = change->kind == CHANGE_NONCE ? word_of(account->nonce) : account->balance;
    return !word_equal(item->value, change->old);
}

Delta delta_capture(State *state, size_t snapshot) {
    Delta delta = {memory_resize(NULL, state->journal.count - snapshot, sizeof(DeltaItem)), 0};
    Map seen = {0};
    for (size_t i = snapshot; i < state->journal.count; i++) {
        const Change *change = &state->journal.items[i];
        // Accounts and slots are aligned, which leaves the low bits of their addresses to the kind.
        if (change->kind == CHANGE_TRANSIENT || !map_add(&seen, (uintptr_t)change->slot | change->kind)) continue;
        delta.count += describe(&delta.items[delta.count], change);
    }
    map_free(&seen);
    delta.items = memory_resize(delta.items, delta.count, sizeof(DeltaItem));
    return delta;
}

void delta_apply(State *state, Delta delta) {
    FOR_EACH (item, &delta) {
        Account *account = state_account_at(state, place_in(item->partition, item->address));
        switch (item->kind) {
        case CHANGE_BALANCE: state_set_balance(state, account, item->value); break;
        case CHANGE_NONCE: state_set_nonce(state, account, item->value.limb[0]); break;
        case CHANGE_CODE: state_set_code(state, account, item->code); break;
        default: state_set_slot(state, state_slot(state, account, item->key), item->value, item->writer);
        }
    }
}

void delta_free(Delta *delta) {
    FOR_EACH (item, delta)
        if (item->kind == CHANGE_CODE) item->code->pins--;
    free(delta->items);
    *delta = (Delta){0};
}
