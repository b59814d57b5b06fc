// Swapping two senders' transactions changes what is paid out. It ranks above `info` only if both orders succeed and
// the attacker gains by going ahead of a user, with nothing at stake: what it has bought is expected to change in
// price. The race on ERC-20's `approve` is the standard's own, so it is `info` too.
#include "oracle/experiment.h"
#include "oracle/stake.h"
#include "oracle/trust.h"
#include "sandbox/attacker/replies.h"
#include "sandbox/ledger.h"

enum { RULE_PAYOUT, RULE_RACE, RULE_ALLOWANCE };

enum { ROUNDING_BITS = 10 }; // a difference below a thousandth, or below a thousand units, is only rounding

static bool are_rivals(const Call *a, const Call *b) {
    return !a->function->opens && !word_equal(a->sender, b->sender);
}

static bool has_touched(const Record *record, const Slot *slot) {
    FOR_EACH (access, &record->slots)
        if (access->slot == slot) return true;
    return false;
}

// True if the latest call read something that the one before it changed.
static bool depends_on_previous(const Watch *watch) {
    const Vm *vm = watch->sandbox->vm;
    const Mark *latest = vector_last(&watch->runner->marks);
    for (size_t i = latest[-1].before.journal; i < latest->before.journal; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind == CHANGE_SLOT ? has_touched(&vm->record, change->slot) : change->kind == CHANGE_BALANCE)
            return true;
    }
    return false;
}

static uint64_t role_in_race(const Actors *actors, const Call *call) {
    return is_attacker(actors, call->sender) ? 1 : is_privileged(actors, call->sender) ? 2 : 0;
}

static Word argument_of(const Call *call, size_t index) {
    return word_at(call_arguments(call), index * WORD_SIZE);
}

// True if the second call gives a new allowance to the spender who has just drawn on the old one.
static bool renews_allowance(const Call *first, const Call *second) {
    return second->function->abi->selector == SELECTOR_APPROVE &&
           first->function->abi->selector == SELECTOR_TRANSFER_FROM && word_equal(first->target, second->target) &&
           word_equal(argument_of(first, 0), call_caller(second)) &&
           word_equal(argument_of(second, 0), call_caller(first)) && !word_is_zero(argument_of(first, 2)) &&
           !word_is_zero(argument_of(second, 1));
}

static void screen(Watch *watch) {
    const Record *record = &watch->sandbox->vm->record;
    const Call *call = watch->call;
    if (watch->runner->calls.count < 2 || !watch->outcome.changed_state) return;
    const Call *previous = vector_last(&watch->runner->calls) - 1;
    if (record->calls.count == 1 && call->function->abi->selector != SELECTOR_APPROVE) return;
    if (!are_rivals(previous, call)) return;
    if (renews_allowance(previous, call)) {
        if (record->calls.items->code) watch_suspect(watch, BUG_ORDER_DEPENDENCY, record->calls.items->code->family, 0);
        return;
    }
    FOR_EACH (inner, &record->calls) {
        if (inner->undone || !inner->depth || replies_within_reentry(record, inner) ||
            !(record_pays_ether(inner) || record_moves_tokens(inner)))
            continue;
        if (!depends_on_previous(watch)) return;
        uint64_t roles = (uint64_t)previous->function->id << 4 | role_in_race(watch->sandbox->actors, previous) << 2 |
                         role_in_race(watch->sandbox->actors, call);
        bool has_stake =
            watch->sandbox->sequence_state.debts.in_all || !word_is_zero(word_or(previous->value, call->value));
        watch_suspect(watch, BUG_ORDER_DEPENDENCY, hash_mix(record_site(record, inner), roles << 1 | has_stake),
                      (size_t)(inner - record->calls.items));
        return;
    }
}

typedef struct Payouts {
    bool all_succeed, is_attacker_named;
    uint64_t hash; // of who got how much of what, in any order
    Word to_attacker;
    Address asset; // the latest that the attacker got
} Payouts;

static void add_payouts(Payouts *payouts, Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers) {
        if (!asset_is_money(transfer->asset)) continue;
        if (transfer->asset.standard || transfer->call) // not the ether that the call itself brings
            payouts->hash +=
                hash_mix(word_hash(transfer->asset.token), word_hash(transfer->to)) * transfer->amount.limb[0];
        if (!is_attacker(sandbox->actors, transfer->to)) continue;
        payouts->asset = transfer->asset.token;
        payouts->to_attacker = word_add(payouts->to_attacker, ledger_amount(transfer));
    }
}

static Payouts run_pair(Trial *trial, Sequence variant) {
    Payouts payouts = {.all_succeed = true};
    for (size_t count = variant.count - 1; count <= variant.count; count++) {
        payouts.all_succeed &= experiment_run(trial, (Sequence){variant.items, count}, count - 1);
        add_payouts(&payouts, trial->sandbox);
    }
    payouts.is_attacker_named = trial->sandbox->sequence_state.attacker_is_named;
    return payouts;
}

static Word rounding_of(Word amount) {
    return word_add(word_shr(amount, ROUNDING_BITS), word_of(1 << ROUNDING_BITS));
}

static bool is_clearly_more(Word more, Word less) {
    return word_less(word_add(less, rounding_of(less)), more);
}

// Runs the trial with these in place of its last two calls, and then with the third. True if all three succeed.
static bool run_three(Trial *trial, Call first, Call second, Call third) {
    Sequence variant = experiment_variant(trial, 1);
    size_t from = variant.count++ - 2;
    memcpy(variant.items + from, (Call[]){first, second, third}, 3 * sizeof(Call));
    return experiment_run(trial, variant, from);
}

static bool moved_tokens(Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    return transfers->count && transfers->items->asset.standard == STANDARD_ERC20;
}

// The spender gets the whole new allowance on top of what it drew, but only if it drew first.
static bool judge_allowance(Trial *trial, Verdict *verdict) {
    const Trace *trace = trial->trace;
    Events events = trace_events(trace);
    verdict->site = trace->visits.items->end;
    FOR_EACH (event, &events)
        if (event->kind == EVENT_STORE) verdict->site = event->site;
    Call draw = trial->call[-1], approval = *trial->call;
    if (call_arguments(&draw).size < (size_t)3 * WORD_SIZE) return false;
    call_move_surroundings(&draw, &approval);
    Call rest = {draw.function, draw.target, draw.sender, .data = draw.data, .relayed = draw.relayed};
    word_store(call_edit_arguments(trial->arena, &rest, (size_t)2 * WORD_SIZE), argument_of(&approval, 1));
    if (!run_three(trial, draw, approval, rest) || !moved_tokens(trial->sandbox)) return false;
    call_move_surroundings(&approval, &draw);
    if (run_three(trial, approval, draw, rest) && moved_tokens(trial->sandbox)) return false;
    // A token that refuses to replace an allowance lets its owner see what was drawn.
    Sequence unraced = experiment_variant(trial, 0);
    unraced.items[--unraced.count - 1] = approval;
    if (!experiment_run(trial, unraced, unraced.count - 1)) return false;
    verdict->rule = RULE_ALLOWANCE;
    verdict->severity = SEVERITY_INFO;
    verdict->symptom.sign = SIGN_SUCCESS;
    verdict->message = arena_printf(
        trial->arena, "By going ahead of %s's approve, %s can spend both the old allowance and the new one.",
        trial_name(trial, call_caller(&approval)), trial_name(trial, call_caller(&draw)));
    return true;
}

static bool judge(Trial *trial, Verdict *verdict) {
    if (renews_allowance(trial->call - 1, trial->call)) return judge_allowance(trial, verdict);
    const Actors *actors = trial->sandbox->actors;
    verdict->site = trial->trace->visits.items[verdict->suspicion.index].from;
    Sequence swapped = experiment_variant(trial, 0);
    Call *second = vector_last(&swapped), *first = second - 1, earlier = *first, later = *second;
    // Ether that is forced into one call's target could not come before both.
    if (!word_equal(earlier.target, later.target) && !word_is_zero(word_or(earlier.forced_ether, later.forced_ether)))
        return false;
    // Both are in one block, whichever comes first.
    call_move_surroundings(&earlier, &later);
    *first = earlier;
    *second = later;
    Payouts given = run_pair(trial, swapped);
    call_move_surroundings(&later, &earlier);
    *first = later;
    *second = earlier;
    Payouts other = run_pair(trial, swapped);
    if (!given.all_succeed || given.hash == other.hash) return false;
    const Payouts *ahead = is_attacker(actors, earlier.sender) ? &given : &other,
                  *behind = ahead == &given ? &other : &given;
    bool is_race = (is_attacker(actors, earlier.sender) || is_attacker(actors, later.sender)) &&
                   !is_privileged(actors, earlier.sender) && !is_privileged(actors, later.sender) &&
                   !given.is_attacker_named && !other.is_attacker_named;
    bool pays_to_race = is_race && other.all_succeed && is_clearly_more(ahead->to_attacker, behind->to_attacker) &&
                        !stake_of(trial).is_present && !trust_is_given_by_hash(trial->runner, trial->sequence);
    verdict->rule = pays_to_race ? RULE_RACE : RULE_PAYOUT;
    verdict->symptom = (Symptom){SIGN_RACE, .account = ahead->asset, .value = rounding_of(behind->to_attacker)};
    verdict->severity = pays_to_race ? SEVERITY_MEDIUM : SEVERITY_INFO;
    verdict->message =
        arena_printf(trial->arena, "What is paid out depends on whether %s's %s or %s's %s comes first%s.",
                     trial_name(trial, earlier.sender), earlier.function->abi->name, trial_name(trial, later.sender),
                     later.function->abi->name, pays_to_race ? ", and the attacker gains by being first" : "");
    return true;
}

const Oracle order_dependency_oracle = {
    .title = "Order dependency",
    .summary = "Swapping two senders' transactions changes what is paid out.",
    .remedy = "Let callers state the amount that they expect, or make shares independent of order.",
    .rules = {[RULE_PAYOUT] = "payout", [RULE_RACE] = "race", [RULE_ALLOWANCE] = "allowance"},
    .evidence = EVIDENCE_CALL,
    .screen = screen,
    .judge = judge,
};
