#include "oracle/trading.h"

#include <math.h>

#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "sandbox/probe.h"

// Rounding always favours a pool. A protocol's fee does not: it is minted as shares, when others are.
static const double ROUNDING = 1e-12, PROTOCOL_FEE = 1e-2;

enum { RESERVE_BITS = 112, PROBED_PLACES = 32 };

typedef struct Books {
    Sandbox *sandbox;
    Nets nets;
    bool pool_has_paid;
    const Call *others_trade; // the latest with a pool
    VECTOR(Address) pools;    // that were found by how they behave
    VECTOR(Asset) handouts;   // what the attacker got as any account could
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
    return LISTS_ADDRESS(&sandbox->catalog.pools, address);
}

static Dealings dealings_of(Sandbox *sandbox, const Call *call) {
    sandbox_run(sandbox, call);
    return transfers_dealings(ledger_transfers(sandbox), call_actor(call, sandbox->actors));
}

// What the call pays its caller for nothing.
static Word takings_of(Sandbox *sandbox, const Call *call) {
    Dealings dealings = dealings_of(sandbox, call);
    return dealings.payment ? word_of(0) : dealings.got;
}

bool trading_is_handout(Sandbox *sandbox, const Call *call) {
    Call again = *call;
    again.time_delay = again.block_delay = 0;
    Call others = again;
    others.sender = sandbox->actors->bob;
    others.relayed = false;
    Probe probe = probe_begin(sandbox);
    Word share = takings_of(sandbox, call);
    bool is_handout = !word_is_zero(share) && word_is_zero(takings_of(sandbox, &again)) &&
                      word_equal(takings_of(sandbox, &others), share);
    probe_end(&probe);
    return is_handout;
}

static bool is_exchange(Dealings dealings) {
    return dealings.payment && dealings.receipt;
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
    Probe probe = probe_begin(sandbox);
    Dealings terms = dealings_of(sandbox, call);
    Delta moved = is_exchange(terms) ? delta_capture(&sandbox->vm->state, probe.before.journal) : (Delta){0};
    size_t tried = 0;
    bool is_moved = false;
    for (size_t i = 0; i < 2 * moved.count && tried < 2 * (size_t)PROBED_PLACES && !is_moved; i++) {
        const DeltaItem *place = &moved.items[i / 2];
        if (is_attacker(sandbox->actors, place->address) ||
            (place->kind != CHANGE_SLOT && place->kind != CHANGE_BALANCE))
            continue;
        probe_rewind(&probe);
        scale(sandbox, place, i % 2);
        Dealings other = dealings_of(sandbox, call);
        is_moved = is_exchange(other) && word_equal(other.given, terms.given) != word_equal(other.got, terms.got);
        tried++;
    }
    probe_end(&probe);
    delta_free(&moved);
    return is_moved;
}

// Who mints or burns in this call to a token: the contract that asked for that, or else the token. For the shares of a
// pool, it is nobody.
static Address issuer_of(const Books *books, const CallRecord *call) {
    if (is_pool(books->sandbox, call->recipient->address)) return word_of(0);
    return is_attacker(books->sandbox->actors, call->sender->address) ? call->recipient->address
                                                                      : call->sender->address;
}

// Wrapping ether need not emit a transfer, so it is booked here as the exchange that it is.
static void book_transaction(Books *books) {
    Sandbox *sandbox = books->sandbox;
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers) {
        Address from = transfer->from, to = transfer->to;
        if (transfer->asset.standard == STANDARD_ERC20) {
            if ((word_is_zero(from) || word_is_zero(to)) && market_wraps_ether(sandbox, transfer->asset.token))
                continue;
            Address issuer = issuer_of(books, &sandbox->vm->record.calls.items[transfer->call]);
            if (word_is_zero(from)) from = issuer;
            if (word_is_zero(to)) to = issuer;
        } else if (transfer->asset.standard != STANDARD_ETHER || market_wraps_ether(sandbox, from)) {
            continue;
        } else if (market_wraps_ether(sandbox, to)) {
            nets_add(&books->nets, asset_of_token(to), from, transfer->amount);
            continue;
        }
        nets_add(&books->nets, transfer->asset, from, word_negate(transfer->amount));
        nets_add(&books->nets, transfer->asset, to, transfer->amount);
        books->pool_has_paid |= is_pool(sandbox, from);
    }
}

static bool is_attackers_to_spend(const Books *books, Asset asset) {
    FOR_EACH (handout, &books->handouts)
        if (assets_equal(*handout, asset)) return true;
    const LoanSlot *loan_slot = books->sandbox->sequence_state.loan_slot;
    return asset.standard == STANDARD_ETHER || LISTS_ADDRESS(&books->sandbox->catalog.endowments, asset.token) ||
           (loan_slot && word_equal(asset.token, loan_slot->token));
}

static bool has_victim(const Books *books) {
    const Sandbox *sandbox = books->sandbox;
    FOR_EACH (net, &books->nets) {
        if (!word_is_negative(net->amount) || is_pool(sandbox, net->holder)) continue;
        bool is_new_share = word_is_zero(net->holder) && is_pool(sandbox, net->asset.token);
        bool is_own = is_attacker(sandbox->actors, net->holder) && is_attackers_to_spend(books, net->asset);
        bool is_traded = LISTS_ADDRESS(&books->pools, net->holder) && nets_show_exchange(&books->nets, net->holder);
        if (!is_new_share && !is_own && !is_traded) return true;
    }
    return false;
}

// The call just run moved its own price, so whoever took the other side of it is a pool.
static void note_pools(Books *books) {
    Books alone = {.sandbox = books->sandbox};
    book_transaction(&alone);
    FOR_EACH (net, &alone.nets)
        if (!is_attacker(books->sandbox->actors, net->holder) && nets_show_exchange(&alone.nets, net->holder))
            vector_push(&books->pools, net->holder);
    books->pool_has_paid |= books->pools.count > 0;
    vector_free(&alone.nets);
}

static void note_handout(Books *books) {
    const Transfers *transfers = ledger_transfers(books->sandbox);
    FOR_EACH (transfer, transfers) vector_push(&books->handouts, transfer->asset);
}

typedef struct PoolStanding {
    double value;
    Word supply;
} PoolStanding;

static void review_call(Runner *runner, const Call *call, Books *books, TradeReview *review) {
    Sandbox *sandbox = runner->sandbox;
    PoolStanding before[MARKET_POOL_LIMIT];
    size_t count = sandbox->catalog.pools.count;
    for (size_t i = 0; i < count; i++)
        before[i] = (PoolStanding){trading_share_value(sandbox, sandbox->catalog.pools.items[i]),
                                   market_supply(sandbox, sandbox->catalog.pools.items[i])};
    bool is_handout = trading_is_handout(sandbox, call), is_with_pool = moves_own_price(sandbox, call);
    runner_push(runner, call);
    if (is_handout)
        note_handout(books);
    else
        book_transaction(books);
    if (is_with_pool) {
        note_pools(books);
        review->others_trade = books->others_trade;
    }
    for (size_t i = 0; i < count; i++) {
        Address pool = sandbox->catalog.pools.items[i];
        double loss = before[i].value ? 1 - trading_share_value(sandbox, pool) / before[i].value : 0;
        double tolerance = word_equal(before[i].supply, market_supply(sandbox, pool)) ? ROUNDING : PROTOCOL_FEE;
        if (loss > tolerance && loss > review->loss) *review = (TradeReview){.culprit = call, pool, loss};
    }
}

TradeReview trading_review(Runner *runner, Sequence sequence) {
    TradeReview review = {0};
    Books books = {.sandbox = runner->sandbox};
    runner_truncate(runner, books.sandbox->subject->deployed.count);
    for (size_t i = runner->calls.count; i < sequence.count; i++) {
        const Call *call = &sequence.items[i];
        if (is_attacker(runner->sandbox->actors, call->sender)) {
            review_call(runner, call, &books, &review);
            continue;
        }
        if (is_user(runner->sandbox->actors, call->sender) && moves_own_price(books.sandbox, call))
            books.others_trade = call;
        runner_push(runner, call);
    }
    review.is_ordinary = books.pool_has_paid && !review.culprit && !has_victim(&books);
    vector_free(&books.nets);
    vector_free(&books.pools);
    vector_free(&books.handouts);
    return review;
}
