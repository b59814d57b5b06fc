#include "search/stages/trade.h"

#include <math.h>

#include "abi/print.h"
#include "oracle/trading.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/market.h"
#include "sandbox/targets.h"

enum { PART_BITS = 48 };

typedef struct Trader {
    Executor *ex;
    Runner *runner;
    Sandbox *sandbox;
    const Trade *trade;
    const Loan *loan; // until a call has taken it
    uint32_t delay;   // likewise
} Trader;

static Word part_of(Word whole, double part) {
    return word_shr(word_mul(whole, word_of((uint64_t)ldexp(part, PART_BITS))), PART_BITS);
}

static Word held(Trader *t, Side side, Address holder) {
    bool is_promised = t->loan && side == SIDE_BORROWED && is_attacker(t->sandbox->actors, holder);
    return word_add(market_balance(t->sandbox, t->trade->tokens[side], holder),
                    is_promised ? t->loan->amount : word_of(0));
}

static Word amount_of(Trader *t, Amount amount) {
    return part_of(held(t, amount.side, amount.is_pools ? t->trade->pool : t->sandbox->actors->attacker), amount.part);
}

// A call that changes nothing is taken back.
static bool make(Trader *t, Call call) {
    const Subject *subject = t->ex->subject;
    if (t->runner->calls.count >= subject->deployed.count + subject->rules.depth) return false;
    if (t->loan) call.loan = t->loan;
    call.time_delay += t->delay;
    call.block_delay += t->delay / BLOCK_TIME;
    if (!runner_push(t->runner, &call).changed_state) {
        runner_truncate(t->runner, t->runner->calls.count - 1);
        return false;
    }
    t->loan = NULL;
    t->delay = 0;
    return true;
}

static bool call_with(Trader *t, Address address, uint32_t selector, const Word *words, size_t count) {
    const Target *target = targets_find(t->ex->sandbox, address, selector);
    return target && make(t, (Call){target->function, address, t->sandbox->actors->attacker,
                                    .data = market_encode(&t->ex->gen->scratch, selector, words, count)});
}

// Sells the amount, and with it whatever else lies in the pool above its reserve. Pools differ in their fees.
static void swap(Trader *t, Side sold, Word amount) {
    static const uint64_t kept_per_mille[] = {997, 990, 970};
    Address address = t->trade->pool, token = t->trade->tokens[sold];
    Pool pool;
    if (!market_read_pool(t->sandbox, &pool, address)) return;
    size_t in = word_equal(pool.tokens[1], token);
    if (word_less(held(t, sold, address), pool.reserves[in]) || word_less(held(t, !sold, address), pool.reserves[!in]))
        call_with(t, address, SELECTOR_SYNC, NULL, 0);
    if (!word_is_zero(amount)) call_with(t, token, SELECTOR_TRANSFER, (Word[]){address, amount}, 2);

    Word balance = held(t, sold, address);
    if (!market_read_pool(t->sandbox, &pool, address) || !word_less(pool.reserves[in], balance)) return;
    for (size_t i = 0; i < COUNT_OF(kept_per_mille); i++) {
        Word paid = word_mul(word_sub(balance, pool.reserves[in]), word_of(kept_per_mille[i]));
        Word words[] = {word_of(0), word_of(0), t->sandbox->actors->attacker, word_of((uint64_t)4 * WORD_SIZE),
                        word_of(0)};
        words[!in] =
            word_div(word_mul(paid, pool.reserves[!in]), word_add(word_mul(pool.reserves[in], word_of(1000)), paid));
        if (call_with(t, address, SELECTOR_SWAP, words, COUNT_OF(words))) return;
    }
}

static void bounce(Trader *t, Side side, Word amount) {
    if (call_with(t, t->trade->tokens[side], SELECTOR_TRANSFER, (Word[]){t->trade->pool, amount}, 2))
        call_with(t, t->trade->pool, SELECTOR_SKIM, &t->sandbox->actors->attacker, 1);
}

static bool is_of_the_pool(const Trade *trade, Address address) {
    return word_equal(address, trade->pool) || word_equal(address, trade->tokens[0]) ||
           word_equal(address, trade->tokens[1]);
}

static bool make_move(Trader *t, const Move *move) {
    Call call = move->call;
    if (move->kind == MOVE_SWAP) swap(t, move->amounts->side, amount_of(t, *move->amounts));
    if (move->kind == MOVE_BOUNCE) bounce(t, move->amounts->side, amount_of(t, *move->amounts));
    if (move->kind != MOVE_CALL) return false;
    for (size_t i = 0; i < MOVE_AMOUNTS; i++)
        if (move->amounts[i].part)
            word_store(call_edit_arguments(&t->ex->gen->scratch, &call, i * WORD_SIZE), amount_of(t, move->amounts[i]));
    for (Side side = 0; side < 2 && !is_of_the_pool(t->trade, call.target); side++)
        call_with(t, t->trade->tokens[side], SELECTOR_APPROVE, (Word[]){call.target, WORD_MAX}, 2);
    feedback_clear(&t->sandbox->vm->feedback);
    t->sandbox->overlay.is_rationed = true;
    bool is_made = make(t, call);
    t->sandbox->overlay.is_rationed = false;
    return is_made;
}

static uint64_t make_moves(Trader *t, size_t first, size_t end) {
    uint64_t effects = 0;
    for (const Move *move = t->trade->moves + first; move < t->trade->moves + end; move++)
        if (make_move(t, move)) effects |= 1ull << move->call.function->id % 64;
    return effects;
}

static Word ether_spent(Sandbox *sandbox) {
    return word_sub(ACTOR_BALANCE, sandbox_account(sandbox, sandbox->actors->attacker)->balance);
}

// Ether that the moves spent is paid back out of the borrowed token, if that is wrapped ether.
static double close_out(Trader *t, Word owed) {
    Address token = t->trade->tokens[SIDE_BORROWED];
    t->delay = t->trade->waits ? BLOCK_TIME : 0;
    swap(t, SIDE_BOUGHT, held(t, SIDE_BOUGHT, t->sandbox->actors->attacker));
    Word surplus = word_sub(held(t, SIDE_BORROWED, t->sandbox->actors->attacker), owed),
         spent = ether_spent(t->sandbox);
    if (word_is_zero(spent) || word_is_negative(spent)) return word_to_signed_double(surplus);
    if (!market_wraps_ether(t->sandbox, token)) return -INFINITY;
    if (word_signed_less(spent, surplus)) call_with(t, token, SELECTOR_WITHDRAW, &surplus, 1);
    return word_to_signed_double(word_sub(surplus, spent));
}

TradeResult trade_run(Executor *ex, const Trade *trade, Map *unlent) {
    Runner *runner = &ex->triage.replayer->runner;
    Trader t = {ex, runner, runner->sandbox, trade, NULL, 0};
    for (size_t i = runner_restart(runner, trade->start); i < trade->start.count; i++)
        runner_push(runner, &trade->start.items[i]);
    Address token = trade->tokens[SIDE_BORROWED];
    const LoanSlot *loan_slot = loan_slot_of(t.sandbox, token);
    double value = trading_share_value(t.sandbox, trade->pool);
    if (value && !loan_slot && map_add(unlent, word_hash(token)))
        memo_warn(ex->subject->project->memo,
                  arena_printf(&ex->gen->scratch, "%s keeps no plain balances, so trades that borrow it are not tried",
                               abi_checksummed(token).text));
    if (!value || !loan_slot ||
        (t.sandbox->sequence_state.loan_slot && t.sandbox->sequence_state.loan_slot != loan_slot))
        return (TradeResult){0};

    Word reserve = held(&t, SIDE_BORROWED, trade->pool), limit = loan_limit(t.sandbox, token);
    Loan loan = {token, word_round_down(part_of(reserve, trade->leverage))};
    if (!trade->invents && word_less(limit, loan.amount)) loan.amount = word_round_down(limit);
    Word owed = t.sandbox->sequence_state.loan_slot
                    ? word_sub(held(&t, SIDE_BORROWED, ex->sandbox->actors->attacker), loan_surplus(t.sandbox))
                    : word_of(0);
    t.loan = arena_copy(&ex->gen->scratch, &loan, sizeof loan);
    if (trade->stake) swap(&t, SIDE_BORROWED, part_of(loan.amount, trade->stake));

    TradeResult result = {.has_run = true};
    size_t looped = MIN(trade->looped, trade->move_count);
    for (size_t round = 0; looped && round < trade->rounds; round++) result.effects |= make_moves(&t, 0, looped);
    result.effects |= make_moves(&t, looped, trade->move_count);
    result.damage = fmax(1 - trading_share_value(t.sandbox, trade->pool) / value, 0);
    result.profit = close_out(&t, word_add(owed, loan.amount)) / word_to_double(reserve);
    return result;
}
