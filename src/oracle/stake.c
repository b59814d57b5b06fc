#include "oracle/stake.h"

#include "oracle/experiment.h"

static bool holds_attacker(const Slot *slot) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, slot->value);
    return names_attacker((Bytes){bytes, sizeof bytes});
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
            (!slot_is_variable(change->slot->key) || holds_attacker(change->slot)))
            return true;
    }
    return false;
}

// How many existing NFTs the attacker got in the recorded call, less those that it gave.
static int nfts_taken(const Record *record) {
    int count = 0;
    FOR_EACH (log, &record->logs)
        if (log->topic_count == 4 && word_equal(log->topics[0], TRANSFER_TOPIC) &&
            !record->calls.items[log->call].undone && !word_is_zero(log->topics[1]))
            count += is_attacker(log->topics[2]) - is_attacker(log->topics[1]);
    return count;
}

Stake stake_of(Trial *trial) {
    Stake stake = {0};
    Transfers transfers = {0};
    bool has_donated = false;
    int nfts = 0;
    for (size_t i = trial->sandbox->subject->deployed.count; i < trial->sequence.count; i++) {
        const Call *call = &trial->sequence.items[i];
        stake.is_rigged |= has_donated && !is_attacker(call->sender);
        if (!is_attacker(call->sender)) continue;
        experiment_run(trial, (Sequence){trial->sequence.items, i + 1}, i);
        ledger_list_transfers(&transfers, &trial->sandbox->vm->record);
        const TokenTransfer *paid = NULL;
        bool receives = false;
        FOR_EACH (transfer, &transfers) {
            if (is_attacker(transfer->from) && !is_attacker(transfer->to)) paid = transfer;
            receives |= is_attacker(transfer->to) && !is_attacker(transfer->from);
            stake.has_tokens |=
                call != trial->call && is_attacker(transfer->to) && !word_equal(transfer->token, LEDGER_ETHER);
        }
        if (paid || receives) has_donated = !receives && !is_booked(trial, call, paid->token);
        nfts += nfts_taken(&trial->sandbox->vm->record);
        stake.is_stolen |= nfts > 0 && !paid && !stake.is_present;
        if (!paid && !call->loan) continue;
        if (!stake.is_present) stake.first = i;
        stake.last = i;
        stake.is_present = true;
    }
    vector_free(&transfers);
    return stake;
}
