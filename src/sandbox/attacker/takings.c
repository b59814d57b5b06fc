#include "sandbox/attacker/takings.h"

#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/replies.h"
#include "sandbox/ledger.h"

enum { ASSET_LIMIT = 8, PAID_FIRST = 1, RECEIVED_FIRST };

// What one call did to the attacker's holding of one asset.
typedef struct Posting {
    Asset asset;
    Word change, minted;     // the first includes the second
    const Transfer *receipt; // the latest of a token from another holder; may be null
} Posting;

typedef struct Postings {
    Posting items[ASSET_LIMIT + 1]; // the last takes what does not fit
    size_t count;
    bool is_trade;
} Postings;

static bool is_positive(Word word) {
    return !word_is_zero(word) && !word_is_negative(word);
}

static void book(Postings *postings, const Transfer *transfer, bool receives) {
    Posting *posting = postings->items, *end = postings->items + postings->count;
    while (posting < end && !assets_equal(posting->asset, transfer->asset)) posting++;
    if (posting == end) *posting = (Posting){.asset = transfer->asset};
    postings->count += posting == end && postings->count < ASSET_LIMIT;
    Word amount = ledger_amount(transfer);
    posting->change = receives ? word_add(posting->change, amount) : word_sub(posting->change, amount);
    if (receives && word_is_zero(transfer->from))
        posting->minted = word_add(posting->minted, amount);
    else if (receives && transfer->asset.standard == STANDARD_ERC20)
        posting->receipt = transfer;
}

static bool is_in_entry(const Sandbox *sandbox, const Transfer *transfer, const CallRecord *entry) {
    const Record *record = &sandbox->vm->record;
    return asset_is_money(transfer->asset) && replies_entry_of(record, &record->calls.items[transfer->call]) == entry;
}

// True if a contract that the attacker made pays whoever the attacker gets something from.
static bool pays_by_proxy(Sandbox *sandbox, const Postings *postings, const CallRecord *entry) {
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (posting, postings)
        FOR_EACH (transfer, transfers)
            if (posting->receipt && word_equal(transfer->to, posting->receipt->from) &&
                !assets_equal(transfer->asset, posting->asset) && is_in_entry(sandbox, transfer, entry) &&
                sandbox_attacker_created(sandbox, transfer->from))
                return true;
    return false;
}

// What moved in one call of the tree, without those within it.
static void collect(Postings *postings, Sandbox *sandbox, const CallRecord *entry) {
    const Transfers *transfers = ledger_transfers(sandbox);
    postings->count = 0;
    FOR_EACH (transfer, transfers) {
        bool receives = is_attacker(sandbox->actors, transfer->to);
        if ((receives || is_attacker(sandbox->actors, transfer->from)) && is_in_entry(sandbox, transfer, entry))
            book(postings, transfer, receives);
    }
    bool gives = false, gets = false;
    FOR_EACH (posting, postings) {
        gives |= word_is_negative(posting->change);
        gets |= is_positive(posting->change);
    }
    postings->is_trade = gets && (gives || pays_by_proxy(sandbox, postings, entry));
}

static Word total(Sandbox *sandbox, Column column, const Posting *posting) {
    return ledger_cell(sandbox, column, &sandbox->actors->attacker, &posting->asset)->value;
}

// Returns how the number of debts changes.
static int add_to(Sandbox *sandbox, Column column, const Posting *posting, Word change) {
    Slot *cell = ledger_cell(sandbox, column, &sandbox->actors->attacker, &posting->asset);
    bool was_short = word_is_negative(cell->value);
    state_set_slot(&sandbox->vm->state, cell, word_add(cell->value, change), 0);
    return word_is_negative(cell->value) - was_short;
}

static void post(Sandbox *sandbox, const Posting *posting, bool is_trade) {
    Debts *debts = &sandbox->sequence_state.debts;
    Word change = is_trade ? posting->change : word_sub(posting->change, posting->minted);
    if (word_is_zero(change)) return;
    int more = add_to(sandbox, COLUMN_EARNED, posting, change);
    const Account *token = more && posting->asset.standard ? sandbox_account(sandbox, posting->asset.token) : NULL;
    bool was_held = token && (!token->code->bytes.size || LISTS_ADDRESS(&sandbox->catalog.endowments, token->address));
    if (!token || !token->is_remote || was_held) debts->in_all = (uint16_t)(debts->in_all + more);
    if (was_held) debts->of_own_tokens = (uint16_t)(debts->of_own_tokens + more);
    if (is_trade) return;
    debts->outside_trades = (uint16_t)(debts->outside_trades + add_to(sandbox, COLUMN_OUTSIDE_TRADES, posting, change));
    if (word_is_zero(total(sandbox, COLUMN_FIRST_MOVE, posting)))
        add_to(sandbox, COLUMN_FIRST_MOVE, posting, word_of(word_is_negative(change) ? PAID_FIRST : RECEIVED_FIRST));
}

// Either the attacker is ahead in all, or it has taken out more of a token than it put in, however it came by that.
static void find_token_gain(Sandbox *sandbox, const Posting *posting, bool is_trade) {
    const Debts *debts = &sandbox->sequence_state.debts;
    if (debts->are_unknown || !posting->receipt || !is_positive(posting->change) ||
        word_is_negative(loan_surplus(sandbox)))
        return;
    Word gain = debts->in_all ? word_of(0) : total(sandbox, COLUMN_EARNED, posting);
    // With a pool, the two halves of a trade are separate transactions, and one trade can pay for another.
    if (!is_positive(gain) && !is_trade && !sandbox->catalog.pools.count && !debts->outside_trades &&
        word_clamp(total(sandbox, COLUMN_FIRST_MOVE, posting)) == PAID_FIRST)
        gain = total(sandbox, COLUMN_OUTSIDE_TRADES, posting);
    if (!is_positive(gain)) return;
    sandbox->latest->token_gain = (TokenGain){*posting->receipt, gain};
    sandbox->sequence_state.had_token_gain = true;
}

// Posts the later calls of the tree too, before it looks for a gain: they may have paid for what this one got.
static void post_from(Sandbox *sandbox, const CallRecord *entry, size_t next) {
    const Record *record = &sandbox->vm->record;
    Postings postings;
    collect(&postings, sandbox, entry);
    FOR_EACH (posting, &postings) post(sandbox, posting, postings.is_trade);
    if (next < sandbox->latest->made.count)
        post_from(sandbox, &record->calls.items[sandbox->latest->made.items[next].record], next + 1);
    FOR_EACH (posting, &postings) find_token_gain(sandbox, posting, postings.is_trade);
}

static void count_nfts(Sandbox *sandbox, const Transfer *transfer) {
    enum { MOST = 1 << 20 };
    int32_t *taken = &sandbox->sequence_state.nfts_taken, count = (int32_t)MIN(word_clamp(transfer->amount), MOST);
    if (word_equal(transfer->from, sandbox->actors->attacker))
        *taken = MAX(*taken - count, -MOST * 1024);
    else if (!word_is_zero(transfer->from))
        *taken = MIN(*taken + count, MOST * 1024);
}

void takings_post(Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    bool has_part = false;
    FOR_EACH (transfer, transfers) {
        if (!word_equal(transfer->from, sandbox->actors->attacker) &&
            !word_equal(transfer->to, sandbox->actors->attacker))
            continue;
        has_part = true;
        if (!asset_is_money(transfer->asset)) count_nfts(sandbox, transfer);
    }
    if (has_part) post_from(sandbox, sandbox->vm->record.calls.items, 0);
}

Word takings_earned(Sandbox *sandbox, Asset asset) {
    return total(sandbox, COLUMN_EARNED, &(Posting){.asset = asset});
}
