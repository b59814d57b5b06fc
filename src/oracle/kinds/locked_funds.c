// Money that went in cannot come out, or an outsider has stopped a function for good.
#include "oracle/deposits/interference.h"
#include "oracle/experiment.h"
#include "oracle/questions.h"
#include "oracle/sites.h"
#include "sandbox/ledger.h"
#include "sandbox/print/names.h"
#include "sandbox/probe.h"
#include "subject/input.h"

enum { RULE_BLOCKED, RULE_DEAD_END, RULE_JAMMED };
enum { BY_POSITION, BY_GIFT };
enum { YEAR = 366 * 24 * 60 * 60 };

// True if the call before the latest was the attacker's transfer of a token, whose recipient has now looked at a
// balance.
static bool sees_gift(const Watch *watch) {
    const Call *gift = vector_last(&watch->runner->calls) - 1;
    if (!is_attacker(watch->sandbox->actors, gift->sender) || gift->function->abi->selector != SELECTOR_TRANSFER ||
        call_arguments(gift).size != (size_t)2 * WORD_SIZE)
        return false;
    FOR_EACH (call, &watch->sandbox->vm->record.calls)
        if (call->selector == SELECTOR_BALANCE_OF && call->recipient &&
            word_equal(call->recipient->address, gift->target) &&
            word_equal(call->sender->address, word_at(call_arguments(gift), 0)))
            return true;
    return false;
}

static void screen(Watch *watch) {
    if (!watch->guess) return;
    if (position_is_likely(watch)) watch_guess(watch, BUG_LOCKED_FUNDS, BY_POSITION, BY_POSITION);
    // A call that was given little gas on purpose fails for that.
    if (watch->outcome.status != STATUS_SUCCESS && !watch->call->gas && watch->runner->calls.count > 1 &&
        question_may_act(watch->call->function) && sees_gift(watch) &&
        !watch->sandbox->sequence_state.attacker_is_named)
        watch_guess(watch, BUG_LOCKED_FUNDS, BY_GIFT, BY_GIFT);
}

// Runs the calls in a probe, and says how the first one fails that does.
static const char *describe_failure(Trial *trial, Sequence calls) {
    Text text = {0};
    Probe probe = probe_begin(trial->sandbox);
    FOR_EACH (call, &calls) {
        Outcome outcome = sandbox_run(trial->sandbox, call);
        if (outcome.status == STATUS_SUCCESS || text.length) continue;
        text_printf(&text, " Its call of %s fails: ", call->function->abi->name);
        names_print_failure(&text, trial->sandbox, outcome.status, outcome.output);
        text_add(&text, ".");
    }
    probe_end(&probe);
    return text_finish(&text, trial->arena);
}

// True if only the position's own user has acted: the owner may have closed the way out on purpose.
static bool is_undisturbed(const Trial *trial, const Position *position) {
    FOR_EACH (call, &trial->sequence) {
        bool funds_user = holds_address(call->data, position->user) && word_equal(call->target, position->asset.token);
        if (!call->function->opens && !word_equal(call->sender, position->user) && !funds_user) return false;
    }
    return true;
}

// A lender or a pool sends first, to anyone, and asks questions later.
static bool is_owed(Trial *trial, const Position *position, Call attempt) {
    Position empty = *position;
    attempt.sender = empty.user = STRANGER;
    inputs_rename(trial->arena, trial->sandbox->subject, &attempt, position->user, STRANGER);
    return !exit_starts_to_pay(trial, &empty, &attempt);
}

static bool judge_position(Trial *trial, Verdict *verdict) {
    Position position;
    if (!position_find(&position, trial, trial->sequence)) return false;
    Exit exit = exit_find(trial, &position), undisturbed;
    if (exit.calls.count || !exit.is_complete) return false;
    const char *user = trial_name(trial, position.user), *amount = trial_amount(trial, position.asset, position.paid);
    if (is_undisturbed(trial, &position)) {
        if (!exit.attempt.function || position.entry != trial->call || !is_owed(trial, &position, exit.attempt))
            return false;
        verdict->rule = RULE_DEAD_END;
        verdict->severity = SEVERITY_MEDIUM;
        verdict->site = site_of_function(exit.attempt.function);
        verdict->sequel = (Sequence){arena_copy(trial->arena, &exit.attempt, sizeof(Call)), 1};
        verdict->message = arena_printf(trial->arena, "%s pays in %s, and no way out ever succeeds.", user, amount);
    } else {
        if (!interference_shows(trial, &position, &undisturbed) || !interference_locks(trial, &position)) return false;
        verdict->rule = RULE_BLOCKED;
        verdict->severity = SEVERITY_HIGH;
        verdict->site = site_of_function(interference_culprit(trial, &position));
        verdict->sequel = undisturbed.calls;
        verdict->message = arena_printf(
            trial->arena, "%s could take its %s back out, but after the attacker's calls it never can.", user, amount);
    }
    experiment_run(trial, trial->sequence, trial->sequence.count - 1);
    verdict->message = arena_printf(trial->arena, "%s%s", verdict->message, describe_failure(trial, verdict->sequel));
    verdict->suspicion.harm = harm_of(position.paid);
    verdict->symptom = exit_symptom(&position);
    return true;
}

static bool last_succeeds(Trial *trial, Sequence variant) {
    return experiment_run(trial, variant, variant.count - 1);
}

// True if the sequence's last call goes through with another number at this input.
static bool succeeds_otherwise(Trial *trial, Sequence variant, const Input *input) {
    Call last = *vector_last(&variant);
    Word number = input_get(variant, input);
    const Word others[] = {word_shr(number, 1), word_add(number, word_of(1)), word_shl(number, 1),
                           word_shl(number, 30)};
    bool succeeds = false;
    for (size_t i = 0; i < COUNT_OF(others) && !succeeds; i++) {
        succeeds = input_set(trial->arena, variant, input, others[i]) && last_succeeds(trial, variant);
        *vector_last(&variant) = last;
    }
    return succeeds;
}

static bool last_moves(Trial *trial, Sequence variant, Word amount) {
    last_succeeds(trial, variant);
    const Transfers *transfers = ledger_transfers(trial->sandbox);
    FOR_EACH (transfer, transfers)
        if (word_equal(transfer->amount, amount)) return true;
    return false;
}

// True if the gift has only changed a price: another number goes through, or the amount was the only one that could.
static bool needs_other_number(Trial *trial, Sequence jammed, Sequence control) {
    Inputs inputs = {0};
    inputs_list(&inputs, trial->sandbox->subject, jammed, jammed.count - 1, INPUT_VALUE);
    bool needs = false;
    FOR_EACH (input, &inputs)
        if (input->type->kind == ABI_UINT && !needs)
            needs =
                succeeds_otherwise(trial, jammed, input) ||
                (last_moves(trial, control, input_get(control, input)) && !succeeds_otherwise(trial, control, input));
    inputs_free(&inputs);
    return needs;
}

// True if it goes through after a wait, or after any plain call that a user can make.
static bool can_be_mended(Trial *trial, Sequence jammed) {
    Sandbox *sandbox = trial->sandbox;
    Call last = *vector_last(&jammed), later = last;
    call_inherit_delays(&later, &(Call){.time_delay = YEAR, .block_delay = YEAR / BLOCK_TIME});
    experiment_run(trial, sequence_before_last(jammed), jammed.count - 1);
    Probe probe = probe_begin(sandbox);
    bool is_mended = sandbox_run(sandbox, &later).status == STATUS_SUCCESS;
    for (size_t i = 0; i < sandbox->catalog.targets.count && !is_mended; i++) {
        Target target = sandbox->catalog.targets.items[i];
        if (!question_may_act(target.function) || target.function->abi->inputs->count > 1) continue;
        probe_rewind(&probe);
        Call remedy = question_plain(trial->arena, &target, sandbox->actors->bob, sandbox->actors->bob, word_of(1));
        is_mended = sandbox_run(sandbox, &remedy).changed_state && sandbox_run(sandbox, &last).status == STATUS_SUCCESS;
    }
    probe_end(&probe);
    return is_mended;
}

// A call that had nothing to do, as a sweep of an empty balance, has shown nothing of its arguments.
static bool last_has_effect(Trial *trial, Sequence variant) {
    if (!experiment_run(trial, variant, variant.count - 2)) return false;
    const Vm *vm = trial->sandbox->vm;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind == CHANGE_SLOT && !change->slot->account->native) return true;
    }
    FOR_EACH (call, &vm->record.calls)
        if (call->depth && !call->undone && record_pays_ether(call)) return true;
    return false;
}

static bool judge_gift(Trial *trial, Verdict *verdict) {
    Text failure = {0};
    names_print_failure(&failure, trial->sandbox, trial->outcome.status, trial->outcome.output);
    const char *reason = text_finish(&failure, trial->arena);

    Sequence jammed = experiment_variant(trial, 0), control = experiment_variant(trial, 0);
    Call *gift = vector_last(&jammed) - 1;
    Address recipient = word_to_address(word_at(call_arguments(gift), 0));
    gift->recipes.count = (vector_last(&control) - 1)->recipes.count = 0;
    word_store(call_edit_arguments(trial->arena, vector_last(&control) - 1, 0), STRANGER);
    word_store(call_edit_arguments(trial->arena, gift, WORD_SIZE), word_of(1));
    if (!last_has_effect(trial, control) || last_succeeds(trial, jammed) ||
        needs_other_number(trial, jammed, control) || can_be_mended(trial, jammed))
        return false;
    verdict->rule = RULE_JAMMED;
    verdict->severity = SEVERITY_MEDIUM;
    verdict->site = site_of_function(trial->call->function);
    verdict->symptom.sign = SIGN_REFUSAL;
    verdict->message = arena_printf(trial->arena, "Once anyone sends %s to %s, %s always fails: %s.",
                                    trial_amount(trial, asset_of_token(gift->target), word_of(1)),
                                    trial_name(trial, recipient), trial->call->function->abi->name, reason);
    return true;
}

static bool judge(Trial *trial, Verdict *verdict) {
    return (verdict->suspicion.index == BY_POSITION ? judge_position : judge_gift)(trial, verdict);
}

const Oracle locked_funds_oracle = {
    .title = "Locked funds",
    .summary = "Money that went in can never come out, or an outsider stops a function for good.",
    .remedy = "Let each user leave by itself, whatever others have done, and never require a balance to be exact.",
    .rules = {[RULE_BLOCKED] = "blocked", [RULE_DEAD_END] = "dead-end", [RULE_JAMMED] = "jammed"},
    .evidence = EVIDENCE_CALL,
    .guess_share = 10,
    .sees_failures = true,
    .is_of_contract = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
};
