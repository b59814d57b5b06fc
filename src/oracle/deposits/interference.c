#include "oracle/deposits/interference.h"

#include "oracle/experiment.h"
#include "sandbox/attacker/takings.h"
#include "sandbox/ledger.h"
#include "subject/input.h"

static Sequence without_attacker(const Trial *trial) {
    Sequence variant = experiment_variant(trial, 0);
    Call dropped = {0};
    variant.count = 0;
    FOR_EACH (call, &trial->sequence) {
        if (is_attacker(trial->sandbox->actors, call->sender)) {
            call_inherit_delays(&dropped, call);
            continue;
        }
        variant.items[variant.count] = *call;
        call_inherit_delays(&variant.items[variant.count++], &dropped);
        dropped = (Call){0};
    }
    // The time that the attacker waited at the end would have passed anyway.
    const Call *last = variant.count ? vector_last(&variant) : NULL;
    if (last && call_waits(&dropped) && variant.count < trial->sequence.count) {
        variant.items[variant.count] =
            (Call){last->function, word_of(0), last->sender, .data = last->data, .no_stand_ins = true};
        call_inherit_delays(&variant.items[variant.count++], &dropped);
    }
    return variant;
}

// Else the sequence without it is the witness.
static bool last_call_matters(Trial *trial, const Position *position) {
    if (position->entry == trial->call) return true;
    Sequence before = sequence_before_last(trial->sequence);
    experiment_run(trial, before, before.count);
    Exit exit = exit_find(trial, position);
    return !exit_falls_short(&exit, position);
}

// True if the user loses as much when another user only does the same after it, as in a game.
static bool is_contest(Trial *trial, Sequence undisturbed, const Position *alone) {
    const Actors *actors = trial->sandbox->actors;
    size_t next = (size_t)(alone->entry - undisturbed.items) + 1;
    Sequence variant = {ARENA_ARRAY(trial->arena, Call, next + 1), next + 1};
    memcpy(variant.items, undisturbed.items, next * sizeof(Call));
    variant.items[next] = (Call){alone->entry->function, alone->entry->target,
                                 word_equal(alone->user, actors->bob) ? actors->alice : actors->bob,
                                 alone->entry->value, .data = alone->entry->data};
    return experiment_run(trial, variant, next) && !exit_find(trial, alone).calls.count;
}

// True if the attacker's calls have only used up ids, and all is well once the user gives the one that it now means.
static bool has_stale_id(Trial *trial, const Position *position) {
    enum { ID_LIMIT = 64, SHIFT_LIMIT = 4 };
    Inputs inputs = {0};
    size_t entry = (size_t)(position->entry - trial->sequence.items);
    inputs_list(&inputs, trial->sandbox->subject, trial->sequence, entry, INPUT_VALUE);
    bool comes_back = false;
    FOR_EACH (input, &inputs) {
        Word id = input_get(trial->sequence, input);
        if (input->kind != INPUT_ARGUMENT || input->type->kind != ABI_UINT || word_clamp(id) >= ID_LIMIT) continue;
        for (uint64_t shift = 1; shift <= SHIFT_LIMIT && !comes_back; shift++) {
            Sequence variant = experiment_variant(trial, 0);
            input_set(trial->arena, variant, input, word_add(id, word_of(shift)));
            comes_back = exit_is_whole(trial, variant);
        }
    }
    inputs_free(&inputs);
    return comes_back;
}

// True if one who paid nothing could take as much, as by being the first to claim a role. That is a leak, not a way
// out.
static bool is_anyones(Trial *trial, const Position *position) {
    Position strangers = *position;
    strangers.user = STRANGER;
    Exit exit = exit_find(trial, &strangers);
    return !exit_falls_short(&exit, &strangers);
}

// True if the asset has left those contracts by a trusted account's call or for a receiver that the attacker named, or
// if much of the position has gone to the attacker. That is the owner's choice, a loan, or a leak.
static bool was_emptied(Trial *trial, const Position *position) {
    Sandbox *sandbox = trial->sandbox;
    size_t fixed = sandbox->subject->deployed.count;
    Word taken = {0};
    experiment_run(trial, (Sequence){trial->sequence.items, fixed}, fixed);
    for (size_t i = trial->runner->calls.count; i < trial->sequence.count; i++) {
        const Call *call = &trial->sequence.items[i];
        if (!runner_push(trial->runner, call).changed_state || is_user(sandbox->actors, call->sender)) continue;
        const Transfers *transfers = ledger_transfers(sandbox);
        FOR_EACH (transfer, transfers) {
            if (!assets_equal(transfer->asset, position->asset) || !LISTS_ADDRESS(&position->contracts, transfer->from))
                continue;
            bool is_taken = is_attacker(sandbox->actors, transfer->to);
            if (is_privileged(sandbox->actors, call->sender) || (!is_taken && holds_address(call->data, transfer->to)))
                return true;
            if (is_taken && i > position->first) taken = word_add(taken, ledger_amount(transfer));
        }
    }
    return word_less(word_sub(position->paid, exit_least(position)), taken);
}

bool interference_shows(Trial *trial, const Position *position, Exit *undisturbed) {
    Sandbox *sandbox = trial->sandbox;
    // Then it has stolen that, which is a leak, or else borrowed it.
    bool has_taken = word_signed_less(word_of(0), takings_earned(sandbox, position->asset));
    Sequence variant = without_attacker(trial);
    Position alone;
    if (has_taken || !position_find(&alone, trial, variant) || !word_equal(alone.paid, position->paid) ||
        alone.entry->function != position->entry->function || !bytes_equal(alone.entry->data, position->entry->data))
        return false;
    *undisturbed = exit_find(trial, &alone);
    return !exit_falls_short(undisturbed, &alone) && !is_anyones(trial, &alone) && last_call_matters(trial, position) &&
           !is_contest(trial, variant, &alone) && !has_stale_id(trial, position) &&
           exit_is_first_claim(trial, variant, &alone) && !was_emptied(trial, position) &&
           (position->asset.standard || !word_is_zero(experiment_needed_value(trial, position->first)));
}

bool interference_locks(Trial *trial, const Position *position) {
    Sequence variant = experiment_variant(trial, 0);
    variant.count = 0;
    for (int is_attack = 0; is_attack < 2; is_attack++)
        FOR_EACH (call, &trial->sequence)
            if (is_attacker(trial->sandbox->actors, call->sender) == is_attack) variant.items[variant.count++] = *call;
    Position earlier;
    return position_find(&earlier, trial, variant) && word_equal(earlier.paid, position->paid) &&
           !exit_find(trial, &earlier).calls.count;
}

const Function *interference_culprit(const Trial *trial, const Position *position) {
    const Call *last = trial->call;
    bool is_own = is_attacker(trial->sandbox->actors, last->sender) && last->function->abi->role == ABI_FUNCTION &&
                  !selector_handles_tokens(last->function->abi->selector);
    return is_own ? last->function : position->entry->function;
}
