#include "sandbox/sandbox.h"

#include "abi/value.h"
#include "evm/transaction.h"
#include "sandbox/genesis.h"
#include "sandbox/replies.h"
#include "sandbox/token.h"

enum {
    INSTANCES_PER_CONTRACT = 3, // a factory can make any number; a few stand for all
    INSTANCE_LIMIT = 4096,
    DEPLOYMENT_GAS = 1 << 28,
};

static Status answer(void *context, Frame *frame) {
    Sandbox *sandbox = context;
    switch (frame->message.code_account->native) {
    case NATIVE_CHEATS: return cheats_answer(sandbox, frame);
    case NATIVE_CONSOLE: return STATUS_SUCCESS;
    default: return replies_answer(sandbox, frame);
    }
}

Sandbox *sandbox_new(const Subject *subject, Error *error) {
    Sandbox *sandbox = NEW(Sandbox);
    sandbox->subject = subject;
    Vm *vm = sandbox->vm = vm_new(subject->settings.fork);
    vm->hooks = (Hooks){.answer = answer, .context = sandbox};
    // On the stepper, so that the fast tier's feedback still finds this code new.
    vm->stepping = true;
    if (!genesis_build(sandbox, error)) {
        sandbox_free(sandbox);
        return NULL;
    }
    vm->stepping = false;
    state_commit(&vm->state);
    sandbox->genesis = sandbox_snapshot(sandbox);
    return sandbox;
}

void sandbox_free(Sandbox *sandbox) {
    if (!sandbox) return;
    vm_free(sandbox->vm);
    cheats_free(&sandbox->cheats);
    vector_free(&sandbox->instances);
    vector_free(&sandbox->targets);
    vector_free(&sandbox->properties);
    vector_free(&sandbox->senders);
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

static void add_targets(Sandbox *sandbox, Address address, const Contract *contract) {
    const Subject *subject = sandbox->subject;
    Functions functions = subject_functions(subject, contract);
    FOR_EACH (function, &functions) {
        if (function_is_constructor(function) || (!function->is_declared && subject->is_suite)) continue;
        Targets *list = subject_is_property(subject, function) ? &sandbox->properties : &sandbox->targets;
        vector_push(list, (Target){address, function});
    }
}

void sandbox_add_instance(Sandbox *sandbox, Address address, const Contract *contract, bool as_target) {
    size_t alike = 0;
    FOR_EACH (instance, &sandbox->instances) {
        if (instance->contract != contract) continue;
        if (word_equal(instance->address, address)) return;
        alike++;
    }
    if (sandbox->instances.count >= INSTANCE_LIMIT) return;
    Bytes code = alike ? (Bytes){0} : sandbox_account(sandbox, address)->code->bytes;
    const char *name = contract ? contract->name : "contract";
    if (alike) name = arena_printf(&sandbox->arena, "%s%zu", name, alike + 1);
    vector_push(&sandbox->instances, (Instance){address, contract, name, bytes_copy(&sandbox->arena, code)});
    if (contract && as_target && alike < INSTANCES_PER_CONTRACT) add_targets(sandbox, address, contract);
}

// Kept in the attacker's storage, so that it is rolled back with the creation.
static Slot *deed_to(Sandbox *sandbox, Address contract) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, ATTACKER_CONTRACT), contract);
}

bool sandbox_attacker_created(Sandbox *sandbox, Address contract) {
    return !word_is_zero(deed_to(sandbox, contract)->value);
}

static void adopt_created(Sandbox *sandbox, const Call *call) {
    const Record *record = &sandbox->vm->record;
    FOR_EACH (inner, &record->calls) {
        if (!opcode_is_create(inner->opcode) || inner->undone || !inner->recipient->code->bytes.size) continue;
        Code *code = inner->recipient->code;
        bool is_own = inner == record->calls.items;
        if (is_own) code->label = call->function->contract;
        if (is_attacker(call->sender))
            state_set_slot(&sandbox->vm->state, deed_to(sandbox, inner->recipient->address), word_of(1), 0);
        sandbox_add_instance(sandbox, inner->recipient->address, sandbox_contract_of(sandbox, code),
                             sandbox->adopts_new_contracts);
    }
}

static void advance_block(Sandbox *sandbox, const Call *call) {
    Block *block = &sandbox->vm->block;
    if (call->start_time || call->start_block) {
        if (call->start_time) block->timestamp = word_of(call->start_time);
        if (call->start_block) block->number = word_of(call->start_block);
        sandbox->scene.assumptions |= ASSUME_PAST;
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

// A plain transfer of ether is a deposit if the contract books it, or has no other way to be paid.
static bool is_donation(Sandbox *sandbox, const Call *call) {
    const AbiFunction *abi = call->function->abi;
    if (abi->selector == SELECTOR_TRANSFER)
        return sandbox_account(sandbox, word_to_address(word_at(call_arguments(call), 0)))->code->bytes.size;
    const Record *record = &sandbox->vm->record;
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
    if (gives_tokens_away(sandbox, call)) sandbox->scene.assumptions |= ASSUME_DONATION;
    if (is_attacker(call->sender)) return;
    sandbox->scene.attacker_is_named |=
        call->relayed ? sandbox->vm->record.observed & OBSERVED_ORIGIN : names_attacker(call->data);
    if (is_donation(sandbox, call)) sandbox->scene.assumptions |= ASSUME_DONATION;
}

static Transaction prepare(Sandbox *sandbox, const Call *call) {
    bool creates = function_is_constructor(call->function);
    int64_t limit = (int64_t)sandbox->subject->settings.gas_limit;
    Transaction transaction = {
        .origin = call->sender,
        .sender = sandbox_account(sandbox, call->relayed ? ATTACKER_CONTRACT : call->sender),
        .recipient = creates ? NULL : sandbox_account(sandbox, call->target),
        .creates = creates,
        .value = call->value,
        .data = call->data,
        .gas = creates     ? MAX(limit, DEPLOYMENT_GAS)
               : call->gas ? MIN(call->gas, limit)
                           : limit,
    };
    // An owner that the code names is as rich as the other actors.
    if (!word_is_zero(call->value) && !transaction.sender->in_base && !sandbox->subject->is_suite &&
        word_less(transaction.sender->balance, call->value))
        state_set_balance(&sandbox->vm->state, transaction.sender, ACTOR_BALANCE);
    if (!creates && !word_is_zero(call->forced_ether)) {
        state_set_balance(&sandbox->vm->state, transaction.recipient,
                          word_add(transaction.recipient->balance, call->forced_ether));
        sandbox->scene.assumptions |= ASSUME_BALANCE;
    }
    return transaction;
}

static Result transact(Sandbox *sandbox, const Transaction *transaction, const Call *call) {
    Hooks *hooks = &sandbox->vm->hooks;
    hooks->answers_for_absent = call && !sandbox->subject->is_suite && !call->no_stand_ins;
    hooks->absent_code_size = hooks->answers_for_absent ? replies_code_size : NULL;
    sandbox->call = call;
    sandbox->replies_used = 0;
    sandbox->cheats.changed_scene = false;
    Result result = transaction_run(sandbox->vm, transaction);
    cheats_end_transaction(sandbox);
    return result;
}

Outcome sandbox_run(Sandbox *sandbox, const Call *call) {
    Vm *vm = sandbox->vm;
    size_t journal = state_snapshot(&vm->state);
    sandbox->windfall.is_present = false;
    advance_block(sandbox, call);
    Transaction transaction = prepare(sandbox, call);
    Arena creation = {0};
    if (transaction.creates) transaction.data = bytes_join(&creation, call->function->contract->creation, call->data);
    Result result = transact(sandbox, &transaction, call);
    if (transaction.creates) arena_free(&creation);
    bool changed = sandbox->cheats.changed_scene;
    if (result.status == STATUS_SUCCESS && state_snapshot(&vm->state) > journal) {
        changed = true;
        sandbox->scene.observed |= vm->record.observed;
        if (!sandbox->subject->is_suite) {
            note_trust(sandbox, call);
            ledger_post(sandbox);
        }
        adopt_created(sandbox, call);
    }
    return (Outcome){result.status, result.output, transaction.gas - result.gas_left, changed, sandbox->replies_used};
}

Result sandbox_ask(Sandbox *sandbox, Address target, Bytes data) {
    const Settings *settings = &sandbox->subject->settings;
    Snapshot before = sandbox_snapshot(sandbox);
    Transaction transaction = {
        .origin = settings->deployer,
        .sender = sandbox_account(sandbox, settings->deployer),
        .recipient = sandbox_account(sandbox, target),
        .data = data,
        .gas = (int64_t)settings->gas_limit,
    };
    Result result = transact(sandbox, &transaction, NULL);
    sandbox_rollback(sandbox, &before);
    return result;
}

void sandbox_reset(Sandbox *sandbox) {
    sandbox_rollback(sandbox, &sandbox->genesis);
    vm_tidy(sandbox->vm);
}

SavedState sandbox_save(Sandbox *sandbox, const Snapshot *since) {
    return (SavedState){delta_capture(&sandbox->vm->state, since->journal), sandbox_snapshot(sandbox).scene};
}

void sandbox_restore(Sandbox *sandbox, const SavedState *saved) {
    delta_apply(&sandbox->vm->state, saved->delta);
    sandbox->scene = saved->scene;
    sandbox->vm->block = saved->scene.block;
}
