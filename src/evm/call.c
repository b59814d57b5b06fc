// One call or creation, from its message to its result: vm_call().
#include "evm/address.h"
#include "evm/fast/execute.h"
#include "evm/memory.h"
#include "evm/precompiles/precompiles.h"
#include "evm/stepper.h"

enum { GAS_PER_CODE_BYTE = 200, KEPT_MEMORY = NEAR_MEMORY + (1 << 16), CHEAP_PRICE = 1 << 13, PRICE_PER_TOIL = 64 };

// How long the journal and the record's lists were when a call began to run.
typedef struct Checkpoint {
    size_t changes, slots, accounts, logs;
} Checkpoint;

static Status run_precompile(Vm *vm, Frame *frame, const Precompile *precompile) {
    uint64_t price = precompile->gas(frame->message.input, vm->fork);
    if (price > (uint64_t)frame->gas) return STATUS_OUT_OF_GAS;
    if (price > vm->governor.price_limit) vm_abandon(vm, STATUS_TOO_COSTLY);
    if (vm->governor.verdict || (price > CHEAP_PRICE && !vm_poll(vm, price / PRICE_PER_TOIL))) return STATUS_OUT_OF_GAS;
    frame->gas -= (int64_t)price;
    bool valid = precompile->run(&frame->arena, &frame->output, frame->message.input, vm->fork);
    return valid ? STATUS_SUCCESS : STATUS_BAD_PRECOMPILE_INPUT;
}

static NEVER_INLINE Status run_without_code(Vm *vm, Frame *frame) {
    const Precompile *precompile = precompile_at(frame->message.code_account->address, vm->fork);
    if (precompile) return run_precompile(vm, frame, precompile);
    return vm->hooks.answers_for_absent ? vm->hooks.answer(vm->hooks.context, frame) : STATUS_SUCCESS;
}

ALWAYS_INLINE Status run_call(Vm *vm, Frame *frame, bool plain) {
    if (UNLIKELY(frame->message.code_account->native)) return vm->hooks.answer(vm->hooks.context, frame);
    if (!plain && frame->code->is_foreign) return vm->foreign.run(vm->foreign.context, frame);
    if (UNLIKELY(!frame->code->bytes.size)) return run_without_code(vm, frame);
    return UNLIKELY(vm->stepping) ? stepper_run(vm, frame, 0, 0) : fast_run(vm, frame);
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
        vm->record.has_creation = true;
        Code *code = arena_take(&frame->arena, sizeof *code);
        *code = code_copy(&frame->arena, message->input);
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

// The functions below are built twice: for any message, and for the plain ones that nearly all are.
ALWAYS_INLINE bool is_plain(const Vm *vm, const Message *message) {
    return !opcode_is_create(message->opcode) && word_is_zero(message->value) &&
           !message->code_account->code->delegates && !message->code_account->code->is_foreign && !vm->observer &&
           vm->depth <= DEPTH_LIMIT;
}

static NEVER_INLINE void equip_frame(Vm *vm, Frame *frame) {
    frame->vm = vm;
    frame->depth = (uint32_t)(frame - vm->frames);
    frame->memory = memory_alloc(frame->memory_capacity = NEAR_MEMORY, 1);
}

ALWAYS_INLINE void open_frame(Vm *vm, Frame *frame, bool plain) {
    vm->depth++;
    if (UNLIKELY(!frame->memory)) equip_frame(vm, frame);
    if (frame->memory_size) memset(frame->memory, 0, frame->memory_size);
    if (UNLIKELY(frame->arena.used)) arena_reset(&frame->arena);
    frame->gas = frame->message.gas;
    frame->memory_cost = 0;
    frame->memory_size = frame->pc = frame->last_branch = 0;
    frame->returned = frame->output = (Bytes){0};
    frame->code = plain ? frame->message.code_account->code : code_to_run(vm, frame);
    frame->journal = state_snapshot(&vm->state);
    frame->refund = vm->refund;
    frame->record = (uint32_t)vm->record.calls.count;
    (void)vector_add(&vm->record.calls);
}

static NEVER_INLINE void record_failure(Vm *vm, const Frame *frame) {
    vm->record.has_failure = true;
    feedback_note_failure(&vm->feedback, frame->record);
    for (size_t i = frame->record; i < vm->record.calls.count; i++) vm->record.calls.items[i].undone = true;
}

// Field by field, since compilers clear a whole literal first.
ALWAYS_INLINE void record_call(Vm *vm, const Frame *frame, const Result *result, bool plain) {
    const Message *message = &frame->message;
    const Frame *parent = frame->depth ? frame - 1 : frame;
    CallRecord *call = &vm->record.calls.items[frame->record];
    Bytes output = {result->output.data, result->output.size};
    bool has_selector = output.size >= sizeof call->output_selector;
    call->opcode = message->opcode;
    call->undone = false;
    call->is_within_view = parent->message.is_static;
    call->depth = (uint16_t)frame->depth;
    call->status = result->status;
    call->selector = bytes_first_four(message->input);
    call->output_selector = has_selector ? bytes_first_four(output) : 0;
    call->output_size = (uint32_t)output.size;
    call->output_tail = has_selector ? bytes_first_four((Bytes){output.data + output.size - 4, 4}) : 0;
    call->parent = parent->record;
    call->pc = parent->pc;
    call->way = parent->last_branch;
    call->halt_pc = frame->pc;
    call->last_branch = frame->last_branch;
    call->sender = message->sender;
    call->recipient = message->recipient;
    call->code_account = message->code_account;
    call->code = !plain && opcode_is_create(message->opcode) ? NULL : frame->code;
    call->value = plain ? word_of(0) : message->value;
    call->gas = message->gas;
    call->gas_left = result->gas_left;
    call->refund = (int32_t)(vm->refund - frame->refund);
    if (UNLIKELY(result->status != STATUS_SUCCESS)) record_failure(vm, frame);
}

static NEVER_INLINE void strip_frame(Frame *frame) {
    arena_free(&frame->arena);
    free(frame->memory);
    frame->memory = NULL;
    frame->memory_capacity = frame->memory_size = 0;
}

ALWAYS_INLINE void close_frame(Vm *vm, Frame *frame, bool plain) {
    vm->depth--;
    if (UNLIKELY(frame->memory_size > NEAR_MEMORY)) vm->memory_used -= memory_past_near(frame->memory_size);
    // The frame below has ended and its output is no longer anyone's return data, so a large buffer can go.
    Frame *below = frame + 1;
    if (UNLIKELY((plain || frame->depth <= DEPTH_LIMIT) && below->memory_capacity + below->arena.size > KEPT_MEMORY))
        strip_frame(below);
}

static NEVER_INLINE void fail_frame(Vm *vm, const Frame *frame, Status status, const Checkpoint *before,
                                    Result *result) {
    if (vm->governor.verdict) status = vm->governor.verdict;
    if (vm->state.is_lacking) status = STATUS_NO_STATE;
    Record *record = &vm->record;
    state_rollback(&vm->state, MAX(before->changes, frame->journal));
    vm->refund = frame->refund;
    *result = status == STATUS_REVERT ? (Result){status, frame->gas, frame->output, NULL} : (Result){.status = status};
    // The fast tier notices late that gas has run out, so what such a frame logged is not the same on both tiers.
    if (status != STATUS_REVERT) record->logs.count = before->logs;
    if (!frame->depth) return; // the transaction is over, and all warmth with it
    for (size_t i = before->slots; i < record->slots.count; i++) record->slots.items[i].slot->warm_in = 0;
    for (size_t i = before->accounts; i < record->accounts.count; i++) record->accounts.items[i]->warm_in = 0;
}

ALWAYS_INLINE void run_frame(Vm *vm, Frame *frame, Result *result, bool plain) {
    Message *message = &frame->message;
    bool creates = !plain && opcode_is_create(message->opcode);
    if (!plain) {
        Status refusal = check_start(frame);
        if (creates && !refusal) prepare_creation(vm, frame);
        if (vm->observer && vm->observer->enter) vm->observer->enter(vm->observer, frame);
        *result = (Result){refusal, frame->gas, {0}, NULL};
        if (refusal) return;
    }
    Checkpoint before = {state_snapshot(&vm->state), vm->record.slots.count, vm->record.accounts.count,
                         vm->record.logs.count};
    if (!plain && !word_is_zero(message->value) && message->opcode != OP_DELEGATECALL)
        state_transfer(&vm->state, message->sender, message->recipient, message->value);
    Status status = STATUS_OUT_OF_GAS;
    if (vm_beat(vm)) status = creates ? run_creation(vm, frame) : run_call(vm, frame, plain);
    if (UNLIKELY(status != STATUS_SUCCESS || vm->governor.verdict || vm->state.is_lacking)) {
        fail_frame(vm, frame, status, &before, result);
        return;
    }
    result->status = status;
    result->gas_left = frame->gas;
    result->output.data = creates ? NULL : frame->output.data;
    result->output.size = creates ? 0 : frame->output.size;
    result->created = creates ? message->recipient : NULL;
}

static NEVER_INLINE void review(Vm *vm, const Frame *frame, Result *result) {
    if (frame->depth > vm->hooks.deepest_call) return;
    bool succeeded = result->status == STATUS_SUCCESS;
    vm->hooks.after_call(vm->hooks.context, &frame->message, result);
    if (!succeeded || result->status == STATUS_SUCCESS) return;
    state_rollback(&vm->state, frame->journal);
    record_call(vm, frame, result, false);
}

ALWAYS_INLINE void make_call(Vm *vm, Frame *frame, Result *result, bool is_answered, bool plain) {
    open_frame(vm, frame, plain);
    if (!is_answered)
        run_frame(vm, frame, result, plain);
    else if (vm->observer && vm->observer->enter)
        vm->observer->enter(vm->observer, frame);
    record_call(vm, frame, result, plain);
    if (!plain && vm->observer && vm->observer->leave) vm->observer->leave(vm->observer, frame, result);
    close_frame(vm, frame, plain);
    if (UNLIKELY(vm->hooks.after_call)) review(vm, frame, result);
}

static NEVER_INLINE void make_any_call(Vm *vm, Frame *frame, Result *result, bool is_answered) {
    make_call(vm, frame, result, is_answered, false);
}

void vm_call(Vm *vm, Result *result) {
    const Hooks *hooks = &vm->hooks;
    Frame *frame = vm->frames + vm->depth;
    __asm__("" : "+r"(frame)); // or gcc works out each field's address from the Vm's again
    bool is_answered = UNLIKELY(hooks->before_call) && vm->depth <= hooks->deepest_call &&
                       hooks->before_call(hooks->context, &frame->message, result);
    if (LIKELY(!is_answered && is_plain(vm, &frame->message)))
        make_call(vm, frame, result, false, true);
    else
        make_any_call(vm, frame, result, is_answered);
}
