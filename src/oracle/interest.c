#include "oracle/interest.h"

#include "sandbox/ledger.h"
#include "subject/input.h"

// True if the last call, which fails, pays the attacker once it asks for less.
static bool pays_less(Trial *trial, Sequence sequence) {
    enum { MOST_HALVINGS = 16 };
    Inputs inputs = {0};
    inputs_list(&inputs, trial->sandbox->subject, sequence, sequence.count - 1, INPUT_VALUE);
    bool pays = false;
    FOR_EACH (input, &inputs) {
        if (input->kind != INPUT_ARGUMENT || input->node || input->type->kind != ABI_UINT) continue;
        for (unsigned halvings = 1; halvings <= MOST_HALVINGS && !pays; halvings *= 4) {
            Sequence less = sequence_join(trial->arena, sequence, (Sequence){0});
            input_set(trial->arena, less, input, word_shr(input_get(less, input), halvings));
            pays = !word_is_zero(experiment_last_receipt(trial, less, less.count));
        }
    }
    inputs_free(&inputs);
    return pays;
}

// True if the last of so many calls fails or is a trade, so that it is no part of the gain.
static bool is_aside(Trial *trial, size_t count) {
    if (!experiment_run(trial, (Sequence){trial->sequence.items, count}, count - 1)) return true;
    Dealings dealings = ledger_attackers_dealings(trial->sandbox);
    return dealings.payment && dealings.receipt;
}

// True if the last call draws on an amount that grows in step with the waits, as interest that is kept apart does.
static bool draws_on_accrual(Trial *trial) {
    const Record *record = &trial->sandbox->vm->record;
    size_t last = trial->sequence.count - 1, count = 0;
    experiment_run(trial, trial->sequence, last);
    struct {
        const Slot *slot;
        Word before;
    } *debits = arena_take(trial->arena, record->slots.count * sizeof *debits);
    FOR_EACH (access, &record->slots) {
        if (!word_less(access->slot->value, access->slot->original)) continue;
        debits[count].slot = access->slot;
        debits[count++].before = access->slot->original;
    }
    Sequence slower = experiment_variant(trial, 0);
    FOR_EACH (call, &slower) call_inherit_delays(call, &trial->sequence.items[call - slower.items]);
    if (!experiment_run(trial, slower, last)) return false;
    for (size_t i = 0; i < count; i++)
        if (word_to_double(debits[i].slot->original) > 1.5 * word_to_double(debits[i].before)) return true;
    return false;
}

// True if the last hurried call fails only because an earlier payout has left nothing, and the attacker need not wait
// between the two. So it takes its principal in one call, and the interest in another.
static bool takes_in_parts(Trial *trial, Sequence hurried, HasGained *has_gained) {
    size_t last = hurried.count - 1, first = trial->sandbox->subject->deployed.count, payout = last;
    while (payout > first && word_is_zero(experiment_last_receipt(trial, hurried, payout))) payout--;
    if (payout-- == first) return false;
    Sequence alone = sequence_join(trial->arena, (Sequence){hurried.items, payout},
                                   (Sequence){hurried.items + payout + 1, last - payout});
    if (word_is_zero(experiment_last_receipt(trial, alone, alone.count)) && !pays_less(trial, alone)) return false;
    Sequence together = experiment_variant(trial, 0);
    for (size_t i = payout + 1; i <= last; i++) {
        call_inherit_delays(&together.items[payout], &together.items[i]);
        together.items[i].time_delay = together.items[i].block_delay = 0;
    }
    return experiment_run(trial, together, payout) && has_gained(trial->sandbox);
}

// A call that fails before the first that pays less, whatever it asks for, is only behind a time lock. One that fails
// after it has less to spend.
bool interest_explains(Trial *trial, HasGained *has_gained) {
    size_t first = trial->sandbox->subject->deployed.count;
    Sequence variant = experiment_variant(trial, 0);
    bool waits = false;
    FOR_EACH (call, &variant) {
        waits |= call_waits(call);
        call->time_delay = call->block_delay = 0;
    }
    if (!waits) return false;
    bool all_succeed = experiment_run(trial, variant, first);
    if (has_gained(trial->sandbox)) return false;
    for (size_t end = first + 1; end <= variant.count && !all_succeed; end++) {
        if (!experiment_run(trial, (Sequence){variant.items, end}, end - 1)) {
            if (end < variant.count && is_aside(trial, end)) continue;
            Sequence hurried = {variant.items, end};
            return pays_less(trial, hurried) || takes_in_parts(trial, hurried, has_gained) ||
                   (end == variant.count && draws_on_accrual(trial));
        }
        Word receipt = experiment_last_receipt(trial, variant, end);
        if (word_less(receipt, experiment_last_receipt(trial, trial->sequence, end))) break;
    }
    return true;
}
