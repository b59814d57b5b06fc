#include "sandbox/attacker/gifts.h"

#include "sandbox/attacker/mocks.h"
#include "sandbox/attacker/stand_in_token.h"
#include "sandbox/ledger.h"
#include "subject/input.h"
#include "subject/parameter.h"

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
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers) {
        if (transfer->asset.standard != STANDARD_ERC20 || is_attacker(sandbox->actors, transfer->from) ||
            word_equal(transfer->to, call->target))
            continue;
        if (function_is_constructor(call->function) ||
            (is_attacker(sandbox->actors, call->sender) && !word_is_zero(transfer->from)))
            continue;
        const Account *recipient = sandbox_account(sandbox, transfer->to);
        if (recipient->code->bytes.size && !recipient->native && recipient->warm_in != sandbox->vm->transaction)
            return true;
    }
    return false;
}

static bool names_as_taker(const Sandbox *sandbox, const Call *call, Address address) {
    Inputs inputs = {0};
    inputs_list_arguments(&inputs, sandbox->subject, call);
    bool names = false;
    FOR_EACH (input, &inputs)
        names |= input->type->kind == ABI_ADDRESS && parameter_is_taker(input->type) &&
                 word_equal(input_get((Sequence){(Call *)call, 1}, input), address);
    inputs_free(&inputs);
    return names;
}

// True if a user has had its proceeds paid to a contract, or anyone has had them left with the contract that owes them.
static bool gives_proceeds_away(Sandbox *sandbox, const Call *call) {
    if (function_is_constructor(call->function)) return false;
    Address caller = call_caller(call);
    // The ledger leaves out what a contract pays to itself.
    FOR_EACH (log, &sandbox->vm->record.logs) {
        if (log->topic_count != 3 || !word_equal(log->topics[0], TRANSFER_TOPIC)) continue;
        Address from = log->topics[1], to = word_to_address(log->topics[2]);
        bool is_stray = word_equal(from, to) || is_user(sandbox->actors, call->sender);
        if (is_stray && !word_equal(from, caller) && !word_equal(to, caller) && holds_address(call->data, to) &&
            sandbox_account(sandbox, to)->code->bytes.size && names_as_taker(sandbox, call, to))
            return true;
    }
    return false;
}

// True if the call only sent an NFT to a contract, which made no note of it.
static bool gives_nft_away(Sandbox *sandbox, const Call *call) {
    const Transfers *transfers = ledger_transfers(sandbox);
    const Transfer *gift = transfers->items;
    if (transfers->count != 1 || asset_is_money(gift->asset) || !word_equal(gift->asset.token, call->target) ||
        word_equal(gift->to, call->target))
        return false;
    const Account *recipient = sandbox_account(sandbox, gift->to);
    FOR_EACH (access, &sandbox->vm->record.slots)
        if (access->slot->account == recipient && !word_equal(access->slot->value, access->slot->original))
            return false;
    return recipient->code->bytes.size && !recipient->native;
}

// Such as a pool that the attacker has opened for a token of its own.
static bool uses_attackers_creation(Sandbox *sandbox, const Call *call) {
    return sandbox->latest->asks.count && sandbox_attacker_created(sandbox, call->target);
}

void gifts_note(Sandbox *sandbox) {
    const Call *call = sandbox->latest->call;
    if (mocks_were_changed(sandbox)) sandbox->sequence_state.assumptions |= ASSUME_MOCK;
    if (gives_tokens_away(sandbox, call)) sandbox->sequence_state.assumptions |= ASSUME_DONATION;
    if (is_attacker(sandbox->actors, call->sender)) return;
    sandbox->sequence_state.attacker_is_named |=
        call->relayed ? sandbox->vm->record.observed & OBSERVED_ORIGIN : names_attacker(sandbox->actors, call->data);
    sandbox->sequence_state.attacker_is_named |= uses_attackers_creation(sandbox, call);
    if (is_donation(sandbox, call) || gives_nft_away(sandbox, call) || gives_proceeds_away(sandbox, call))
        sandbox->sequence_state.assumptions |= ASSUME_DONATION;
}
