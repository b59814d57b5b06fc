#include "sandbox/attacker/replies.h"

#include "sandbox/attacker/stand_in_token.h"

enum {
    USUAL_REPLY_SIZE = 8 * WORD_SIZE, // enough for a function that returns several values
    REENTRY_GAS_FLOOR = 10000,        // a stipend is too little to call out with
    REENTRY_OVERHEAD = 3000,
};

uint64_t replies_code_size(void *context, const Account *account) {
    Sandbox *sandbox = context;
    // A contract that is being created has no code yet, and some code relies on that.
    if (account->nonce || sandbox_has_sender(sandbox, account->address)) return 0;
    sandbox->sequence_state.assumptions |= ASSUME_REPLY;
    return 1;
}

static Status reply_with(Frame *frame, Word word, uint32_t size) {
    uint8_t *data = arena_take(&frame->arena, size + WORD_SIZE);
    for (uint32_t at = 0; at < size; at += WORD_SIZE) word_store(data + at, word);
    frame->output = (Bytes){data, size};
    return STATUS_SUCCESS;
}

static void reenter(Sandbox *sandbox, Frame *frame, const Call *call) {
    if (frame->gas < REENTRY_GAS_FLOOR) return;
    Account *target = sandbox_account(sandbox, call->target);
    frame->gas -= REENTRY_OVERHEAD;
    Message *message = vm_next_message(sandbox->vm);
    *message = (Message){
        .opcode = OP_CALL,
        .is_static = frame->message.is_static,
        .sender = frame->message.recipient,
        .recipient = target,
        .code_account = target,
        .value = frame->message.is_static ? word_of(0) : call->value,
        .input = call->data,
        .gas = frame->gas - frame->gas / 64,
    };
    vm_warm_account(sandbox->vm, target);
    frame->gas -= message->gas;
    Result result;
    vm_call(sandbox->vm, &result);
    frame->gas += result.gas_left;
}

static Status reply_as_usual(Sandbox *sandbox, Frame *frame) {
    const Message *message = &frame->message;
    if (message->input.size < SELECTOR_SIZE || sandbox_has_sender(sandbox, message->code_account->address))
        return STATUS_SUCCESS;
    bool is_absent = !message->code_account->native;
    if (is_absent) sandbox->sequence_state.assumptions |= ASSUME_REPLY;
    Word answer = word_of(1);
    uint32_t selector = abi_selector_of(message->input);
    if (is_absent && message->opcode != OP_DELEGATECALL && token_knows(selector))
        return token_answer(sandbox->vm, frame, &answer) ? reply_with(frame, answer, WORD_SIZE) : STATUS_REVERT;
    if (token_is_callback(selector)) return reply_with(frame, word_shl(word_of(selector), 224), WORD_SIZE);
    return reply_with(frame, answer, USUAL_REPLY_SIZE);
}

Status replies_answer(Sandbox *sandbox, Frame *frame) {
    const Message *message = &frame->message;
    const Call *call = sandbox->call;
    if (!call || !frame->depth) return STATUS_SUCCESS;
    uint32_t index = sandbox->replies_used++;
    const Reply *reply = index < call->replies.count ? &call->replies.items[index] : &(Reply){.kind = REPLY_USUAL};
    bool is_attackers = message->code_account->native == NATIVE_ATTACKER;
    if (reply->kind == REPLY_REENTER && is_attackers && message->recipient == message->code_account)
        reenter(sandbox, frame, reply->reentry);
    if (reply->kind == REPLY_USUAL || reply->kind == REPLY_REENTER) return reply_as_usual(sandbox, frame);
    if (!is_attackers) {
        sandbox->sequence_state.assumptions |= ASSUME_REPLY;
        sandbox->sequence_state.attacker_is_named |= is_attacker(word_to_address(reply->word));
        sandbox->sequence_state.debts.are_unknown |=
            reply->kind == REPLY_DATA && token_knows(abi_selector_of(message->input));
    }
    return reply->kind == REPLY_REVERT ? STATUS_REVERT : reply_with(frame, reply->word, reply->size);
}

const CallRecord *replies_entry_of(const Record *record, const CallRecord *call) {
    while (call->depth && call->sender->native != NATIVE_ATTACKER) call = &record->calls.items[call->parent];
    return call;
}
