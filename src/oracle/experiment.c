#include "oracle/experiment.h"

#include "sandbox/ledger.h"

Sequence experiment_variant(const Trial *trial, size_t extra) {
    Sequence variant = {ARENA_ARRAY(trial->arena, Call, trial->sequence.count + extra), trial->sequence.count};
    memcpy(variant.items, trial->sequence.items, variant.count * sizeof(Call));
    return variant;
}

Sequence experiment_without(const Trial *trial, size_t index) {
    Sequence variant = experiment_variant(trial, 0);
    call_inherit_delays(&variant.items[index + 1], &variant.items[index]);
    memmove(variant.items + index, variant.items + index + 1, (--variant.count - index) * sizeof(Call));
    return variant;
}

bool experiment_run(Trial *trial, Sequence variant, size_t from) {
    trace_stop(trial->trace);
    bool all_succeed = true;
    for (size_t i = runner_seek(trial->runner, (Sequence){variant.items, from}); i < variant.count; i++) {
        if (runner_push(trial->runner, &variant.items[i]).status == STATUS_SUCCESS || i < from) continue;
        all_succeed = false;
        if (!subject_depends_on(trial->sandbox->subject, variant.items[i].function)) continue;
        runner_truncate(trial->runner, i);
        break;
    }
    return all_succeed;
}

// What the last call writes and emits, or 0 if it fails.
static uint64_t effects_hash(Trial *trial, Sequence variant) {
    if (!experiment_run(trial, variant, variant.count - 1)) return 0;
    const Record *record = &trial->sandbox->vm->record;
    uint64_t hash = record->logs.count;
    FOR_EACH (call, &record->calls)
        if (!call->is_within_view) hash = hash_mix(hash, call->depth);
    FOR_EACH (access, &record->slots) hash = hash_mix(hash, word_hash(access->slot->value));
    FOR_EACH (log, &record->logs) hash = hash_mix(hash, hash_bytes(log->data.data, log->data.size));
    return hash;
}

Word experiment_needed_value(Trial *trial, size_t index) {
    Sequence variant = experiment_variant(trial, 0);
    variant.count = index + 1;
    Call *call = vector_last(&variant);
    Word least = word_of(0), enough = call->value;
    uint64_t effects = word_is_zero(enough) ? 0 : effects_hash(trial, variant);
    call->recipes.count = 0;
    // Nearly every payment is needed whole.
    for (call->value = word_sub(enough, word_of(1)); word_less(least, enough);
         call->value = word_shr(word_add(least, enough), 1)) {
        if (effects_hash(trial, variant) == effects)
            enough = call->value;
        else
            least = word_add(call->value, word_of(1));
    }
    return enough;
}

static uint64_t hash_changes(const Trial *trial, size_t from, bool heeds_keys) {
    Delta delta = delta_capture(&trial->sandbox->vm->state, trial->runner->marks.items[from].before.journal);
    uint64_t hash = 0;
    FOR_EACH (item, &delta) {
        bool counts = item->kind == CHANGE_BALANCE ||
                      (item->kind == CHANGE_SLOT && !is_attacker(trial->sandbox->actors, item->address));
        uint64_t key = heeds_keys || slot_is_variable(item->key) ? word_hash(item->key) : 0;
        if (counts) hash += hash_mix(hash_mix(word_hash(item->address) + item->kind, key), word_hash(item->value));
    }
    delta_free(&delta);
    return hash;
}

uint64_t experiment_state_hash(const Trial *trial, size_t from) {
    return hash_changes(trial, from, true);
}

uint64_t experiment_contents_hash(const Trial *trial, size_t from) {
    return hash_changes(trial, from, false);
}

Word experiment_last_receipt(Trial *trial, Sequence sequence, size_t count) {
    experiment_run(trial, (Sequence){sequence.items, count}, count - 1);
    const Transfer *receipt = ledger_attackers_dealings(trial->sandbox).receipt;
    return receipt ? receipt->amount : word_of(0);
}
