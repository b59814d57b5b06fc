#include "sandbox/attacker/replies.h"

#include "evm/keccak.h"
#include "sandbox/attacker/stand_in_token.h"
#include "subject/recipe.h"
#include "subject/tree.h"

enum {
    USUAL_REPLY_SIZE = 8 * WORD_SIZE, // enough for a function that returns several values
    LEAST_GAS_TO_CALL = 10000,
    GAS_PER_CALL = 3000,
    SELECTOR_ON_FLASH_LOAN = 0x23e30c8b,
};

uint64_t replies_code_size(void *context, const Account *account) {
    Sandbox *sandbox = context;
    // A contract that is being created has no code yet, and some code relies on that.
    if (account->nonce || LISTS_ADDRESS(&sandbox->senders, account->address)) return 0;
    sandbox->sequence_state.assumptions |= ASSUME_REPLY;
    return 1;
}

static Status reply_with(Frame *frame, Word word, uint32_t size) {
    uint8_t *data = arena_take(&frame->arena, size + WORD_SIZE);
    for (uint32_t at = 0; at < size; at += WORD_SIZE) word_store(data + at, word);
    frame->output = (Bytes){data, size};
    return STATUS_SUCCESS;
}

// Returns the gas that it used.
static int64_t send(Sandbox *sandbox, const Frame *frame, Message message, Result *result) {
    message.opcode = OP_CALL;
    message.sender = frame->message.recipient;
    message.code_account = message.recipient;
    message.gas = frame->gas - frame->gas / 64;
    *vm_next_message(sandbox->vm) = message;
    vm_warm_account(sandbox->vm, message.recipient);
    vm_call(sandbox->vm, result);
    return message.gas - result->gas_left;
}

// The whole of which a recipe takes a share. To read it is free, and is no call of the transaction's.
static Word whole_of(Sandbox *sandbox, const Frame *frame, const Recipe *recipe) {
    Vm *vm = sandbox->vm;
    Account *account = sandbox_account(sandbox, recipe->account);
    if (recipe->kind == RECIPE_BALANCE) return account->balance;
    Observer *observer = vm->observer;
    size_t calls = vm->record.calls.count;
    vm->observer = NULL;
    Result result;
    send(sandbox, frame, (Message){.is_static = true, .recipient = account, .input = recipe->query}, &result);
    vm->observer = observer;
    vm->record.calls.count = calls;
    return result.status == STATUS_SUCCESS ? word_at(result.output, 0) : word_of(0);
}

// A call that fails does not stop those after it.
static void make_calls(Sandbox *sandbox, Frame *frame, Calls calls) {
    const Call *outer = sandbox->latest->under_way;
    bool is_static = frame->message.is_static;
    FOR_EACH (call, &calls) {
        if (frame->gas < LEAST_GAS_TO_CALL) break;
        sandbox->latest->under_way = NULL;
        FOR_EACH (recipe, &call->recipes)
            if (!recipe_signs(recipe)) recipe_write_share((Call *)call, recipe, whole_of(sandbox, frame, recipe));
        sandbox->latest->under_way = call;
        vector_push(&sandbox->latest->made, (MadeCall){call, (uint32_t)sandbox->vm->record.calls.count});
        frame->gas -= GAS_PER_CALL;
        Message message = {.is_static = is_static,
                           .recipient = sandbox_account(sandbox, call->target),
                           .value = is_static ? word_of(0) : call->value,
                           .input = call->data};
        frame->gas -= send(sandbox, frame, message, &(Result){0});
    }
    sandbox->latest->under_way = outer;
}

Answered replies_note_ask(Latest *latest, const Message *message) {
    Answered answered = {{message->code_account->address, abi_selector_of(message->input), 0},
                         latest->under_way,
                         .has_only_stipend = message->gas <= GAS_STIPEND};
    answered.could_call = message->code_account->native == NATIVE_ATTACKER &&
                          message->recipient == message->code_account && message->gas >= LEAST_GAS_TO_CALL;
    if (latest->asks.count < ASK_LIMIT) {
        FOR_EACH (earlier, &latest->asks)
            answered.ask.turn += earlier->call == answered.call && asks_are_alike(earlier->ask, answered.ask);
        answered.reply = call_find_reply(answered.call, answered.ask);
    }
    vector_push(&latest->asks, answered);
    return answered;
}

Word replies_usual_word(uint32_t selector) {
    if (token_is_callback(selector)) return word_shl(word_of(selector), 224);
    return selector == SELECTOR_ON_FLASH_LOAN ? keccak(bytes_of_string("ERC3156FlashBorrower.onFlashLoan"))
                                              : word_of(1);
}

static Status reply_as_usual(Sandbox *sandbox, Frame *frame) {
    const Message *message = &frame->message;
    if (message->input.size < SELECTOR_SIZE || LISTS_ADDRESS(&sandbox->senders, message->code_account->address))
        return STATUS_SUCCESS;
    bool is_absent = !message->code_account->native;
    if (is_absent) sandbox->sequence_state.assumptions |= ASSUME_REPLY;
    Word answer = word_of(1);
    uint32_t selector = abi_selector_of(message->input);
    if (is_absent && message->opcode != OP_DELEGATECALL && token_knows(selector))
        return token_answer(sandbox->vm, sandbox->actors, frame, &answer) ? reply_with(frame, answer, WORD_SIZE)
                                                                          : STATUS_REVERT;
    answer = replies_usual_word(selector);
    return reply_with(frame, answer, word_fits_64(answer) ? USUAL_REPLY_SIZE : WORD_SIZE);
}

Status replies_answer(Sandbox *sandbox, Frame *frame) {
    const Message *message = &frame->message;
    if (!sandbox->latest->under_way || !frame->depth) return STATUS_SUCCESS;
    Answered answered = replies_note_ask(sandbox->latest, message);
    const Reply *reply = answered.reply;
    if (reply && answered.could_call) make_calls(sandbox, frame, reply->calls);
    if (!reply || reply->result == REPLY_USUAL) return reply_as_usual(sandbox, frame);
    if (message->code_account->native != NATIVE_ATTACKER) {
        sandbox->sequence_state.assumptions |= ASSUME_REPLY;
        sandbox->sequence_state.attacker_is_named |= is_attacker(sandbox->actors, word_to_address(reply->word));
        sandbox->sequence_state.debts.are_unknown |=
            reply->result == REPLY_DATA && token_knows(abi_selector_of(message->input));
    }
    return reply->result == REPLY_REVERT ? STATUS_REVERT : reply_with(frame, reply->word, reply->size);
}

// A delegatecall keeps the sender of the call that it is in.
const CallRecord *replies_entry_of(const Record *record, const CallRecord *call) {
    while (call->depth && (call->sender->native != NATIVE_ATTACKER || call->opcode == OP_DELEGATECALL))
        call = &record->calls.items[call->parent];
    return call;
}
