#include "sandbox/silent_tokens.h"

#include "analysis/bytecode/extent.h"
#include "sandbox/attacker/market.h"

static bool could_log_transfer(uint8_t opcode) {
    return opcode == OP_LOG3 || opcode == OP_LOG4;
}

void silent_tokens_note(Sandbox *sandbox, Address token, const Contract *contract) {
    if (market_is_commodity(sandbox, token, contract) &&
        !extent_has_opcode(sandbox_account(sandbox, token)->code, could_log_transfer))
        vector_push(&sandbox->catalog.silent_tokens, token);
}

void silent_tokens_after_call(Sandbox *sandbox, const Frame *frame, const Result *result) {
    const Message *message = &frame->message;
    Transfer transfer;
    if (message->opcode == OP_CALL && LISTS_ADDRESS(&sandbox->catalog.silent_tokens, message->recipient->address) &&
        transfer_of_call(&transfer, message, result))
        transfer_log(&sandbox->vm->record, frame, transfer.from, transfer.to, transfer.amount);
}
