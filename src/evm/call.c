// One call or creation, from its message to its result: vm_call().
#include "evm/address.h"
#include "evm/fast/execute.h"
#include "evm/memory.h"
#include "evm/precompiles/precompiles.h"
#include "evm/stepper.h"

enum { GAS_PER_CODE_BYTE = 200, KEPT_MEMORY = 1 << 16, CHEAP_PRICE = 1 << 13, PRICE_PER_TOIL = 64 };

// What a failed call must put back.
typedef struct Checkpoint {
    size_t changes, slots, accounts, logs;
    int64_t refund;
} Checkpoint;

static Checkpoint checkpoint(const Vm *vm) {
    return (Checkpoint){state_snapshot(&vm->state), vm->record.slots.count, vm->record.accounts.count,
                        vm->record.logs.count, vm->refund};
}

static void undo(Vm *vm, const Checkpoint *before) {
    Record *record = &vm->record;
    state_rollback(&vm->state, before->changes);
    vm->refund = before->refund;
    if (vm->depth == 1) return; // the transaction is over, and all warmth with it
    for (size_t i = before->slots; i < record->slots.count; i++) record->slots.items[i].slot->warm_in = 0;
    for (size_t i = before->accounts; i < record->accounts.count; i++) record->accounts.items[i]->warm_in = 0;
}

static Status run_precompile(Vm *vm, Frame *frame, const Precompile *precompile) {
    uint64_t price = precompile->gas(frame->message.input, vm->fork);
    if (price > (uint64_t)frame->gas) return STATUS_OUT_OF_GAS;
    if (price > vm->governor.price_limit) vm_abandon(vm, STATUS_TOO_COSTLY);
    if (vm->governor.verdict || (price > CHEAP_PRICE && !vm_poll(vm, price / PRICE_PER_TOIL))) return STATUS_OUT_OF_GAS;
    frame->gas -= (int64_t)price;
    bool valid = precompile->run(&frame->arena, &frame->output, frame->message.input, vm->fork);
    return valid ? STATUS_SUCCESS : STATUS_BAD_PRECOMPILE_INPUT;
}

static Status run_call(Vm *vm, Frame *frame) {
    const Account *account = frame->message.code_account;
    if (account->native) return vm->hooks.answer(vm->hooks.context, frame);
    if (frame->code->bytes.size) return vm->stepping ? stepper_run(vm, frame, 0, 0) : fast_run(vm, frame);
    const Precompile *precompile = precompile_at(account->address, vm->fork);
    if (precompile) return run_precompile(vm, frame, precompile);
    return vm->hooks.answers_for_absent ? vm->hooks.answer(vm->hooks.context, frame) : STATUS_SUCCESS;
}

static NEVER_INLINE Status run_creation(Vm *vm, Frame *frame) {
    Account *account = frame->message.recipient;
    if (account->nonce || account->code->bytes.size || account->has_base_storage) return STATUS_COLLISION;
    account->created_in = vm->transaction;
    state_set_nonce(&vm->state, account, 1);
    Status status = stepper_run(vm, frame, 0, 0);
    if (status != STATUS_SUCCESS) return status;
    Bytes code = frame->output;
    bool is_limited = vm->code_limit && (frame->depth || !vm->spares_deployments);
    bool is_reserved = code.size && code.data[0] == 0xef && vm->fork >= FORK_LONDON; // EIP-3541
    if (is_reserved || (is_limited && code.size > vm->code_limit)) return STATUS_BAD_CODE;
    if (!frame_charge(frame, (int64_t)code.size * GAS_PER_CODE_BYTE)) return STATUS_OUT_OF_GAS;
    state_set_code(&vm->state, account, state_intern_code(&vm->state, code));
    return STATUS_SUCCESS;
}

// Does what outlasts a creation's failure: counts it in the sender's nonce, and warms the new address.
static NEVER_INLINE void prepare_creation(Vm *vm, Frame *frame) {
    Message *message = &frame->message;
    Account *sender = message->sender;
    if (!message->recipient) {
        Address address = message->opcode == OP_CREATE2
                              ? address_of_create2(sender->address, *message->salt, code_hash(frame->code))
                              : address_of_create(sender->address, sender->nonce);
        message->recipient = state_account(&vm->state, address);
    }
    message->code_account = message->recipient;
    // A creation that is given its place may be given its own sender's.
    if (sender != message->recipient) state_set_nonce(&vm->state, sender, sender->nonce + 1);
    vm_warm_account(vm, message->recipient);
}

static Status check_start(const Frame *frame) {
    const Message *message = &frame->message;
    if (frame->depth > DEPTH_LIMIT) return STATUS_TOO_DEEP;
    if (message->opcode != OP_DELEGATECALL && word_less(message->sender->balance, message->value))
        return STATUS_NO_FUNDS;
    if (opcode_is_create(message->opcode) && message->sender->nonce == UINT64_MAX) return STATUS_NONCE_LIMIT;
    return STATUS_RUNNING;
}

enum { CREATION_PREFIX = 128 };

static Code *code_to_run(Vm *vm, Frame *frame) {
    Message *message = &frame->message;
    if (opcode_is_create(message->opcode)) {
        Code *code = arena_take(&frame->arena, sizeof *code);
        *code = code_analyse(&frame->arena, message->input);
        // A constructor's arguments follow its code, and must not make it another.
        code->family = hash_bytes(message->input.data, MIN(message->input.size, CREATION_PREFIX));
        message->input = (Bytes){0};
        return code;
    }
    Address delegate;
    Code *code = message->code_account->code;
    // Before Prague, only a cheatcode can give an account such code, and forge follows it then too.
    return code_delegates(code, &delegate) ? state_account(&vm->state, delegate)->code : code;
}

static void open_frame(Vm *vm, Frame *frame) {
    frame->depth = vm->depth++;
    frame->gas = frame->message.gas;
    if (UNLIKELY(!frame->memory)) {
        frame->vm = vm;
        frame->memory = memory_alloc(frame->memory_capacity = NEAR_MEMORY, 1);
    }
    if (frame->memory_size) memset(frame->memory, 0, frame->memory_size);
    frame->memory_cost = 0;
    frame->memory_size = frame->pc = frame->last_branch = 0;
    frame->returned = frame->output = (Bytes){0};
    frame->step = NULL;
    if (UNLIKELY(frame->arena.used)) arena_reset(&frame->arena);
    frame->code = code_to_run(vm, frame);
    frame->journal = state_snapshot(&vm->state);
    frame->refund = vm->refund;
    frame->record = (uint32_t)vm->record.calls.count;
    (void)vector_add(&vm->record.calls);
}

// Field by field, since compilers clear a whole literal first.
ALWAYS_INLINE void record_call(Vm *vm, const Frame *frame, const Result *result) {
    const Message *message = &frame->message;
    const Frame *parent = frame->depth ? frame - 1 : frame;
    CallRecord *call = &vm->record.calls.items[frame->record];
    call->opcode = message->opcode;
    call->undone = false;
    call->depth = (uint16_t)frame->depth;
    call->status = result->status;
    call->selector = bytes_first_four(message->input);
    call->output_selector = bytes_first_four(result->output);
    call->output_size = (uint32_t)result->output.size;
    call->output_tail = bytes_first_four(bytes_after(result->output, result->output.size - sizeof(uint32_t)));
    call->parent = parent->record;
    call->pc = parent->pc;
    call->way = parent->last_branch;
    call->halt_pc = frame->pc;
    call->last_branch = frame->last_branch;
    call->sender = message->sender;
    call->recipient = message->recipient;
    call->code_account = message->code_account;
    call->code = opcode_is_create(message->opcode) ? NULL : frame->code;
    call->value = message->value;
    call->gas = message->gas;
    call->gas_left = result->gas_left;
    call->refund = (int32_t)(vm->refund - frame->refund);
    if (result->status == STATUS_SUCCESS) return;
    feedback_note_failure(&vm->feedback, frame->record);
    for (size_t i = frame->record; i < vm->record.calls.count; i++) vm->record.calls.items[i].undone = true;
}

static void close_frame(Vm *vm, Frame *frame) {
    vm->depth--;
    vm->memory_used -= memory_past_near(frame->memory_size);
    // The frame below has ended and its output is no longer anyone's return data, so a large buffer can go.
    Frame *below = frame + 1;
    if (UNLIKELY(frame->depth <= DEPTH_LIMIT && below->memory_capacity + below->arena.size > KEPT_MEMORY)) {
        arena_free(&below->arena);
        free(below->memory);
        below->memory = NULL;
        below->memory_capacity = below->memory_size = 0;
    }
}

static void run_frame(Vm *vm, Frame *frame, Result *result) {
    Message *message = &frame->message;
    bool creates = opcode_is_create(message->opcode);
    *result = (Result){check_start(frame), frame->gas, {0}, NULL};
    if (UNLIKELY(creates) && result->status == STATUS_RUNNING) prepare_creation(vm, frame);
    if (UNLIKELY(vm->observer)) vm->observer->enter(vm->observer, frame);
    if (UNLIKELY(result->status != STATUS_RUNNING)) return;

    Checkpoint before = checkpoint(vm);
    if (!word_is_zero(message->value) && message->opcode != OP_DELEGATECALL)
        state_transfer(&vm->state, message->sender, message->recipient, message->value);
    Status status = STATUS_OUT_OF_GAS;
    if (vm_beat(vm)) status = UNLIKELY(creates) ? run_creation(vm, frame) : run_call(vm, frame);
    if (UNLIKELY(vm->governor.verdict)) status = vm->governor.verdict;
    if (UNLIKELY(vm->state.is_lacking)) status = STATUS_NO_STATE;
    result->status = status;
    result->gas_left = frame->gas;
    if (UNLIKELY(creates) && status == STATUS_SUCCESS)
        result->created = message->recipient;
    else
        result->output = frame->output;
    if (LIKELY(status == STATUS_SUCCESS)) return;

    before.changes = MAX(before.changes, frame->journal);
    undo(vm, &before);
    if (status == STATUS_REVERT) return;
    *result = (Result){.status = status};
    // The fast tier notices late that gas has run out, so what such a frame logged is not the same on both tiers.
    vm->record.logs.count = before.logs;
}

static NEVER_INLINE void review(Vm *vm, const Frame *frame, Result *result) {
    bool succeeded = result->status == STATUS_SUCCESS;
    vm->hooks.after_call(vm->hooks.context, &frame->message, result);
    if (!succeeded || result->status == STATUS_SUCCESS) return;
    state_rollback(&vm->state, frame->journal);
    record_call(vm, frame, result);
}

void vm_call(Vm *vm, Result *result) {
    Frame *frame = &vm->frames[vm->depth];
    bool answered = vm->hooks.before_call && vm->hooks.before_call(vm->hooks.context, &frame->message, result);
    open_frame(vm, frame);
    if (LIKELY(!answered))
        run_frame(vm, frame, result);
    else if (vm->observer)
        vm->observer->enter(vm->observer, frame);
    record_call(vm, frame, result);
    if (UNLIKELY(vm->observer) && vm->observer->leave) vm->observer->leave(vm->observer, frame, result);
    close_frame(vm, frame);
    if (UNLIKELY(vm->hooks.after_call)) review(vm, frame, result);
}
