// An honest user gets back much less than it put in, or is made to pay, and no fee or market explains that.
#include "oracle/deposits/interference.h"
#include "oracle/experiment.h"
#include "oracle/questions.h"
#include "oracle/sites.h"
#include "oracle/trust.h"
#include "sandbox/ledger.h"
#include "sandbox/transact.h"
#include "subject/input.h"

enum { RULE_OUTSIDER, RULE_ROUND_TRIP, RULE_FORCED };
enum { BY_POSITION = 1 << 30, SCALE_BITS = 10, SCALE_STEPS = 6 };

// What the transfer's sender has lost in the latest call, if it has gained nothing. Of a contract, only the cost of a
// loan counts: much else that leaves one is owed to someone.
static Word forced_loss(Sandbox *sandbox, const Transfer *payment) {
    const Transfers *transfers = ledger_transfers(sandbox);
    Word loss = {0};
    bool was_lent = false;
    FOR_EACH (transfer, transfers) {
        bool is_same = assets_equal(transfer->asset, payment->asset), gets = word_equal(transfer->to, payment->from);
        if ((gets && !is_same) || is_attacker(sandbox->actors, transfer->to)) return word_of(0);
        if (gets) loss = word_sub(loss, ledger_amount(transfer));
        if (is_same && word_equal(transfer->from, payment->from)) loss = word_add(loss, ledger_amount(transfer));
        was_lent |= gets && word_equal(transfer->from, payment->to);
    }
    bool is_contract = sandbox_account(sandbox, payment->from)->code->bytes.size ||
                       LISTS_ADDRESS(&sandbox->actors->custodians, payment->from);
    return word_is_negative(loss) || (is_contract && !was_lent) ? word_of(0) : loss;
}

// A stand-in's word is not enough.
static bool is_real_money(Sandbox *sandbox, Asset asset) {
    return asset_is_money(asset) && (!asset.standard || sandbox_account(sandbox, asset.token)->code->bytes.size);
}

static void screen_forced(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Call *call = watch->call;
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers) {
        Address victim = transfer->from;
        if (word_is_zero(victim) || is_attacker(sandbox->actors, victim) || word_equal(victim, call->target) ||
            !is_real_money(sandbox, transfer->asset) || !holds_address(call->data, victim) ||
            sandbox_attacker_created(sandbox, victim) || word_is_zero(forced_loss(sandbox, transfer)))
            continue;
        watch_suspect(watch, BUG_USER_LOSS, 1, (size_t)(transfer - transfers->items));
        return;
    }
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    if (position_is_likely(watch)) watch_guess(watch, BUG_USER_LOSS, 0, BY_POSITION);
    if (watch->outcome.changed_state && is_attacker(sandbox->actors, watch->call->sender) &&
        !sandbox->sequence_state.attacker_is_named)
        screen_forced(watch);
}

// The sum of all that the target's views say that the account holds.
static Word credit_of(Trial *trial, Address account) {
    Word sum = {0};
    FOR_EACH (target, &trial->sandbox->catalog.targets) {
        if (!word_equal(target->address, trial->call->target) || !question_is_holding(target->function)) continue;
        Bytes query = question_plain(trial->arena, target, account, account, word_of(0)).data;
        sum = word_add(sum, word_at(sandbox_ask(trial->sandbox, target->address, query), 0));
    }
    return sum;
}

// What is due, as a subscription is, cannot be taken again at once.
static bool judge_forced(Trial *trial, Verdict *verdict) {
    Sandbox *sandbox = trial->sandbox;
    const Transfers *transfers = ledger_transfers(sandbox);
    if (verdict->suspicion.index >= transfers->count) return false;
    Transfer payment = transfers->items[verdict->suspicion.index];
    Word loss = forced_loss(sandbox, &payment), credit = credit_of(trial, payment.from);
    if (!experiment_run(trial, trust_repeat_claim(trial->arena, trial->sequence), trial->sequence.count) ||
        word_is_zero(forced_loss(sandbox, &payment)) || word_less(credit, credit_of(trial, payment.from)))
        return false;
    verdict->rule = RULE_FORCED;
    verdict->site = site_of_function(trial->call->function);
    verdict->severity = SEVERITY_HIGH;
    verdict->symptom = (Symptom){SIGN_DRAINED, payment.asset.token, .key = payment.from};
    verdict->message =
        arena_printf(trial->arena, "The attacker makes %s lose %s for nothing, and can do so again and again.",
                     trial_name(trial, payment.from), trial_amount(trial, payment.asset, loss));
    return true;
}

// What was used up by the time of the last deposit, as a subscription is, was not lost by making that.
static bool is_whole_until_last(Trial *trial) {
    Sequence variant = experiment_variant(trial, 0);
    vector_last(&variant)->gas = 1; // it fails, and only its wait has effect
    return exit_is_whole(trial, variant);
}

// A fee or a spread takes its part of any deposit. So the loss is neither if the first deposit alone comes back, or a
// smaller one does.
static bool is_no_fee(Trial *trial, const Position *position) {
    Sequence variant = experiment_variant(trial, 0);
    variant.count = position->first + 1;
    if (position->entry_count > 1) return exit_is_whole(trial, variant) && is_whole_until_last(trial);
    Inputs inputs = {0};
    inputs_list(&inputs, trial->sandbox->subject, variant, position->first, INPUT_VALUE);
    bool is_whole = false;
    for (uint64_t step = 1; step <= SCALE_STEPS && !is_whole; step++) {
        FOR_EACH (input, &inputs)
            if (input->type->kind == ABI_UINT && word_equal(input_get(trial->sequence, input), position->paid))
                input_set(trial->arena, variant, input, word_shr(position->paid, step * SCALE_BITS));
        is_whole = exit_is_whole(trial, variant);
    }
    inputs_free(&inputs);
    return is_whole;
}

static bool is_last_alone(const Trial *trial, const Position *position) {
    bool has_attacker = false;
    FOR_EACH (call, &trial->sequence) has_attacker |= is_attacker(trial->sandbox->actors, call->sender);
    return !has_attacker && position->entry == trial->call;
}

static bool judge_position(Trial *trial, Verdict *verdict) {
    Position position;
    if (!position_find(&position, trial, trial->sequence)) return false;
    Exit exit = exit_find(trial, &position), undisturbed;
    if (!exit_falls_short(&exit, &position) || !exit.is_complete || exit.has_other_assets) return false;
    const char *cause;
    if (is_last_alone(trial, &position)) {
        Word half = word_shr(position.paid, 1);
        if (!exit.calls.count || word_less(half, exit.returned) ||
            !exit_is_first_claim(trial, trial->sequence, &position) || !is_no_fee(trial, &position))
            return false;
        verdict->rule = RULE_ROUND_TRIP;
        verdict->severity = SEVERITY_MEDIUM;
        cause = position.entry_count > 1 ? "The first deposit alone comes back whole."
                                         : "A smaller deposit comes back whole.";
    } else {
        if (!interference_shows(trial, &position, &undisturbed) ||
            (!exit.calls.count && interference_locks(trial, &position)))
            return false;
        verdict->rule = RULE_OUTSIDER;
        verdict->severity = SEVERITY_HIGH;
        if (!exit.calls.count) exit.calls = undisturbed.calls;
        cause = "Without the attacker's calls, it all comes back.";
    }
    verdict->site = site_of_function(interference_culprit(trial, &position));
    verdict->suspicion.harm = harm_of(word_sub(position.paid, exit.returned));
    verdict->sequel = exit.calls;
    verdict->symptom = exit_symptom(&position);
    verdict->message =
        arena_printf(trial->arena, "%s pays in %s, and gets back only %.3g%% of that. %s",
                     trial_name(trial, position.user), trial_amount(trial, position.asset, position.paid),
                     100 * word_to_double(exit.returned) / word_to_double(position.paid), cause);
    return true;
}

static bool judge(Trial *trial, Verdict *verdict) {
    return (verdict->suspicion.index == BY_POSITION ? judge_position : judge_forced)(trial, verdict);
}

const Oracle user_loss_oracle = {
    .title = "Loss to a user",
    .summary = "An honest user gets back much less than it put in, or is made to pay for nothing.",
    .remedy = "Keep the books apart from balances that anyone can change, refuse a deposit that buys too little, and "
              "act on an account only at its own request.",
    .rules = {[RULE_OUTSIDER] = "outsider", [RULE_ROUND_TRIP] = "round-trip", [RULE_FORCED] = "forced"},
    .evidence = EVIDENCE_CALL,
    .guess_share = 10,
    .is_of_contract = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
};
