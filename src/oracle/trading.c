#include "oracle/trading.h"

#include <math.h>

#include "sandbox/loan.h"
#include "sandbox/market.h"

// Rounding always favours a pool. A protocol's fee does not: it is minted as shares, when others are.
static const double ROUNDING = 1e-12, PROTOCOL_FEE = 1e-2;

// What one account got of one asset, less what it gave.
typedef struct Net {
    Address asset, holder;
    Word amount;
} Net;

typedef struct Books {
    Sandbox *sandbox;
    VECTOR(Net) nets;
    bool pool_has_paid;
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

// Wrapping ether emits no transfer, so it is booked here as the exchange that it is.
static void book_transaction(Books *books) {
    const Record *record = &books->sandbox->vm->record;
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (ledger_read_transfer(record, log, &transfer)) book(books, transfer);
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

static bool has_victim(const Books *books) {
    const Sandbox *sandbox = books->sandbox;
    FOR_EACH (net, &books->nets) {
        if (!word_is_negative(net->amount) || is_pool(sandbox, net->holder)) continue;
        bool is_new_share = word_is_zero(net->holder) && is_pool(sandbox, net->asset);
        bool is_own =
            is_attacker(net->holder) && (word_equal(net->asset, LEDGER_ETHER) ||
                                         (sandbox->scene.purse && word_equal(net->asset, sandbox->scene.purse->token)));
        if (!is_new_share && !is_own) return true;
    }
    return false;
}

typedef struct Standing {
    double value;
    Word supply;
} Standing;

static void review_call(Runner *runner, const Call *call, Books *books, TradeReview *review) {
    Sandbox *sandbox = runner->sandbox;
    Standing before[MARKET_POOL_LIMIT];
    size_t count = sandbox->pools.count;
    for (size_t i = 0; i < count; i++)
        before[i] = (Standing){trading_share_value(sandbox, sandbox->pools.items[i]),
                               market_supply(sandbox, sandbox->pools.items[i])};
    runner_push(runner, call);
    book_transaction(books);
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
    if (!books.sandbox->pools.count) return review;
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
    return review;
}
