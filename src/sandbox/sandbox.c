#include "sandbox/sandbox.h"

#include "abi/value.h"
#include "evm/transaction.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/replies.h"
#include "sandbox/attacker/stand_in_token.h"
#include "sandbox/coverage.h"
#include "sandbox/setup/genesis.h"
#include "sandbox/targets.h"

enum { DEPLOYMENT_GAS = 1 << 30 };

static Status answer(void *context, Frame *frame) {
    Sandbox *sandbox = context;
    switch (frame->message.code_account->native) {
    case NATIVE_CHEATS: return cheats_answer(sandbox, frame);
    case NATIVE_CONSOLE: return STATUS_SUCCESS;
    default: return replies_answer(sandbox, frame);
    }
}

Sandbox *sandbox_new(const Subject *subject, Error *error) {
    return sandbox_new_covering(subject, NULL, NULL, error);
}

Sandbox *sandbox_new_covering(const Subject *subject, Coverage *coverage, const atomic_bool *stop, Error *error) {
    Sandbox *sandbox = NEW(Sandbox);
    sandbox->subject = subject;
    Vm *vm = sandbox->vm = vm_new(subject->rules.fork);
    vm->hooks = (Hooks){.answer = answer, .context = sandbox};
    vm->governor.stop = stop;
    vm->code_limit = subject->rules.code_limit;
    vm->memory_limit = MIN(subject->rules.memory_limit ?: vm->memory_limit, vm->memory_limit);
    vm->spares_deployments = subject->rules.spares_deployments;
    vm->destroys_code = subject->rules.destroys_code;
    sandbox->trials = ARENA_ARRAY(&sandbox->arena, Trials, subject->functions.count);
    sandbox->is_barred = ARENA_ARRAY(&sandbox->arena, bool, subject->functions.count);
    // On the stepper, so that the fast tier's feedback still finds this code new.
    vm->stepping = true;
    CoverageProbe probe;
    if (coverage) coverage_start(&probe, coverage, sandbox);
    bool is_built = genesis_build(sandbox, error);
    if (vm->governor.interruptions) is_built = FAIL(error, "the run ended before %s was set up", subject->name);
    if (!is_built) {
        sandbox_free(sandbox);
        return NULL;
    }
    vm->stepping = false;
    vm->observer = NULL;
    state_commit(&vm->state);
    sandbox->genesis = sandbox_snapshot(sandbox);
    sandbox->is_set_up = true;
    sandbox->set_up_instances = sandbox->instances.count;
    return sandbox;
}

void sandbox_free(Sandbox *sandbox) {
    if (!sandbox) return;
    vm_free(sandbox->vm);
    cheats_free(&sandbox->cheats);
    vector_free(&sandbox->instances);
    vector_free(&sandbox->targets);
    vector_free(&sandbox->properties);
    vector_free(&sandbox->objectives);
    vector_free(&sandbox->tokens);
    vector_free(&sandbox->pools);
    map_free(&sandbox->loan_slots);
    map_free(&sandbox->offered);
    vector_free(&sandbox->set_up);
    vector_free(&sandbox->senders);
    vector_free(&sandbox->excluded_senders);
    vector_free(&sandbox->fixtures);
    vector_free(&sandbox->harnesses);
    map_free(&sandbox->allowed);
    arena_free(&sandbox->arena);
    free(sandbox);
}

const Contract *sandbox_contract_of(Sandbox *sandbox, const Code *code) {
    // The label caches the answer; the sandbox itself stands for "none".
    if (!code->label) {
        const Contract *contract = project_identify(sandbox->subject->project, code->bytes);
        ((Code *)code)->label = contract ? (const void *)contract : sandbox;
    }
    return code->label == sandbox ? NULL : code->label;
}

// Kept in the attacker's storage, so that it is rolled back with the creation.
static Slot *deed_to(Sandbox *sandbox, Address contract) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, ATTACKER_CONTRACT), contract);
}

bool sandbox_attacker_created(Sandbox *sandbox, Address contract) {
    return !word_is_zero(deed_to(sandbox, contract)->value);
}

void sandbox_deed_to_attacker(Sandbox *sandbox, Address contract) {
    state_set_slot(&sandbox->vm->state, deed_to(sandbox, contract), word_of(1), 0);
}

static void advance_block(Sandbox *sandbox, const Call *call) {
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

static bool has_payable_function(const Contract *contract) {
    FOR_EACH (function, &contract->abi.functions)
        if (function->role == ABI_FUNCTION && function->mutability == ABI_PAYABLE) return true;
    return false;
}

// A plain transfer of ether is a deposit if the contract books it, or has no other way to be paid. It is none if
// the contract has yet to be created.
static bool is_donation(Sandbox *sandbox, const Call *call) {
    const AbiFunction *abi = call->function->abi;
    if (abi->selector == SELECTOR_TRANSFER)
        return sandbox_account(sandbox, word_to_address(word_at(call_arguments(call), 0)))->code->bytes.size;
    const Record *record = &sandbox->vm->record;
    if (!word_is_zero(call->value) && !record->calls.items->recipient->code->bytes.size) return !call->function->opens;
    return (abi->role == ABI_FALLBACK || abi->role == ABI_RECEIVE) && !word_is_zero(call->value) &&
           !record->slots.count && record->calls.count == 1 && has_payable_function(call->function->contract);
}

// True if a token was sent or minted to another contract, which took no part in that.
static bool gives_tokens_away(Sandbox *sandbox, const Call *call) {
    const Record *record = &sandbox->vm->record;
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (!ledger_read_transfer(record, log, &transfer) || is_attacker(transfer.from) ||
            word_equal(transfer.to, call->target))
            continue;
        if (function_is_constructor(call->function) || (is_attacker(call->sender) && !word_is_zero(transfer.from)))
            continue;
        const Account *recipient = sandbox_account(sandbox, transfer.to);
        if (recipient->code->bytes.size && !recipient->native && recipient->warm_in != sandbox->vm->transaction)
            return true;
    }
    return false;
}

static void note_trust(Sandbox *sandbox, const Call *call) {
    if (gives_tokens_away(sandbox, call)) sandbox->sequence_state.assumptions |= ASSUME_DONATION;
    if (is_attacker(call->sender)) return;
    sandbox->sequence_state.attacker_is_named |=
        call->relayed ? sandbox->vm->record.observed & OBSERVED_ORIGIN : names_attacker(call->data);
    if (is_donation(sandbox, call)) sandbox->sequence_state.assumptions |= ASSUME_DONATION;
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
        .sender = sandbox_account(sandbox, call->relayed ? ATTACKER_CONTRACT : call->sender),
        .recipient = creates && word_is_zero(call->target) ? NULL : sandbox_account(sandbox, call->target),
        .creates = creates,
        .value = call->value,
        .data = call->data,
        .gas = creates || !sandbox->is_set_up ? MAX(limit, DEPLOYMENT_GAS)
               : call->gas                    ? MIN(call->gas, limit)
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

static Result run_transaction(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    Hooks *hooks = &sandbox->vm->hooks;
    hooks->answers_for_absent = call && sandbox->subject->rules.has_stand_ins && !call->no_stand_ins;
    hooks->absent_code_size = hooks->answers_for_absent ? replies_code_size : NULL;
    sandbox->call = call;
    sandbox->replies_used = 0;
    cheats_begin_transaction(sandbox);
    Result result = transaction_run(sandbox->vm, transaction);
    Governor *governor = &sandbox->vm->governor;
    if (has_met_ceiling(sandbox)) vm_abandon(sandbox->vm, STATUS_TOO_COSTLY);
    if (UNLIKELY(governor->verdict)) {
        state_rollback(&sandbox->vm->state, sandbox->vm->record.first_change);
        result = (Result){.status = governor->verdict};
        sandbox->gaps.too_costly += result.status == STATUS_TOO_COSTLY;
    }
    sandbox->has_failure_flag = result.status == STATUS_SUCCESS && has_failure_flag(sandbox);
    cheats_end_transaction(sandbox);
    sandbox->gaps.dropped_calls += call && result.status == STATUS_NO_STATE;
    return result;
}

// Runs the transaction unseen, and asks what it ran in whether it has failed since. That leaves nothing behind.
static bool would_say_failed(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    static const uint8_t failed[] = {0xba, 0x41, 0x4f, 0xa6};
    Vm *vm = sandbox->vm;
    Snapshot before = sandbox_snapshot(sandbox);
    Observer *observer = vm->observer;
    bool was_stepping = vm->stepping, says_so = false;
    vm->observer = NULL;
    vm->stepping = true;
    if (run_transaction(sandbox, transaction, call).status == STATUS_SUCCESS) {
        Transaction question = *transaction;
        question.value = word_of(0);
        question.data = (Bytes){failed, sizeof failed};
        Result answer = run_transaction(sandbox, &question, NULL);
        says_so = answer.status == STATUS_SUCCESS && !word_is_zero(word_at(answer.output, 0));
    }
    vm->observer = observer;
    vm->stepping = was_stepping;
    sandbox_rollback(sandbox, &before);
    return says_so;
}

static Result transact(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    bool says_failed = UNLIKELY(sandbox->subject->rules.asks_if_failed) && sandbox->is_set_up &&
                       (!call || call->function->role != ROLE_TARGET) && would_say_failed(sandbox, transaction, call);
    Result result = run_transaction(sandbox, transaction, call);
    sandbox->has_failure_flag |= says_failed;
    return result;
}

// A change that no property was checked after counts as the next successful call's.
static bool note_unchecked_change(Sandbox *sandbox, const Call *call, Status status) {
    SequenceState *sequence_state = &sandbox->sequence_state;
    bool was_unchecked = sequence_state->has_unchecked_change;
    sequence_state->has_unchecked_change =
        status != STATUS_SUCCESS && !sandbox->subject->rules.checks_after_failure &&
        (was_unchecked || call_waits(call) || sandbox->cheats.changed_sequence_state);
    return was_unchecked && status == STATUS_SUCCESS;
}

Outcome sandbox_run(Sandbox *sandbox, const Call *call) {
    Vm *vm = sandbox->vm;
    size_t journal = state_snapshot(&vm->state);
    sandbox->token_gain.is_present = false;
    advance_block(sandbox, call);
    if (UNLIKELY(call->loan) && sandbox->subject->rules.has_attacker) loan_grant(sandbox, call->loan);
    vm->state.is_lacking = false;
    size_t unfunded = state_snapshot(&vm->state);
    Transaction transaction = prepare(sandbox, call);
    Arena creation = {0};
    if (transaction.creates) transaction.data = bytes_join(&creation, call->function->contract->creation, call->data);
    const Rules *rules = &sandbox->subject->rules;
    Word gas_price = vm->block.gas_price;
    if (UNLIKELY(rules->gas_price) && sandbox->is_set_up) vm->block.gas_price = word_of(rules->gas_price);
    Result result = transact(sandbox, &transaction, call);
    if (UNLIKELY(rules->gas_price)) vm->block.gas_price = gas_price;
    if (transaction.creates) arena_free(&creation);
    if (result.status != STATUS_SUCCESS && rules->payment == PAYMENT_FREE) state_rollback(&vm->state, unfunded);
    sandbox->trials[call->function->id].is_skipped |= sandbox->cheats.is_skipped;

    bool changed = note_unchecked_change(sandbox, call, result.status) || sandbox->cheats.changed_sequence_state;
    if (result.status == STATUS_SUCCESS && state_snapshot(&vm->state) > journal) {
        changed = true;
        sandbox->sequence_state.observed |= vm->record.observed;
        if (sandbox->subject->rules.has_attacker) {
            note_trust(sandbox, call);
            ledger_post(sandbox);
        }
    }
    if (transaction.creates || vm->record.calls.count > 1) targets_adopt(sandbox, call);
    sandbox->sequence_state.failed_openings += call->function->opens && result.status != STATUS_SUCCESS;
    return (Outcome){result.status, result.output, transaction.gas - result.gas_left, changed, sandbox->replies_used};
}

Result sandbox_ask(Sandbox *sandbox, Address target, Bytes data) {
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
    Result result = transact(sandbox, &transaction, NULL);
    sandbox_rollback(sandbox, &before);
    sandbox->overlay.is_rationed = was_rationed;
    return result;
}

void sandbox_reset(Sandbox *sandbox) {
    sandbox_rollback(sandbox, &sandbox->genesis);
    vm_tidy(sandbox->vm);
}

SavedState sandbox_save(Sandbox *sandbox, const Snapshot *since) {
    return (SavedState){delta_capture(&sandbox->vm->state, since->journal), sandbox->sequence_state,
                        sandbox->vm->block};
}

void sandbox_restore(Sandbox *sandbox, const SavedState *saved) {
    delta_apply(&sandbox->vm->state, saved->delta);
    sandbox->sequence_state = saved->sequence_state;
    sandbox->vm->block = saved->block;
}
