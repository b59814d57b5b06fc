#include "sandbox/ledger.h"

#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/replies.h"
#include "sandbox/attacker/stand_in_token.h"

enum { ASSET_LIMIT = 8, AMOUNT_BITS = 240 }; // larger amounts count as this large, so that sums keep their sign

typedef enum Column { COLUMN_ALL = 1, COLUMN_OUTSIDE_TRADES, COLUMN_FIRST_MOVE } Column;
enum { PAID_FIRST = 1, RECEIVED_FIRST };

// What one transaction did to the attacker's holding of one asset.
typedef struct Posting {
    Address asset;
    Word change, minted; // the first includes the second
    uint32_t log;
} Posting;

typedef struct Moves {
    Posting items[ASSET_LIMIT + 1]; // the last takes what does not fit
    size_t count;
    bool is_trade;
} Moves;

bool ledger_read_transfer(const Record *record, const Log *log, TokenTransfer *transfer) {
    const CallRecord *emitter = &record->calls.items[log->call];
    if (log->topic_count != 3 || !word_equal(log->topics[0], TRANSFER_TOPIC) || emitter->undone) return false;
    *transfer = (TokenTransfer){emitter->recipient->address, log->topics[1], log->topics[2], word_at(log->data, 0)};
    return true;
}

static bool read_payment(const CallRecord *call, TokenTransfer *transfer) {
    if (word_is_zero(call->value) || call->undone || call->opcode == OP_DELEGATECALL) return false;
    *transfer = (TokenTransfer){LEDGER_ETHER, call->sender->address, call->recipient->address, call->value};
    return true;
}

void ledger_list_transfers(Transfers *transfers, const Record *record) {
    TokenTransfer transfer;
    transfers->count = 0;
    FOR_EACH (call, &record->calls)
        if (read_payment(call, &transfer)) vector_push(transfers, transfer);
    FOR_EACH (log, &record->logs)
        if (ledger_read_transfer(record, log, &transfer) && !word_is_zero(transfer.amount))
            vector_push(transfers, transfer);
}

static bool is_positive(Word word) {
    return !word_is_zero(word) && !word_is_negative(word);
}

static Posting *book(Moves *moves, TokenTransfer transfer) {
    bool receives = is_attacker(transfer.to);
    if (receives == is_attacker(transfer.from) || word_is_zero(transfer.amount)) return NULL;
    Posting *move = moves->items;
    while (move < moves->items + moves->count && !word_equal(move->asset, transfer.token)) move++;
    if (move == moves->items + moves->count) *move = (Posting){.asset = transfer.token};
    if (move == moves->items + moves->count && moves->count < ASSET_LIMIT) moves->count++;
    Word amount = word_bit_length(transfer.amount) > AMOUNT_BITS ? word_mask(AMOUNT_BITS) : transfer.amount;
    move->change = receives ? word_add(move->change, amount) : word_sub(move->change, amount);
    if (receives && word_is_zero(transfer.from)) move->minted = word_add(move->minted, amount);
    return receives ? move : NULL;
}

// What moved in the transaction's own call or in one re-entry, without the re-entries within that.
static void collect(Moves *moves, const Record *record, const CallRecord *entry) {
    TokenTransfer transfer;
    moves->count = 0;
    FOR_EACH (call, &record->calls)
        if (read_payment(call, &transfer) && replies_entry_of(record, call) == entry) book(moves, transfer);
    FOR_EACH (log, &record->logs) {
        if (!ledger_read_transfer(record, log, &transfer) ||
            replies_entry_of(record, &record->calls.items[log->call]) != entry)
            continue;
        Posting *move = book(moves, transfer);
        if (move && !word_is_zero(transfer.from)) move->log = (uint32_t)(log - record->logs.items) + 1;
    }
    bool gives = false, gets = false;
    FOR_EACH (move, moves) {
        gives |= word_is_negative(move->change);
        gets |= is_positive(move->change);
    }
    moves->is_trade = gives && gets;
}

static Slot *cell(Sandbox *sandbox, Address asset, Column column) {
    asset.limb[3] = column;
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, ATTACKER_CONTRACT), asset);
}

// Returns how the number of debts changes.
static int add_to(Sandbox *sandbox, Address asset, Column column, Word change) {
    Slot *slot = cell(sandbox, asset, column);
    bool was_short = word_is_negative(slot->value);
    state_set_slot(&sandbox->vm->state, slot, word_add(slot->value, change), 0);
    return word_is_negative(slot->value) - was_short;
}

static void post_move(Sandbox *sandbox, const Posting *move, bool is_trade) {
    Debts *debts = &sandbox->sequence_state.debts;
    Word change = is_trade ? move->change : word_sub(move->change, move->minted);
    if (word_is_zero(change)) return;
    int more = add_to(sandbox, move->asset, COLUMN_ALL, change);
    const Account *token =
        more && !word_equal(move->asset, LEDGER_ETHER) ? sandbox_account(sandbox, move->asset) : NULL;
    if (!token || !token->is_remote) debts->in_all = (uint16_t)(debts->in_all + more);
    if (token && !token->code->bytes.size) debts->of_stand_ins = (uint16_t)(debts->of_stand_ins + more);
    if (is_trade) return;
    debts->outside_trades =
        (uint16_t)(debts->outside_trades + add_to(sandbox, move->asset, COLUMN_OUTSIDE_TRADES, change));
    Slot *first = cell(sandbox, move->asset, COLUMN_FIRST_MOVE);
    if (word_is_zero(first->value))
        state_set_slot(&sandbox->vm->state, first, word_of(word_is_negative(change) ? PAID_FIRST : RECEIVED_FIRST), 0);
}

// Either the attacker is ahead in all, or it has taken out more of a token than it put in, however it came by that.
static void find_token_gain(Sandbox *sandbox, const Posting *move, bool is_trade) {
    const Debts *debts = &sandbox->sequence_state.debts;
    if (debts->are_unknown || !move->log || !is_positive(move->change) || word_is_negative(loan_surplus(sandbox)))
        return;
    Word gain = debts->in_all ? word_of(0) : cell(sandbox, move->asset, COLUMN_ALL)->value;
    // With a pool, the two halves of a trade are separate transactions, and one trade can pay for another.
    if (!is_positive(gain) && !is_trade && !sandbox->pools.count && !debts->outside_trades &&
        word_clamp(cell(sandbox, move->asset, COLUMN_FIRST_MOVE)->value) == PAID_FIRST)
        gain = cell(sandbox, move->asset, COLUMN_OUTSIDE_TRADES)->value;
    if (is_positive(gain)) sandbox->token_gain = (TokenGain){true, move->asset, gain, move->log - 1};
}

// Posts the re-entries too, before it looks for a gain: they may have paid for what this entry got.
static void post_from(Sandbox *sandbox, const CallRecord *entry) {
    const Record *record = &sandbox->vm->record;
    Moves moves;
    collect(&moves, record, entry);
    FOR_EACH (move, &moves) post_move(sandbox, move, moves.is_trade);
    for (const CallRecord *next = entry + 1; sandbox->replies_used && next <= vector_last(&record->calls); next++) {
        if (next->sender->native != NATIVE_ATTACKER) continue;
        post_from(sandbox, next);
        break;
    }
    FOR_EACH (move, &moves) find_token_gain(sandbox, move, moves.is_trade);
}

void ledger_post(Sandbox *sandbox) {
    post_from(sandbox, sandbox->vm->record.calls.items);
    sandbox->sequence_state.had_token_gain |= sandbox->token_gain.is_present;
}
