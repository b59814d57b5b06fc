#include "search/stages/speculation.h"

#include <math.h>

#include "oracle/trading.h"
#include "sandbox/attacker/market.h"
#include "sandbox/targets.h"
#include "search/execute.h"
#include "search/mutate/generate.h"
#include "search/stages/trade.h"

enum {
    SHARE = 2,        // one part in this many of the work, at most
    LEAST_SHARE = 24, // which it falls to, a part at a time, while it finds nothing
    WORK_PER_DOUBT = 200000,
    VENTURE_LIMIT = 512,
    TRADES_PER_STEP = 8,
    POLISHING_TRADES = 1000,
    TOURNAMENT = 16,
};
static const double LEAST_DAMAGE = 1e-9;
static const double COST_OF_A_CALL = 0.1; // as a part of the profit: a short witness is worth more than a rich one

typedef struct Venture {
    Trade trade;
    TradeResult result;
    double score;
    Arena arena;
} Venture;

void speculation_free(Speculation *speculation) {
    FOR_EACH (venture, &speculation->ventures) {
        arena_free(&(*venture)->arena);
        free(*venture);
    }
    vector_free(&speculation->ventures);
    map_free(&speculation->by_kind);
    map_free(&speculation->unlent);
}

bool speculation_is_due(const Speculation *s) {
    const Executor *ex = s->executor;
    uint64_t share = MIN(SHARE + (s->work - s->work_at_last_news) / WORK_PER_DOUBT, LEAST_SHARE);
    return ex->sandbox->catalog.pools.count && is_on(ex->gen, USE_TRADES) && s->work * share < ex->work;
}

// All, nearly all, a little, or anything between.
static double any_part(Executor *ex) {
    double small = ldexp(1, -1 - (int)below(ex->gen, 20));
    switch (below(ex->gen, 6)) {
    case 0 ... 2: return 1;
    case 3: return 1 - small;
    case 4: return small;
    default: return 1 - random_unit(&ex->gen->random);
    }
}

static Amount any_amount(Executor *ex) {
    Amount amount = {.part = any_part(ex)};
    amount.side = one_in(ex->gen, 4) ? SIDE_BORROWED : SIDE_BOUGHT;
    amount.is_pools = one_in(ex->gen, 3);
    return amount;
}

// Any that can change something, at this address, or with none, in a contract that is neither token nor pool.
static const Target *any_writer(Executor *ex, const Address *address) {
    const Target *chosen = NULL;
    size_t seen = 0;
    FOR_EACH (target, &ex->sandbox->catalog.targets) {
        const Contract *contract = target->function->contract;
        if (!target->function->is_declared || function_only_reads(target->function)) continue;
        bool fits =
            address ? word_equal(target->address, *address) : !contract->is_others && !market_is_token(contract);
        if (fits && one_in(ex->gen, ++seen)) chosen = target;
    }
    return chosen;
}

static const Target *any_target(Executor *ex, const Trade *trade) {
    const Target *chosen = NULL;
    switch (below(ex->gen, 8)) {
    case 0 ... 1: chosen = targets_find(ex->sandbox, trade->tokens[SIDE_BOUGHT], SELECTOR_TRANSFER); break;
    case 2 ... 3: chosen = any_writer(ex, &trade->tokens[SIDE_BOUGHT]); break;
    case 4: chosen = any_writer(ex, &trade->pool); break;
    case 5 ... 6: chosen = any_writer(ex, NULL); break;
    default: break;
    }
    if (!chosen && one_in(ex->gen, 2)) chosen = any_writer(ex, &trade->tokens[SIDE_BOUGHT]);
    return chosen ? chosen : generate_target(ex->gen);
}

static Move any_move(Executor *ex, const Trade *trade) {
    Move move = {0};
    if (one_in(ex->gen, 4)) {
        move.kind = one_in(ex->gen, 2) ? MOVE_SWAP : MOVE_BOUNCE;
        *move.amounts = any_amount(ex);
        return move;
    }
    move.call = generate_attack(ex->gen, any_target(ex, trade), false);
    const AbiType *inputs = move.call.function->abi->inputs;
    const Address parties[] = {
        ex->sandbox->actors->attacker, ex->sandbox->actors->attacker, trade->pool, trade->pool, trade->pool,
        trade->tokens[SIDE_BOUGHT]};
    for (size_t i = 0; i < MIN(inputs->count, MOVE_AMOUNTS) && inputs->items[i].head_size == WORD_SIZE; i++) {
        if (one_in(ex->gen, 8)) continue;
        if (inputs->items[i].kind == ABI_UINT && inputs->items[i].bits > 64) move.amounts[i] = any_amount(ex);
        if (inputs->items[i].kind != ABI_ADDRESS) continue;
        Address party = parties[below(ex->gen, COUNT_OF(parties))];
        word_store(call_edit_arguments(&ex->gen->scratch, &move.call, i * WORD_SIZE), party);
    }
    return move;
}

static double any_leverage(Executor *ex) {
    return LEVERAGE_LIMIT * exp2(-12 * random_unit(&ex->gen->random));
}

static double nudged(Executor *ex, double number, double limit) {
    return fmin(number * exp2(ldexp(2 * random_unit(&ex->gen->random) - 1, -(int)(ex->work % 5))), limit);
}

static void change(Executor *ex, Trade *trade) {
    size_t at = below(ex->gen, trade->move_count);
    Move *move = &trade->moves[at];
    Amount *amount = &move->amounts[below(ex->gen, MOVE_AMOUNTS)];
    switch (below(ex->gen, 13)) {
    case 0 ... 1:
        if (trade->move_count == MOVE_LIMIT) return;
        move += trade->move_count && one_in(ex->gen, 2);
        memmove(move + 1, move, (size_t)(trade->moves + trade->move_count++ - move) * sizeof *move);
        *move = any_move(ex, trade);
        return;
    case 2:
        if (trade->move_count) memmove(move, move + 1, (--trade->move_count - at) * sizeof *move);
        return;
    case 3: *move = any_move(ex, trade); return;
    case 4 ... 5:
        if (amount->part) amount->part = one_in(ex->gen, 2) ? any_part(ex) : nudged(ex, amount->part, 1);
        return;
    case 6 ... 7: trade->leverage = nudged(ex, trade->leverage, LEVERAGE_LIMIT); return;
    case 8: trade->leverage = any_leverage(ex); return;
    case 9:
        trade->looped = 1 + below(ex->gen, trade->move_count);
        trade->rounds = 1 + below(ex->gen, 1 + below(ex->gen, ROUND_LIMIT));
        return;
    case 10: trade->rounds = (size_t)lround(fmax(nudged(ex, (double)trade->rounds, ROUND_LIMIT), 1)); return;
    case 11: // one large bite in place of many small ones
        trade->rounds = 1;
        for (size_t i = 0; i < MOVE_AMOUNTS; i++)
            if (move->amounts[i].part) move->amounts[i].part = 1 - ldexp(1, -1 - (int)below(ex->gen, 12));
        return;
    default:
        trade->stake = one_in(ex->gen, 4) ? 0 : any_part(ex);
        trade->waits = one_in(ex->gen, 4);
        trade->invents = one_in(ex->gen, 4);
    }
}

// From the start of a sequence, or now and then from where one in the corpus ends. False if no pool is there.
static bool begin(Executor *ex, Trade *trade) {
    const CorpusEntry *entry = RANDOM_ITEM(&ex->gen->random, &ex->corpus.queue);
    execute_from(ex, entry);
    Sequence start = one_in(ex->gen, 4) ? corpus_sequence(&ex->gen->scratch, entry) : entry->opening->calls;
    Runner *runner = &ex->runner;
    while (runner->calls.count < start.count) runner_push(runner, &start.items[runner->calls.count]);
    Pool pool;
    if (!market_read_pool(ex->sandbox, &pool, RANDOM_ITEM(&ex->gen->random, &ex->sandbox->catalog.pools))) return false;
    size_t borrowed = below(ex->gen, 2);
    *trade = (Trade){start, pool.address, {pool.tokens[borrowed], pool.tokens[!borrowed]}, .stake = 1, .rounds = 1};
    trade->leverage = any_leverage(ex);
    trade->move_count = below(ex->gen, 4);
    for (size_t i = 0; i < trade->move_count; i++) trade->moves[i] = any_move(ex, trade);
    return true;
}

// A gain from ordinary trading counts as none, or it would draw the search to itself.
static Venture try_trade(Speculation *s, const Trade *trade) {
    Executor *ex = s->executor;
    Replayer *replayer = ex->triage.replayer;
    uint64_t before = replayer_work(replayer);
    Venture venture = {.trade = *trade, .result = trade_run(ex, trade, &s->unlent)};
    TradeResult *result = &venture.result;
    size_t count = replayer->runner.calls.count;
    if (result->profit > 0) {
        Sequence calls = {arena_copy(&ex->gen->scratch, replayer->runner.calls.items, count * sizeof(Call)), count};
        if (trading_review(&replayer->runner, calls).is_ordinary) result->profit = -result->profit;
    }
    venture.score = result->profit > 0 ? result->profit * pow(1 - COST_OF_A_CALL, (double)count) : result->profit;
    ex->work += replayer_work(replayer) - before + 1;
    return venture;
}

// Has the search run what the replayer just has, so that the oracles and the corpus see it.
static void submit(Executor *ex) {
    Sequence calls = sequence_copy(&ex->gen->scratch, runner_sequence(&ex->triage.replayer->runner));
    runner_restart(&ex->runner, (Sequence){0});
    ex->sandbox->overlay.is_rationed = false;
    execute_sequence(ex, calls);
    ex->sandbox->overlay.is_rationed = true;
}

static void polish_and_submit(Speculation *s, Venture *best) {
    Executor *ex = s->executor;
    for (int i = 0; i < POLISHING_TRADES && !executor_is_done(ex); i++) {
        Trade trade = best->trade;
        change(ex, &trade);
        if (one_in(ex->gen, 2)) change(ex, &trade);
        trade.invents &= best->trade.invents;
        Venture other = try_trade(s, &trade);
        bool invents_less = best->trade.invents && !trade.invents && other.score > 0;
        if (other.score > best->score || invents_less) *best = other;
    }
    try_trade(s, &best->trade);
    submit(ex);
}

static uint64_t kind_of(const Venture *venture) {
    const Trade *trade = &venture->trade;
    const TradeResult *result = &venture->result;
    uint64_t kind = hash_mix(word_hash(trade->pool), word_hash(trade->tokens[SIDE_BORROWED]));
    kind = hash_mix(kind, (uint64_t)(ilogb(trade->leverage * trade->stake + 0x1p-4) + 4) / 2 * 2 + trade->invents);
    // Any harm to the pool says more than what was called.
    if (result->damage > LEAST_DAMAGE)
        return hash_mix(kind, (uint64_t)(1 + 8 * result->damage + fmax(24 + log2(result->damage), 0) / 3));
    return hash_mix(~kind, result->effects);
}

// Returns the place for a venture of a new kind. Once there are too many, one that did no harm may make way.
static Venture *make_room(Speculation *s, const Venture *venture) {
    Executor *ex = s->executor;
    if (s->ventures.count < VENTURE_LIMIT) {
        vector_push(&s->ventures, NEW(Venture));
        return *vector_last(&s->ventures);
    }
    Venture *old = RANDOM_ITEM(&ex->gen->random, &s->ventures);
    if (old->result.damage > LEAST_DAMAGE || venture->result.damage <= LEAST_DAMAGE) return NULL;
    map_at(&s->by_kind, kind_of(old))->pointer = NULL;
    return old;
}

static void keep(Venture *place, Venture venture) {
    Trade *trade = &venture.trade;
    trade->start = sequence_copy(&venture.arena, trade->start);
    for (size_t i = 0; i < trade->move_count; i++)
        trade->moves[i].call = call_copy(&venture.arena, &trade->moves[i].call);
    arena_free(&place->arena);
    *place = venture;
}

static void consider(Speculation *s, const Trade *trade) {
    Executor *ex = s->executor;
    Venture venture = try_trade(s, trade);
    if (!venture.result.has_run) return;
    uint64_t kind = kind_of(&venture);
    const MapValue *found = map_find(&s->by_kind, kind);
    Venture *known = found ? found->pointer : NULL;
    if (known && venture.score <= known->score) return;
    if (venture.score > 0 && (!known || known->score <= 0)) {
        polish_and_submit(s, &(Venture){venture.trade, venture.result, venture.score, {0}});
    } else if (!known && s->ventures.count < VENTURE_LIMIT) {
        submit(ex);
    }
    if (!known && venture.result.damage > LEAST_DAMAGE) s->work_at_last_news = s->work;
    if (!known && (known = make_room(s, &venture))) map_at(&s->by_kind, kind)->pointer = known;
    if (known) keep(known, venture);
}

// Most often one that harms the pool, if there is any.
static const Venture *choose(Speculation *s) {
    Executor *ex = s->executor;
    const Venture *chosen = NULL;
    for (int tries = one_in(ex->gen, 4) ? 1 : TOURNAMENT; tries && !(chosen && chosen->result.damage > LEAST_DAMAGE);
         tries--)
        chosen = RANDOM_ITEM(&ex->gen->random, &s->ventures);
    return chosen;
}

void speculation_step(Speculation *s) {
    Executor *ex = s->executor;
    uint64_t start = ex->work++;
    for (int i = 0; i < TRADES_PER_STEP && !executor_is_done(ex); i++) {
        Trade trade;
        if (!s->ventures.count || one_in(ex->gen, 2)) {
            if (begin(ex, &trade)) consider(s, &trade);
            continue;
        }
        execute_afresh(ex, (Sequence){0});
        trade = choose(s)->trade;
        do change(ex, &trade);
        while (one_in(ex->gen, 2));
        consider(s, &trade);
    }
    s->work += ex->work - start;
}
