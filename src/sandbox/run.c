#include "sandbox/run.h"

#include "sandbox/attacker/gifts.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/takings.h"
#include "sandbox/ledger.h"
#include "sandbox/recipes.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

enum { DEPLOYMENT_GAS = 1 << 30 };

void sandbox_advance_block(Sandbox *sandbox, const Call *call) {
    Block *block = &sandbox->vm->block;
    if (call->start_time || call->start_block) {
        if (call->start_time) block->timestamp = word_of(call->start_time);
        if (call->start_block) block->number = word_of(call->start_block);
        sandbox->sequence_state.assumptions |= ASSUME_PAST;
    }
    if (call->time_delay) block->timestamp = word_add(block->timestamp, word_of(call->time_delay));
    if (call->block_delay) block->number = word_add(block->number, word_of(call->block_delay));
    if (!call->randomness) return;
    for (size_t i = 0; i < COUNT_OF(block->randomness.limb); i++)
        block->randomness.limb[i] = hash_mix(call->randomness, i);
}

// Gives the sender what the call carries, where the rules say that it need not have that.
static void fund_call(Sandbox *sandbox, Account *sender, Word value) {
    Payment payment = sandbox->subject->rules.payment;
    if (payment == PAYMENT_FREE)
        state_set_balance(&sandbox->vm->state, sender, word_add(sender->balance, value));
    else if (payment == PAYMENT_BY_ANYONE && !sender->in_base && word_less(sender->balance, value))
        state_set_balance(&sandbox->vm->state, sender, ACTOR_BALANCE);
}

static Transaction prepare(Sandbox *sandbox, const Call *call) {
    bool creates = function_is_constructor(call->function);
    int64_t limit = MIN((int64_t)sandbox->subject->rules.gas_limit, GAS_CEILING);
    Transaction transaction = {
        .origin = call->sender,
        .sender = sandbox_account(sandbox, call_caller(call)),
        .recipient = creates && word_is_zero(call->target) ? NULL : sandbox_account(sandbox, call->target),
        .creates = creates,
        .value = call->value,
        .data = call->data,
        .gas = creates || !sandbox->genesis.is_reached ? MAX(limit, DEPLOYMENT_GAS)
               : call->gas                             ? MIN(call->gas, limit)
                                                       : limit,
    };
    if (!word_is_zero(call->value)) fund_call(sandbox, transaction.sender, call->value);
    // Ether that is forced into the attacker's own contract would be a gift.
    if (!creates && !word_is_zero(call->forced_ether) && transaction.recipient->code->bytes.size &&
        !sandbox_attacker_created(sandbox, call->target)) {
        state_set_balance(&sandbox->vm->state, transaction.recipient,
                          word_add(transaction.recipient->balance, call->forced_ether));
        sandbox->sequence_state.assumptions |= ASSUME_BALANCE;
    }
    return transaction;
}

// A change that no property was checked after counts as the next successful call's.
static bool note_unchecked_change(Sandbox *sandbox, const Call *call, Status status) {
    SequenceState *sequence_state = &sandbox->sequence_state;
    bool was_unchecked = sequence_state->has_unchecked_change;
    sequence_state->has_unchecked_change =
        status != STATUS_SUCCESS && !sandbox->subject->rules.checks_after_failure &&
        (was_unchecked || call_waits(call) || sandbox->latest->cheats.changed_sequence_state);
    return was_unchecked && status == STATUS_SUCCESS;
}

Outcome sandbox_run(Sandbox *sandbox, const Call *call) {
    Vm *vm = sandbox->vm;
    size_t journal = state_snapshot(&vm->state);
    if (sandbox->latest->arena.used) arena_reset(&sandbox->latest->arena);
    sandbox_advance_block(sandbox, call);
    if (UNLIKELY(call->loan) && sandbox->subject->rules.has_attacker) loan_grant(sandbox, call->loan);
    bool has_recipes = UNLIKELY(call->recipes.count || call->replies.count) && recipes_are_in(call);
    if (has_recipes) call = recipes_work_out_shares(sandbox, call);
    vm->state.is_lacking = false;
    size_t unfunded = state_snapshot(&vm->state);
    Transaction transaction = prepare(sandbox, call);
    Arena creation = {0};
    if (transaction.creates) transaction.data = bytes_join(&creation, call->function->contract->creation, call->data);
    const Rules *rules = &sandbox->subject->rules;
    Word gas_price = vm->block.gas_price;
    if (UNLIKELY(rules->gas_price) && sandbox->genesis.is_reached) vm->block.gas_price = word_of(rules->gas_price);
    if (has_recipes) recipes_sign(sandbox, &transaction, call);
    Result result = sandbox_transact(sandbox, &transaction, call);
    if (UNLIKELY(rules->gas_price)) vm->block.gas_price = gas_price;
    if (transaction.creates) arena_free(&creation);
    if (result.status != STATUS_SUCCESS && rules->payment == PAYMENT_FREE) state_rollback(&vm->state, unfunded);
    sandbox->trials[call->function->id].is_skipped |= sandbox->latest->cheats.is_skipped;

    bool changed =
        note_unchecked_change(sandbox, call, result.status) || sandbox->latest->cheats.changed_sequence_state;
    if (result.status == STATUS_SUCCESS && state_snapshot(&vm->state) > journal) {
        changed = true;
        sandbox->sequence_state.observed |= vm->record.observed;
        if (sandbox->subject->rules.has_attacker && sandbox->genesis.is_reached) {
            gifts_note(sandbox);
            if (!call->function->opens) {
                ledger_post(sandbox);
                takings_post(sandbox);
            }
        }
    }
    if (transaction.creates || vm->record.calls.count > 1) targets_adopt(sandbox, call);
    sandbox->sequence_state.failed_openings += call->function->opens && result.status != STATUS_SUCCESS;
    Bytes output = result.output.size ? bytes_copy(&sandbox->latest->arena, result.output) : (Bytes){0};
    return (Outcome){result.status, output, transaction.gas - result.gas_left, changed};
}
