#include "sandbox/ledger.h"

const Transfers *ledger_transfers(Sandbox *sandbox) {
    Latest *latest = sandbox->latest;
    if (!latest->has_transfers) {
        latest->transfers.count = 0;
        transfers_read(&latest->transfers, &sandbox->vm->record, sandbox->actors);
        latest->has_transfers = true;
    }
    return &latest->transfers;
}

static Account *books_of(Sandbox *sandbox) {
    return sandbox_account(sandbox, ATTACKER_CONTRACT);
}

ALWAYS_INLINE Slot *cell(State *state, Account *books, Column column, const Address *holder, const Asset *asset) {
    Word key = {{word_hash(*holder), 0, 0, column << 8 | asset->standard}};
    if (asset->standard != STANDARD_ETHER) {
        key.limb[1] = word_hash(asset->token);
        key.limb[2] = word_hash(asset->id);
    }
    return state_find_slot(state, books, &key, false);
}

Slot *ledger_cell(Sandbox *sandbox, Column column, const Address *holder, const Asset *asset) {
    return cell(&sandbox->vm->state, books_of(sandbox), column, holder, asset);
}

void ledger_post(Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    State *state = &sandbox->vm->state;
    Account *books = transfers->count ? books_of(sandbox) : NULL;
    FOR_EACH (transfer, transfers) {
        Slot *debited = cell(state, books, COLUMN_NET, &transfer->from, &transfer->asset);
        Slot *credited = cell(state, books, COLUMN_NET, &transfer->to, &transfer->asset);
        state_set_slot(state, debited, word_sub(debited->value, ledger_amount(transfer)), 0);
        state_set_slot(state, credited, word_add(credited->value, ledger_amount(transfer)), 0);
    }
}
