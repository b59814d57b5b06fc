#include "oracle/deposits/interference.h"

#include "oracle/experiment.h"
#include "sandbox/ledger.h"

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

bool interference_shows(Trial *trial, const Position *position, Exit *undisturbed) {
    Sandbox *sandbox = trial->sandbox;
    Word taken = ledger_net(sandbox, sandbox->actors->attacker, position->asset);
    bool has_taken = word_signed_less(word_of(0), taken);
    Sequence variant = without_attacker(trial);
    Position alone;
    if (has_taken || !position_find(&alone, trial, variant) || !word_equal(alone.paid, position->paid)) return false;
    *undisturbed = exit_find(trial, &alone);
    return !exit_falls_short(undisturbed, &alone) && last_call_matters(trial, position) &&
           (position->asset.standard || !experiment_value_is_stray(trial, position->first));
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
