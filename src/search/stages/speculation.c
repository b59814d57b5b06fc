#include "search/stages/speculation.h"

#include <math.h>

#include "oracle/trading.h"
#include "sandbox/attacker/market.h"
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

bool speculation_is_due(const Search *search) {
    const Speculation *s = &search->speculation;
    uint64_t share = MIN(SHARE + (s->work - s->work_at_last_news) / WORK_PER_DOUBT, LEAST_SHARE);
    return search->sandbox->pools.count && search_uses(search, USE_TRADES) && s->work * share < search->work;
}

// All, nearly all, a little, or anything between.
static double any_part(Search *search) {
    double small = ldexp(1, -1 - (int)below(search, 20));
    switch (below(search, 6)) {
    case 0 ... 2: return 1;
    case 3: return 1 - small;
    case 4: return small;
    default: return 1 - random_unit(&search->random);
    }
}

static Amount any_amount(Search *search) {
    Amount amount = {.part = any_part(search)};
    amount.side = one_in(search, 4) ? SIDE_BORROWED : SIDE_BOUGHT;
    amount.is_pools = one_in(search, 3);
    return amount;
}

// Any that can change something, at this address, or with none, in a contract that is neither token nor pool.
static const Target *any_writer(Search *search, const Address *address) {
    const Target *chosen = NULL;
    size_t seen = 0;
    FOR_EACH (target, &search->sandbox->targets) {
        const Contract *contract = target->function->contract;
        if (!target->function->is_declared || function_only_reads(target->function)) continue;
        bool fits =
            address ? word_equal(target->address, *address) : !contract->is_others && !market_is_token(contract);
        if (fits && one_in(search, ++seen)) chosen = target;
    }
    return chosen;
}

static const Target *any_target(Search *search, const Trade *trade) {
    const Target *chosen = NULL;
    switch (below(search, 8)) {
    case 0 ... 1: chosen = trade_target(search, trade->tokens[SIDE_BOUGHT], SELECTOR_TRANSFER); break;
    case 2 ... 3: chosen = any_writer(search, &trade->tokens[SIDE_BOUGHT]); break;
    case 4: chosen = any_writer(search, &trade->pool); break;
    case 5 ... 6: chosen = any_writer(search, NULL); break;
    default: break;
    }
    if (!chosen && one_in(search, 2)) chosen = any_writer(search, &trade->tokens[SIDE_BOUGHT]);
    return chosen ? chosen : generate_target(search);
}

static Move any_move(Search *search, const Trade *trade) {
    Move move = {0};
    if (one_in(search, 4)) {
        move.kind = one_in(search, 2) ? MOVE_SWAP : MOVE_BOUNCE;
        *move.amounts = any_amount(search);
        return move;
    }
    move.call = generate_attack(search, any_target(search, trade));
    const AbiType *inputs = move.call.function->abi->inputs;
    const Address parties[] = {ATTACKER, ATTACKER, trade->pool, trade->pool, trade->pool, trade->tokens[SIDE_BOUGHT]};
    for (size_t i = 0; i < MIN(inputs->count, MOVE_AMOUNTS) && inputs->items[i].head_size == WORD_SIZE; i++) {
        if (one_in(search, 8)) continue;
        if (inputs->items[i].kind == ABI_UINT && inputs->items[i].bits > 64) move.amounts[i] = any_amount(search);
        if (inputs->items[i].kind != ABI_ADDRESS) continue;
        Address party = parties[below(search, COUNT_OF(parties))];
        word_store(call_edit_arguments(&search->scratch, &move.call, i * WORD_SIZE), party);
    }
    return move;
}

static double any_leverage(Search *search) {
    return LEVERAGE_LIMIT * exp2(-12 * random_unit(&search->random));
}

static double nudged(Search *search, double number, double limit) {
    return fmin(number * exp2(ldexp(2 * random_unit(&search->random) - 1, -(int)(search->work % 5))), limit);
}

static void change(Search *search, Trade *trade) {
    size_t at = below(search, trade->move_count);
    Move *move = &trade->moves[at];
    Amount *amount = &move->amounts[below(search, MOVE_AMOUNTS)];
    switch (below(search, 13)) {
    case 0 ... 1:
        if (trade->move_count == MOVE_LIMIT) return;
        move += trade->move_count && one_in(search, 2);
        memmove(move + 1, move, (size_t)(trade->moves + trade->move_count++ - move) * sizeof *move);
        *move = any_move(search, trade);
        return;
    case 2:
        if (trade->move_count) memmove(move, move + 1, (--trade->move_count - at) * sizeof *move);
        return;
    case 3: *move = any_move(search, trade); return;
    case 4 ... 5:
        if (amount->part) amount->part = one_in(search, 2) ? any_part(search) : nudged(search, amount->part, 1);
        return;
    case 6 ... 7: trade->leverage = nudged(search, trade->leverage, LEVERAGE_LIMIT); return;
    case 8: trade->leverage = any_leverage(search); return;
    case 9:
        trade->looped = 1 + below(search, trade->move_count);
        trade->rounds = 1 + below(search, 1 + below(search, ROUND_LIMIT));
        return;
    case 10: trade->rounds = (size_t)lround(fmax(nudged(search, (double)trade->rounds, ROUND_LIMIT), 1)); return;
    case 11: // one large bite in place of many small ones
        trade->rounds = 1;
        for (size_t i = 0; i < MOVE_AMOUNTS; i++)
            if (move->amounts[i].part) move->amounts[i].part = 1 - ldexp(1, -1 - (int)below(search, 12));
        return;
    default:
        trade->stake = one_in(search, 4) ? 0 : any_part(search);
        trade->waits = one_in(search, 4);
        trade->invents = one_in(search, 4);
    }
}

// From the start of a sequence, or now and then from where one in the corpus ends. False if no pool is there.
static bool begin(Search *search, Trade *trade) {
    Sequence start = RANDOM_ITEM(&search->random, &search->corpus.queue)->sequence;
    if (!one_in(search, 4)) start.count = deployment_count(search);
    execute_afresh(search, start);
    Runner *runner = &search->runner;
    while (runner->calls.count < start.count) runner_push(runner, &start.items[runner->calls.count]);
    Pool pool;
    if (!market_read_pool(search->sandbox, &pool, RANDOM_ITEM(&search->random, &search->sandbox->pools))) return false;
    size_t borrowed = below(search, 2);
    *trade = (Trade){start, pool.address, {pool.tokens[borrowed], pool.tokens[!borrowed]}, .stake = 1, .rounds = 1};
    trade->leverage = any_leverage(search);
    trade->move_count = below(search, 4);
    for (size_t i = 0; i < trade->move_count; i++) trade->moves[i] = any_move(search, trade);
    return true;
}

// A gain from ordinary trading counts as none, or it would draw the search to itself.
static Venture try_trade(Search *search, const Trade *trade) {
    Replayer *replayer = search->triage.replayer;
    uint64_t before = replayer_work(replayer);
    Venture venture = {.trade = *trade, .result = trade_run(search, trade)};
    TradeResult *result = &venture.result;
    size_t count = replayer->runner.calls.count;
    if (result->profit > 0) {
        Sequence calls = {arena_copy(&search->scratch, replayer->runner.calls.items, count * sizeof(Call)), count};
        if (trading_review(&replayer->runner, calls).is_ordinary) result->profit = -result->profit;
    }
    venture.score = result->profit > 0 ? result->profit * pow(1 - COST_OF_A_CALL, (double)count) : result->profit;
    search->work += replayer_work(replayer) - before + 1;
    return venture;
}

// Has the search run what the replayer just has, so that the oracles and the corpus see it.
static void submit(Search *search) {
    Sequence calls = sequence_copy(&search->scratch, runner_sequence(&search->triage.replayer->runner));
    runner_restart(&search->runner, (Sequence){0});
    search->sandbox->overlay.is_rationed = false;
    execute_sequence(search, calls);
    search->sandbox->overlay.is_rationed = true;
}

static void polish_and_submit(Search *search, Venture *best) {
    for (int i = 0; i < POLISHING_TRADES && !search_is_over(search); i++) {
        Trade trade = best->trade;
        change(search, &trade);
        if (one_in(search, 2)) change(search, &trade);
        trade.invents &= best->trade.invents;
        Venture other = try_trade(search, &trade);
        bool invents_less = best->trade.invents && !trade.invents && other.score > 0;
        if (other.score > best->score || invents_less) *best = other;
    }
    try_trade(search, &best->trade);
    submit(search);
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
static Venture *make_room(Search *search, const Venture *venture) {
    Speculation *s = &search->speculation;
    if (s->ventures.count < VENTURE_LIMIT) {
        vector_push(&s->ventures, NEW(Venture));
        return *vector_last(&s->ventures);
    }
    Venture *old = RANDOM_ITEM(&search->random, &s->ventures);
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

static void consider(Search *search, const Trade *trade) {
    Speculation *s = &search->speculation;
    Venture venture = try_trade(search, trade);
    if (!venture.result.has_run) return;
    uint64_t kind = kind_of(&venture);
    const MapValue *found = map_find(&s->by_kind, kind);
    Venture *known = found ? found->pointer : NULL;
    if (known && venture.score <= known->score) return;
    if (venture.score > 0 && (!known || known->score <= 0)) {
        polish_and_submit(search, &(Venture){venture.trade, venture.result, venture.score, {0}});
    } else if (!known && s->ventures.count < VENTURE_LIMIT) {
        submit(search);
    }
    if (!known && venture.result.damage > LEAST_DAMAGE) s->work_at_last_news = s->work;
    if (!known && (known = make_room(search, &venture))) map_at(&s->by_kind, kind)->pointer = known;
    if (known) keep(known, venture);
}

// Most often one that harms the pool, if there is any.
static const Venture *choose(Search *search) {
    const Venture *chosen = NULL;
    for (int tries = one_in(search, 4) ? 1 : TOURNAMENT; tries && !(chosen && chosen->result.damage > LEAST_DAMAGE);
         tries--)
        chosen = RANDOM_ITEM(&search->random, &search->speculation.ventures);
    return chosen;
}

void speculation_step(Search *search) {
    Speculation *s = &search->speculation;
    uint64_t start = search->work++;
    for (int i = 0; i < TRADES_PER_STEP && !search_is_over(search); i++) {
        Trade trade;
        if (!s->ventures.count || one_in(search, 2)) {
            if (begin(search, &trade)) consider(search, &trade);
            continue;
        }
        execute_afresh(search, (Sequence){0});
        trade = choose(search)->trade;
        do change(search, &trade);
        while (one_in(search, 2));
        consider(search, &trade);
    }
    s->work += search->work - start;
}
