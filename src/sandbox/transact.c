#include "sandbox/transact.h"

#include "sandbox/attacker/replies.h"
#include "sandbox/cheats/cheats.h"
#include "sandbox/probe.h"

static bool has_failure_flag(Sandbox *sandbox) {
    const Vm *vm = sandbox->vm;
    if (!sandbox->subject->rules.heeds_failure_flag) return false;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind == CHANGE_SLOT && change->slot->account->native == NATIVE_CHEATS &&
            word_equal(change->slot->key, FAILURE_FLAG))
            return !word_is_zero(change->slot->value);
    }
    return false;
}

// True if a call ran out of gas that the settings would have given it. One with far less was given that on purpose.
static bool has_met_ceiling(const Sandbox *sandbox) {
    if (LIKELY(sandbox->subject->rules.gas_limit <= GAS_CEILING)) return false;
    FOR_EACH (call, &sandbox->vm->record.calls)
        if (call->status == STATUS_OUT_OF_GAS && call->gas > GAS_CEILING / 4) return true;
    return false;
}

static Result run_once(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    Hooks *hooks = &sandbox->vm->hooks;
    hooks->answers_for_absent = call && sandbox->subject->rules.has_stand_ins && !call->no_stand_ins;
    hooks->absent_code_size = hooks->answers_for_absent ? replies_code_size : NULL;
    Latest *latest = sandbox->latest;
    latest->call = latest->under_way = call;
    latest->asks.count = latest->made.count = 0;
    latest->has_transfers = false;
    latest->token_gain.amount = word_of(0);
    cheats_begin_transaction(sandbox);
    Result result = transaction_run(sandbox->vm, transaction);
    Governor *governor = &sandbox->vm->governor;
    if (has_met_ceiling(sandbox)) vm_abandon(sandbox->vm, STATUS_TOO_COSTLY);
    if (UNLIKELY(governor->verdict)) {
        state_rollback(&sandbox->vm->state, sandbox->vm->record.first_change);
        result = (Result){.status = governor->verdict};
        sandbox->gaps.too_costly += result.status == STATUS_TOO_COSTLY;
    }
    sandbox->latest->has_failure_flag = result.status == STATUS_SUCCESS && has_failure_flag(sandbox);
    cheats_end_transaction(sandbox, &result);
    sandbox->gaps.dropped_calls += call && result.status == STATUS_NO_STATE;
    return result;
}

// Some cheatcodes must see each instruction.
static Result run_transaction(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    Vm *vm = sandbox->vm;
    if (LIKELY(vm->stepping || !(sandbox->sequence_state.cheats.watched & WATCH_STEPS))) {
        Result result = run_once(sandbox, transaction, call);
        if (LIKELY(result.status != STATUS_NEEDS_STEPPER)) return result;
    }
    vm->stepping = true;
    Result result = run_once(sandbox, transaction, call);
    vm->stepping = false;
    return result;
}

// Runs the transaction unseen, and asks what it ran in whether it has failed since.
static bool would_say_failed(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    static const uint8_t failed[] = {0xba, 0x41, 0x4f, 0xa6};
    Probe probe = probe_begin_unseen(sandbox, NULL);
    bool says_so = false;
    if (run_transaction(sandbox, transaction, call).status == STATUS_SUCCESS) {
        Transaction question = *transaction;
        question.value = word_of(0);
        question.data = (Bytes){failed, sizeof failed};
        Result answer = run_transaction(sandbox, &question, NULL);
        says_so = answer.status == STATUS_SUCCESS && !word_is_zero(word_at(answer.output, 0));
    }
    probe_end(&probe);
    return says_so;
}

Result sandbox_transact(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    bool says_failed = UNLIKELY(sandbox->subject->rules.asks_if_failed) && sandbox->genesis.is_reached &&
                       (!call || call->function->role != ROLE_TARGET) && would_say_failed(sandbox, transaction, call);
    Result result = run_transaction(sandbox, transaction, call);
    sandbox->latest->has_failure_flag |= says_failed;
    return result;
}

Result sandbox_check(Sandbox *sandbox, Address target, Bytes data) {
    Address asker = sandbox->subject->rules.checker;
    Snapshot before = sandbox_snapshot(sandbox);
    bool was_rationed = sandbox->overlay.is_rationed;
    sandbox->vm->state.is_lacking = sandbox->overlay.is_rationed = false;
    Transaction transaction = {
        .origin = asker,
        .sender = sandbox_account(sandbox, asker),
        .recipient = sandbox_account(sandbox, target),
        .data = data,
        .gas = MIN((int64_t)sandbox->subject->rules.check_gas_limit, GAS_CEILING),
    };
    Result result = sandbox_transact(sandbox, &transaction, NULL);
    sandbox_rollback(sandbox, &before);
    sandbox->overlay.is_rationed = was_rationed;
    return result;
}

Bytes sandbox_ask(Sandbox *sandbox, Address target, Bytes data) {
    Probe probe = probe_begin_unseen(sandbox, NULL);
    Result result = sandbox_check(sandbox, target, data);
    probe_end(&probe);
    return result.status == STATUS_SUCCESS ? result.output : (Bytes){0};
}
