#include "oracle/stake.h"

#include "oracle/experiment.h"
#include "sandbox/ledger.h"

static bool holds_attacker(const Actors *actors, const Slot *slot) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, slot->value);
    return names_attacker(actors, (Bytes){bytes, sizeof bytes});
}

// True if the call just run booked something for its sender, besides the movement of the asset that it paid with.
static bool is_booked(const Trial *trial, const Call *call, Address asset) {
    const Vm *vm = trial->sandbox->vm;
    if (word_equal(call->target, asset)) return call->function->abi->selector != SELECTOR_TRANSFER;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind != CHANGE_SLOT) continue;
        const Account *account = change->slot->account;
        if (!account->native && !word_equal(account->address, asset) &&
            (!slot_is_variable(change->slot->key) || holds_attacker(trial->sandbox->actors, change->slot)))
            return true;
    }
    return false;
}

// How many existing NFTs the attacker got in the latest call, less those that it gave.
static int nfts_taken(Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    int count = 0;
    FOR_EACH (transfer, transfers)
        if (transfer->asset.standard == STANDARD_ERC721 && !word_is_zero(transfer->from))
            count += is_attacker(sandbox->actors, transfer->to) - is_attacker(sandbox->actors, transfer->from);
    return count;
}

Stake stake_of(Trial *trial) {
    Stake stake = {0};
    bool has_donated = false;
    int nfts = 0;
    for (size_t i = trial->sandbox->subject->deployed.count; i < trial->sequence.count; i++) {
        const Call *call = &trial->sequence.items[i];
        stake.is_rigged |= has_donated && !is_attacker(trial->sandbox->actors, call->sender);
        if (!is_attacker(trial->sandbox->actors, call->sender)) continue;
        experiment_run(trial, (Sequence){trial->sequence.items, i + 1}, i);
        Dealings dealings = ledger_attackers_dealings(trial->sandbox);
        const Transfer *paid = dealings.payment, *received = dealings.receipt;
        stake.has_tokens |= call != trial->call && received && received->asset.standard == STANDARD_ERC20;
        if (paid || received) has_donated = !received && !is_booked(trial, call, paid->asset.token);
        if (has_donated && paid && !stake.is_rigged) stake.donation = i;
        nfts += nfts_taken(trial->sandbox);
        stake.is_stolen |= nfts > 0 && !paid && !stake.is_present;
        if (!paid && !call->loan) continue;
        if (word_less(stake.largest, dealings.given)) stake.largest = dealings.given;
        if (!stake.is_present) stake.first = i;
        stake.last = i;
        stake.is_present = true;
    }
    return stake;
}
