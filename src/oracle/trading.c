#include "oracle/trading.h"

#include <math.h>

#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/market.h"

// Rounding always favours a pool. A protocol's fee does not: it is minted as shares, when others are.
static const double ROUNDING = 1e-12, PROTOCOL_FEE = 1e-2;

enum { RESERVE_BITS = 112, PROBED_PLACES = 32 };

// What one account got of one asset, less what it gave.
typedef struct Net {
    Address asset, holder;
    Word amount;
} Net;

typedef struct Books {
    Sandbox *sandbox;
    VECTOR(Net) nets;
    bool pool_has_paid;
    VECTOR(Address) pools;    // that were found by how they behave
    VECTOR(Address) handouts; // assets that the attacker got as any account could
} Books;

double trading_share_value(Sandbox *sandbox, Address address) {
    Pool pool;
    if (!market_read_pool(sandbox, &pool, address)) return 0;
    double product = 1;
    for (size_t side = 0; side < 2; side++)
        product *= fmin(word_to_double(pool.reserves[side]),
                        word_to_double(market_balance(sandbox, pool.tokens[side], address)));
    return sqrt(product) / fmax(word_to_double(market_supply(sandbox, address)), 1);
}

static bool is_pool(const Sandbox *sandbox, Address address) {
    FOR_EACH (pool, &sandbox->pools)
        if (word_equal(*pool, address)) return true;
    return false;
}

static Word takings_of(Runner *runner, const Call *call, Transfers *transfers) {
    runner_push(runner, call);
    ledger_list_transfers(transfers, &runner->sandbox->vm->record);
    Address caller = call->relayed ? ATTACKER_CONTRACT : call->sender;
    Word takings = word_of(0);
    FOR_EACH (transfer, transfers) {
        if (word_equal(transfer->from, caller)) return word_of(0);
        if (word_equal(transfer->to, caller)) takings = word_add(takings, transfer->amount);
    }
    return takings;
}

bool trading_is_handout(Runner *runner, const Call *call) {
    size_t count = runner->calls.count;
    Transfers transfers = {0};
    Call again = *call;
    again.time_delay = again.block_delay = 0;
    Call others = again;
    others.sender = BOB;
    others.relayed = false;
    Word share = takings_of(runner, call, &transfers);
    bool is_handout = !word_is_zero(share) && word_is_zero(takings_of(runner, &again, &transfers)) &&
                      word_equal(takings_of(runner, &others, &transfers), share);
    runner_truncate(runner, count);
    vector_free(&transfers);
    return is_handout;
}

// What the attacker gives and gets in one call, over all assets.
typedef struct Terms {
    Word given, got;
} Terms;

static Terms terms_of(Sandbox *sandbox, const Call *call) {
    Terms terms = {0};
    Transfers transfers = {0};
    sandbox_run(sandbox, call);
    ledger_list_transfers(&transfers, &sandbox->vm->record);
    FOR_EACH (transfer, &transfers) {
        if (is_attacker(transfer->from)) terms.given = word_add(terms.given, transfer->amount);
        if (is_attacker(transfer->to)) terms.got = word_add(terms.got, transfer->amount);
    }
    vector_free(&transfers);
    return terms;
}

static bool is_exchange(Terms terms) {
    return !word_is_zero(terms.given) && !word_is_zero(terms.got);
}

// Doubles or halves a balance, or the first number that is packed in a slot.
static void scale(Sandbox *sandbox, const DeltaItem *place, bool doubles) {
    State *state = &sandbox->vm->state;
    Account *account = sandbox_account(sandbox, place->address);
    Slot *slot = place->kind == CHANGE_SLOT ? state_slot(state, account, place->key) : NULL;
    Word value = slot ? slot->value : account->balance, number = word_and(value, word_mask(RESERVE_BITS));
    value = doubles ? word_add(value, number) : word_sub(value, word_shr(number, 1));
    if (slot)
        state_set_slot(state, slot, value, 0);
    else
        state_set_balance(state, account, value);
}

// True if the call is an exchange whose price comes from something that the exchange itself moves, such as a reserve.
// A fixed price does not, nor one that is taken from elsewhere.
static bool moves_own_price(Sandbox *sandbox, const Call *call) {
    Snapshot before = sandbox_snapshot(sandbox);
    Terms terms = terms_of(sandbox, call);
    Delta moved = is_exchange(terms) ? delta_capture(&sandbox->vm->state, before.journal) : (Delta){0};
    sandbox_rollback(sandbox, &before);
    bool is_moved = false;
    for (size_t i = 0; i < 2 * MIN(moved.count, PROBED_PLACES) && !is_moved; i++) {
        const DeltaItem *place = &moved.items[i / 2];
        if (is_attacker(place->address) || (place->kind != CHANGE_SLOT && place->kind != CHANGE_BALANCE)) continue;
        scale(sandbox, place, i % 2);
        Terms other = terms_of(sandbox, call);
        sandbox_rollback(sandbox, &before);
        is_moved = is_exchange(other) && word_equal(other.given, terms.given) != word_equal(other.got, terms.got);
    }
    delta_free(&moved);
    return is_moved;
}

static void add(Books *books, Address asset, Address holder, Word amount) {
    if (is_attacker(holder)) holder = ATTACKER;
    FOR_EACH (net, &books->nets) {
        if (!word_equal(net->asset, asset) || !word_equal(net->holder, holder)) continue;
        net->amount = word_add(net->amount, amount);
        return;
    }
    vector_push(&books->nets, (Net){asset, holder, amount});
}

static void book(Books *books, TokenTransfer transfer) {
    add(books, transfer.token, transfer.from, word_negate(transfer.amount));
    add(books, transfer.token, transfer.to, transfer.amount);
    books->pool_has_paid |= is_pool(books->sandbox, transfer.from);
}

// Who mints or burns in this call to a token: the contract that asked for that, or else the token. For the shares of a
// pool, it is nobody.
static Address issuer_of(const Books *books, const CallRecord *call) {
    if (is_pool(books->sandbox, call->recipient->address)) return word_of(0);
    return is_attacker(call->sender->address) ? call->recipient->address : call->sender->address;
}

// Wrapping ether emits no transfer, so it is booked here as the exchange that it is.
static void book_transaction(Books *books) {
    const Record *record = &books->sandbox->vm->record;
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (!ledger_read_transfer(record, log, &transfer)) continue;
        if (word_is_zero(transfer.from)) transfer.from = issuer_of(books, &record->calls.items[log->call]);
        if (word_is_zero(transfer.to)) transfer.to = issuer_of(books, &record->calls.items[log->call]);
        book(books, transfer);
    }
    FOR_EACH (call, &record->calls) {
        if (call->undone || call->opcode == OP_DELEGATECALL || word_is_zero(call->value)) continue;
        Address from = call->sender->address, to = call->recipient->address;
        if (market_wraps_ether(books->sandbox, to))
            add(books, to, from, call->value);
        else if (!market_wraps_ether(books->sandbox, from))
            book(books, (TokenTransfer){LEDGER_ETHER, from, to, call->value});
    }
}

// True if the holder has gained one asset and lost another.
static bool has_exchanged(const Books *books, Address holder) {
    bool gains = false, loses = false;
    FOR_EACH (net, &books->nets) {
        if (!word_equal(net->holder, holder) || word_is_zero(net->amount)) continue;
        loses |= word_is_negative(net->amount);
        gains |= !word_is_negative(net->amount);
    }
    return gains && loses;
}

static bool lists(const Address *items, size_t count, Address address) {
    for (size_t i = 0; i < count; i++)
        if (word_equal(items[i], address)) return true;
    return false;
}

static bool is_attackers_to_spend(const Books *books, Address asset) {
    const LoanSlot *loan_slot = books->sandbox->sequence_state.loan_slot;
    return word_equal(asset, LEDGER_ETHER) || (loan_slot && word_equal(asset, loan_slot->token)) ||
           lists(books->handouts.items, books->handouts.count, asset);
}

static bool has_victim(const Books *books) {
    const Sandbox *sandbox = books->sandbox;
    FOR_EACH (net, &books->nets) {
        if (!word_is_negative(net->amount) || is_pool(sandbox, net->holder)) continue;
        bool is_new_share = word_is_zero(net->holder) && is_pool(sandbox, net->asset);
        bool is_own = is_attacker(net->holder) && is_attackers_to_spend(books, net->asset);
        bool is_traded =
            lists(books->pools.items, books->pools.count, net->holder) && has_exchanged(books, net->holder);
        if (!is_new_share && !is_own && !is_traded) return true;
    }
    return false;
}

// The call just run moved its own price, so whoever took the other side of it is a pool.
static void note_pools(Books *books) {
    Books alone = {.sandbox = books->sandbox};
    book_transaction(&alone);
    FOR_EACH (net, &alone.nets)
        if (!is_attacker(net->holder) && has_exchanged(&alone, net->holder)) vector_push(&books->pools, net->holder);
    books->pool_has_paid |= books->pools.count > 0;
    vector_free(&alone.nets);
}

static void note_handout(Books *books) {
    Transfers transfers = {0};
    ledger_list_transfers(&transfers, &books->sandbox->vm->record);
    FOR_EACH (transfer, &transfers) vector_push(&books->handouts, transfer->token);
    vector_free(&transfers);
}

typedef struct PoolStanding {
    double value;
    Word supply;
} PoolStanding;

static void review_call(Runner *runner, const Call *call, Books *books, TradeReview *review) {
    Sandbox *sandbox = runner->sandbox;
    PoolStanding before[MARKET_POOL_LIMIT];
    size_t count = sandbox->pools.count;
    for (size_t i = 0; i < count; i++)
        before[i] = (PoolStanding){trading_share_value(sandbox, sandbox->pools.items[i]),
                                   market_supply(sandbox, sandbox->pools.items[i])};
    bool is_handout = trading_is_handout(runner, call), is_with_pool = moves_own_price(sandbox, call);
    runner_push(runner, call);
    if (is_handout)
        note_handout(books);
    else
        book_transaction(books);
    if (is_with_pool) note_pools(books);
    for (size_t i = 0; i < count; i++) {
        Address pool = sandbox->pools.items[i];
        double loss = before[i].value ? 1 - trading_share_value(sandbox, pool) / before[i].value : 0;
        double tolerance = word_equal(before[i].supply, market_supply(sandbox, pool)) ? ROUNDING : PROTOCOL_FEE;
        if (loss > tolerance && loss > review->loss) *review = (TradeReview){false, call, pool, loss};
    }
}

TradeReview trading_review(Runner *runner, Sequence sequence) {
    TradeReview review = {0};
    Books books = {.sandbox = runner->sandbox};
    runner_truncate(runner, books.sandbox->subject->deployed.count);
    for (size_t i = runner->calls.count; i < sequence.count; i++) {
        const Call *call = &sequence.items[i];
        if (is_attacker(call->sender))
            review_call(runner, call, &books, &review);
        else
            runner_push(runner, call);
    }
    review.is_ordinary = books.pool_has_paid && !review.culprit && !has_victim(&books);
    vector_free(&books.nets);
    vector_free(&books.pools);
    vector_free(&books.handouts);
    return review;
}
