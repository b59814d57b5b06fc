#include "oracle/experiment.h"

#include "abi/value.h"
#include "oracle/trading.h"

Sequence experiment_variant(const Trial *trial, size_t extra) {
    Sequence variant = {ARENA_ARRAY(trial->arena, Call, trial->sequence.count + extra), trial->sequence.count};
    memcpy(variant.items, trial->sequence.items, variant.count * sizeof(Call));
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

uint64_t experiment_state_hash(const Trial *trial, size_t from) {
    Delta delta = delta_capture(&trial->sandbox->vm->state, trial->runner->marks.items[from].before.journal);
    uint64_t hash = 0;
    FOR_EACH (item, &delta) {
        bool counts = item->kind == CHANGE_BALANCE || (item->kind == CHANGE_SLOT && !is_attacker(item->address));
        if (counts)
            hash +=
                hash_mix(hash_mix(word_hash(item->address) + item->kind, word_hash(item->key)), word_hash(item->value));
    }
    delta_free(&delta);
    return hash;
}

static bool leaf_decides(Trial *trial, size_t index, const AbiLeaf *leaf, bool (*has_gained)(Sandbox *)) {
    Sequence variant = experiment_variant(trial, 0);
    Call *call = &variant.items[index];
    Word price = word_at(call_arguments(call), leaf->offset);
    Word others[] = {word_of(0),         word_of(1),          word_shr(price, 1),
                     word_shl(price, 1), word_shr(price, 16), word_shl(price, 16)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        word_store(call_edit_arguments(trial->arena, call, leaf->offset), abi_normalise(leaf->type, others[i]));
        if (experiment_run(trial, variant, index) && !has_gained(trial->sandbox)) return true;
    }
    return false;
}

static bool price_decides(Trial *trial, bool (*has_gained)(Sandbox *sandbox)) {
    AbiLeaves leaves = {0};
    bool decides = false;
    for (size_t i = 0; i < trial->sequence.count; i++) {
        const Call *call = &trial->sequence.items[i];
        if (!word_equal(call->sender, trial->sandbox->subject->settings.deployer)) continue;
        abi_find_leaves(&leaves, call->function->abi->inputs, call_arguments(call));
        FOR_EACH (leaf, &leaves)
            decides = decides || (leaf->type->kind == ABI_UINT && leaf_decides(trial, i, leaf, has_gained));
    }
    vector_free(&leaves);
    return decides;
}

static bool waiting_decides(Trial *trial, bool (*has_gained)(Sandbox *sandbox)) {
    Sequence variant = experiment_variant(trial, 0);
    bool waits = false;
    FOR_EACH (call, &variant) {
        waits |= call->time_delay || call->block_delay;
        call->time_delay = call->block_delay = 0;
    }
    return waits && experiment_run(trial, variant, trial->sandbox->subject->deployed.count) &&
           !has_gained(trial->sandbox);
}

// True if, before its last call, the attacker was out of pocket.
static bool has_paid_in(Trial *trial) {
    Sequence before = sequence_before_last(trial->sequence);
    experiment_run(trial, before, 0);
    bool has_paid = !word_is_zero(trial->call->value) && is_attacker(trial->call->sender);
    FOR_EACH (mark, &trial->runner->marks) has_paid |= mark->before.scene.debts.in_all > 0;
    return has_paid || trial->sandbox->scene.debts.in_all || trial->sandbox->scene.purse;
}

// What the variant's last call pays to whoever makes it, in ether and tokens together.
static Word takings_of(Trial *trial, Sequence variant) {
    experiment_run(trial, variant, variant.count - 1);
    const Record *record = &trial->sandbox->vm->record;
    Address caller = record->calls.items[0].sender->address;
    Word takings = word_of(0);
    FOR_EACH (call, &record->calls)
        if (!call->undone && record_pays_ether(call) && word_equal(call->recipient->address, caller))
            takings = word_add(takings, call->value);
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (ledger_read_transfer(record, log, &transfer) && word_equal(transfer.to, caller))
            takings = word_add(takings, transfer.amount);
    }
    return takings;
}

// True if, out of the deployer's own funds, the last call pays each account the same, and only once.
static bool is_handout(Trial *trial) {
    Sequence before = sequence_before_last(trial->sequence);
    FOR_EACH (call, &before)
        if (!call_is_privileged(call)) return false;
    Sequence variant = experiment_variant(trial, 2);
    Word share = takings_of(trial, variant);
    Call again = *trial->call;
    again.time_delay = again.block_delay = 0;
    variant.items[variant.count++] = again;
    if (word_is_zero(share) || !word_is_zero(takings_of(trial, variant))) return false;
    again.sender = BOB;
    again.relayed = false;
    variant.items[variant.count++] = again;
    return word_equal(takings_of(trial, variant), share);
}

// Where the culprit moves the pool's tokens: the swap that cashes that in is not at fault.
static Site site_of_harm(Trial *trial, const TradeReview *review, Site otherwise) {
    Sequence before = {trial->sequence.items, (size_t)(review->culprit - trial->sequence.items)};
    for (size_t i = runner_seek(trial->runner, before); i < before.count; i++)
        runner_push(trial->runner, &before.items[i]);
    trace_start(trial->trace, trial->sandbox);
    runner_push(trial->runner, review->culprit);
    trace_stop(trial->trace);
    const Record *record = &trial->sandbox->vm->record;
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (ledger_read_transfer(record, log, &transfer) && word_equal(transfer.from, review->pool) &&
            word_equal(transfer.token, review->culprit->target))
            return trial->trace->log_sites.items[log - record->logs.items];
    }
    return otherwise;
}

static void name_culprit(Trial *trial, Verdict *verdict) {
    TradeReview review = trading_review(trial->runner, trial->sequence);
    if (!review.culprit) return;
    verdict->site = site_of_harm(trial, &review, verdict->site);
    verdict->message =
        arena_printf(trial->arena, "%s On the way, %s.%s takes %.3g%% of the value of %s.", verdict->message,
                     trial_name(trial, review.culprit->target), review.culprit->function->abi->name, 100 * review.loss,
                     trial_name(trial, review.pool));
}

void experiment_weigh_gain(Trial *trial, Verdict *verdict, bool (*has_gained)(Sandbox *sandbox)) {
    name_culprit(trial, verdict);
    if (!has_paid_in(trial)) {
        if (!is_handout(trial)) return;
        verdict->severity = SEVERITY_INFO;
        verdict->message = arena_printf(trial->arena, "%s Every account can claim that, once.", verdict->message);
    } else if (waiting_decides(trial, has_gained)) {
        verdict->severity = SEVERITY_INFO;
        verdict->message = arena_printf(trial->arena, "%s It earns that by waiting.", verdict->message);
    } else if (price_decides(trial, has_gained)) {
        verdict->assumptions |= ASSUME_PRICE;
    }
}
