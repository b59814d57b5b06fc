#include "oracle/deposits/exit.h"

#include "oracle/deposits/ways_out.h"
#include "oracle/experiment.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "sandbox/probe.h"
#include "sandbox/transcript.h"

enum { ROUND_LIMIT = 6, PREPARATION_LIMIT = 8, REPEAT_LIMIT = 32, DAY = 24 * 60 * 60 };

static const uint32_t WAITS[] = {0, 31 * DAY, 5 * 366 * DAY};

typedef struct Leaving {
    Sandbox *sandbox;
    const Position *position;
    Exit exit;
    Reply refusal;
    Arena arena;
} Leaving;

// One or two calls, of which the last pays.
typedef struct Move {
    Call calls[2];
    size_t count;
    Word pays;
} Move;

// Runs a way out with its number as it stands. The call becomes what ran: with its wait, and with the attacker's
// refusal if that was asked for.
static Outcome run(Leaving *l, Call *call, uint32_t wait) {
    call->time_delay = wait;
    call->block_delay = wait / BLOCK_TIME;
    call->replies = (Replies){&l->refusal, 1};
    Call plain = *call;
    plain.recipes.count = 0;
    Outcome outcome = sandbox_run(l->sandbox, &plain);
    bool was_asked = false;
    FOR_EACH (answered, &l->sandbox->latest->asks) was_asked |= answered->reply != NULL;
    call->replies.count = was_asked;
    return outcome;
}

// What a faucet mints does not come back from anywhere.
static Word paid_out(Leaving *l) {
    const Transfers *transfers = ledger_transfers(l->sandbox);
    Word sum = {0};
    FOR_EACH (transfer, transfers) {
        if (!assets_equal(transfer->asset, l->position->asset)) continue;
        if (word_equal(transfer->to, l->position->user) && !word_is_zero(transfer->from))
            sum = word_add(sum, ledger_amount(transfer));
        if (word_equal(transfer->from, l->position->user)) sum = word_sub(sum, ledger_amount(transfer));
    }
    return word_is_negative(sum) ? word_of(0) : sum;
}

static Word holding_of(Sandbox *sandbox, Asset asset, Address holder) {
    return asset.standard ? market_balance(sandbox, asset.token, holder) : sandbox_account(sandbox, holder)->balance;
}

// The amount that the call sends to the user, of the position's asset; else 0.
static Word amount_sent(const SeenCall *seen, const Position *position) {
    if (!position->asset.standard) return word_equal(seen->recipient, position->user) ? seen->value : word_of(0);
    uint32_t selector = abi_selector_of(seen->data);
    size_t to = SELECTOR_SIZE + (selector == SELECTOR_TRANSFER_FROM ? WORD_SIZE : 0);
    bool is_sent = (selector == SELECTOR_TRANSFER || selector == SELECTOR_TRANSFER_FROM) &&
                   word_equal(seen->recipient, position->asset.token) &&
                   word_equal(word_at(seen->data, to), position->user);
    return is_sent ? word_at(seen->data, to + WORD_SIZE) : word_of(0);
}

// True if the way gets as far as sending the user its due, whatever becomes of that.
static bool sends(Sandbox *sandbox, const Position *position, const Call *way, bool needs_funds) {
    Transcript transcript = transcript_new(NULL);
    Probe probe = probe_begin_unseen(sandbox, &transcript.observer);
    Call plain = *way;
    plain.recipes.count = 0;
    sandbox_run(sandbox, &plain);
    probe_end(&probe);
    bool does = false;
    FOR_EACH (seen, &transcript.calls) {
        Word amount = amount_sent(seen, position);
        does |= !word_less(amount, exit_least(position)) &&
                !(needs_funds && word_less(holding_of(sandbox, position->asset, seen->sender), amount));
    }
    transcript_free(&transcript);
    return does;
}

bool exit_starts_to_pay(Trial *trial, const Position *position, const Call *way) {
    return sends(trial->sandbox, position, way, false);
}

// True if the way fails, though it gets as far as sending the user its due, out of funds that are there.
static bool fails_as_it_pays(Leaving *l, Call *way) {
    Sandbox *sandbox = l->sandbox;
    Snapshot before = sandbox_snapshot(sandbox);
    bool may_pay =
        run(l, way, WAITS[COUNT_OF(WAITS) - 1]).status != STATUS_SUCCESS && sandbox->vm->record.calls.count > 1;
    sandbox_rollback(sandbox, &before);
    return may_pay && sends(sandbox, l->position, way, true);
}

// Makes the move's last call the way that pays most after this wait, if that is more than it does.
static void choose_payer(Leaving *l, Move *move, const WaysOut *ways, uint32_t wait) {
    Snapshot before = sandbox_snapshot(l->sandbox);
    FOR_EACH (way, ways) {
        Call call = *way;
        Word pays = run(l, &call, wait).changed_state ? paid_out(l) : word_of(0);
        if (word_less(move->pays, pays)) {
            move->calls[move->count - 1] = call;
            move->pays = pays;
        }
        sandbox_rollback(l->sandbox, &before);
        if (!word_less(move->pays, l->position->paid)) return;
    }
}

static Move best_single(Leaving *l, const WaysOut *ways) {
    Move move = {.count = 1};
    for (size_t i = 0; i < COUNT_OF(WAITS) && word_less(move.pays, exit_least(l->position)); i++)
        choose_payer(l, &move, ways, WAITS[i]);
    return move;
}

// A request, and then a claim. Each function prepares with the first of its ways that changes anything.
static Move best_pair(Leaving *l, const WaysOut *ways) {
    Snapshot before = sandbox_snapshot(l->sandbox);
    Move best = {0};
    const Function *tried = NULL;
    size_t preparations = 0;
    FOR_EACH (way, ways) {
        if (way->function == tried || preparations == PREPARATION_LIMIT || !word_less(best.pays, l->position->paid))
            continue;
        Call first = *way;
        Outcome outcome = run(l, &first, 0);
        if (outcome.changed_state) {
            tried = way->function;
            preparations++;
            Position further = *l->position;
            if (outcome.output.size && further.numbers.count < POSITION_NUMBER_LIMIT)
                further.numbers.items[further.numbers.count++] = word_at(outcome.output, 0);
            WaysOut next = {0};
            ways_out_list(&next, &l->arena, l->sandbox, &further);
            Move second = best_single(l, &next);
            vector_free(&next);
            if (word_less(best.pays, second.pays)) best = (Move){{first, *second.calls}, 2, second.pays};
        }
        sandbox_rollback(l->sandbox, &before);
    }
    return best;
}

// True if some way pays when it is made again and again, as one that works through a queue does.
static bool pays_in_the_end(Leaving *l, const WaysOut *ways) {
    Snapshot before = sandbox_snapshot(l->sandbox);
    const Function *tried = NULL;
    bool pays = false;
    FOR_EACH (way, ways) {
        if (pays || way->function == tried) continue;
        Call call = *way;
        for (int turn = 0; turn < REPEAT_LIMIT && !pays && run(l, &call, 0).changed_state; turn++) {
            tried = way->function;
            pays = !word_is_zero(paid_out(l));
        }
        sandbox_rollback(l->sandbox, &before);
    }
    return pays;
}

static void make(Leaving *l, Move *move, Arena *arena) {
    for (Call *call = move->calls; call < move->calls + move->count; call++) {
        run(l, call, call->time_delay);
        l->exit.calls.items[l->exit.calls.count++] = call_copy(arena, call);
        const Transfers *transfers = ledger_transfers(l->sandbox);
        FOR_EACH (transfer, transfers)
            l->exit.has_other_assets |= call + 1 == move->calls + move->count &&
                                        word_equal(transfer->to, l->position->user) &&
                                        !assets_equal(transfer->asset, l->position->asset);
    }
    l->exit.returned = word_add(l->exit.returned, move->pays);
}

Exit exit_find(Trial *trial, const Position *position) {
    Leaving l = {trial->sandbox, position, .refusal = {{.callee = ATTACKER_CONTRACT}, .result = REPLY_REVERT}};
    l.exit.calls.items = ARENA_ARRAY(trial->arena, Call, (size_t)2 * ROUND_LIMIT);
    Word enough = word_sub(position->paid, word_shr(position->paid, 4));
    WaysOut ways = {0};
    Probe probe = probe_begin(l.sandbox);
    for (int round = 0; round < ROUND_LIMIT && !l.exit.is_complete && word_less(l.exit.returned, enough); round++) {
        ways.count = 0;
        ways_out_list(&ways, &l.arena, l.sandbox, position);
        Move move = best_single(&l, &ways);
        if (word_is_zero(move.pays)) move = best_pair(&l, &ways);
        l.exit.is_complete = word_is_zero(move.pays);
        if (!l.exit.is_complete) make(&l, &move, trial->arena);
    }
    l.exit.is_complete = l.exit.is_complete && !pays_in_the_end(&l, &ways);
    FOR_EACH (way, &ways)
        if (!l.exit.calls.count && !l.exit.attempt.function && fails_as_it_pays(&l, way))
            l.exit.attempt = call_copy(trial->arena, way);
    probe_end(&probe);
    vector_free(&ways);
    arena_free(&l.arena);
    return l.exit;
}

bool exit_is_whole(Trial *trial, Sequence sequence) {
    Position position;
    if (!position_find(&position, trial, sequence)) return false;
    Exit exit = exit_find(trial, &position);
    return !exit_falls_short(&exit, &position);
}

bool exit_is_first_claim(Trial *trial, Sequence sequence, const Position *position) {
    experiment_run(trial, (Sequence){sequence.items, position->first}, position->first);
    return !exit_find(trial, position).calls.count;
}
