#include "sandbox/attacker/stand_in_token.h"

#include "abi/interface.h"
#include "sandbox/accounts.h"

bool token_knows(uint32_t selector) {
    return selector == SELECTOR_TRANSFER || selector == SELECTOR_TRANSFER_FROM || selector == SELECTOR_APPROVE ||
           selector == SELECTOR_BALANCE_OF || selector == SELECTOR_ALLOWANCE || selector == SELECTOR_DECIMALS ||
           selector == SELECTOR_TOTAL_SUPPLY;
}

bool token_is_callback(uint32_t selector) {
    static const uint32_t callbacks[] = {
        0x150b7a02, // onERC721Received
        0xf0b9e5ba, // the same, in a draft of the standard
        0xf23a6e61, // onERC1155Received
        0xbc197c81, // onERC1155BatchReceived
        0x88a7ca5c, // onTransferReceived (ERC-1363)
        0x7b04a2d0, // onApprovalReceived (ERC-1363)
    };
    for (size_t i = 0; i < COUNT_OF(callbacks); i++)
        if (callbacks[i] == selector) return true;
    return false;
}

// A holder's slot keeps the difference from what it started with.
static Slot *ledger_slot(Vm *vm, const Frame *frame, Address holder) {
    Slot *slot = state_slot(&vm->state, frame->message.recipient, holder);
    vm_warm_slot(vm, slot, 0, slot->writer);
    return slot;
}

static Word balance_of(Vm *vm, const Actors *actors, const Frame *frame, Address holder) {
    const Account *account = state_account(&vm->state, holder);
    bool is_actor = is_attacker(actors, holder) || (account->in_base && !account->code->bytes.size);
    return word_add(is_actor ? ACTOR_BALANCE : word_of(0), ledger_slot(vm, frame, holder)->value);
}

static bool transfer(Vm *vm, const Actors *actors, Frame *frame, Address from, Address to, Word amount) {
    if (frame->message.is_static || word_less(balance_of(vm, actors, frame, from), amount)) return false;
    Slot *debited = ledger_slot(vm, frame, from), *credited = ledger_slot(vm, frame, to);
    state_set_slot(&vm->state, debited, word_sub(debited->value, amount), 0);
    state_set_slot(&vm->state, credited, word_add(credited->value, amount), 0);
    transfer_log(&vm->record, frame, from, to, amount);
    return true;
}

bool token_answer(Vm *vm, const Actors *actors, Frame *frame, Word *answer) {
    Bytes arguments = bytes_after(frame->message.input, SELECTOR_SIZE);
    Address first = word_to_address(word_at(arguments, 0));
    Word second = word_at(arguments, WORD_SIZE);
    *answer = word_of(1);
    switch (abi_selector_of(frame->message.input)) {
    case SELECTOR_TRANSFER: return transfer(vm, actors, frame, frame->message.sender->address, first, second);
    case SELECTOR_TRANSFER_FROM:
        return transfer(vm, actors, frame, first, word_to_address(second), word_at(arguments, (size_t)2 * WORD_SIZE));
    case SELECTOR_BALANCE_OF: *answer = balance_of(vm, actors, frame, first); return true;
    case SELECTOR_ALLOWANCE: *answer = ACTOR_BALANCE; return true;
    case SELECTOR_TOTAL_SUPPLY: *answer = word_shl(ACTOR_BALANCE, 3); return true;
    case SELECTOR_DECIMALS: *answer = word_of(18); return true;
    default: return true;
    }
}
