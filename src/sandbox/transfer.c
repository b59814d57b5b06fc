#include "sandbox/transfer.h"

#include "abi/interface.h"
#include "subject/selectors.h"

// Of ERC-1155's TransferSingle and TransferBatch.
static const Word SINGLE_TOPIC = {{0x240f7aacaa2d0f62, 0x7854427343f4c083, 0x731d063d5bbf3d65, 0xc3d58168c5ae7397}};
static const Word BATCH_TOPIC = {{0x983b8c0526c8f7fb, 0x3a518aa5d07e595d, 0x4b70af90fd698a23, 0x4a39dc06d4c0dbc6}};

ALWAYS_INLINE void add(Transfers *transfers, const Actors *actors, Transfer transfer) {
    if (word_equal(transfer.from, ATTACKER_CONTRACT)) transfer.from = actors->attacker;
    if (word_equal(transfer.to, ATTACKER_CONTRACT)) transfer.to = actors->attacker;
    if (!word_is_zero(transfer.amount) && !word_equal(transfer.from, transfer.to)) *vector_add(transfers) = transfer;
}

// The item of an array that is one of the first two things in an event's data. The first item of all is its length.
static Word item_of(Bytes data, size_t array, uint64_t index) {
    uint64_t offset = word_clamp(word_at(data, array * WORD_SIZE));
    return word_at(bytes_after(data, offset), index * WORD_SIZE);
}

static void read_log(Transfers *transfers, const Record *record, const Actors *actors, const Log *log) {
    const CallRecord *emitter = &record->calls.items[log->call];
    if (log->topic_count < 3 || emitter->undone) return;
    Transfer transfer = {
        asset_of_token(emitter->recipient->address), log->topics[1], log->topics[2], word_at(log->data, 0), log->call,
        (uint32_t)(log - record->logs.items)};
    if (word_equal(log->topics[0], TRANSFER_TOPIC)) {
        if (log->topic_count == 4) {
            transfer.asset = (Asset){STANDARD_ERC721, transfer.asset.token, log->topics[3]};
            transfer.amount = word_of(1);
        }
        add(transfers, actors, transfer);
    }
    bool is_batch = word_equal(log->topics[0], BATCH_TOPIC);
    if (log->topic_count != 4 || !(is_batch || word_equal(log->topics[0], SINGLE_TOPIC))) return;
    transfer.from = log->topics[2];
    transfer.to = log->topics[3];
    uint64_t count = is_batch ? MIN(word_clamp(item_of(log->data, 0, 0)), log->data.size / WORD_SIZE) : 1;
    for (uint64_t i = 1; i <= count; i++) {
        Word id = is_batch ? item_of(log->data, 0, i) : word_at(log->data, 0);
        transfer.asset = (Asset){STANDARD_ERC1155, transfer.asset.token, id};
        transfer.amount = is_batch ? item_of(log->data, 1, i) : word_at(log->data, WORD_SIZE);
        add(transfers, actors, transfer);
    }
}

void transfers_read(Transfers *transfers, const Record *record, const Actors *actors) {
    FOR_EACH (call, &record->calls)
        if (!word_is_zero(call->value) && !call->undone && call->opcode != OP_DELEGATECALL)
            add(transfers, actors,
                (Transfer){ETHER, call->sender->address, call->recipient->address, call->value,
                           (uint32_t)(call - record->calls.items), 0});
    FOR_EACH (log, &record->logs) read_log(transfers, record, actors, log);
}

bool transfer_of_call(Transfer *transfer, const Message *message, const Result *result) {
    if (result->status != STATUS_SUCCESS || (result->output.size && word_is_zero(word_at(result->output, 0))))
        return false;
    Bytes arguments = bytes_after(message->input, SELECTOR_SIZE);
    Address first = word_to_address(word_at(arguments, 0));
    Word second = word_at(arguments, WORD_SIZE), third = word_at(arguments, (size_t)2 * WORD_SIZE);
    switch (abi_selector_of(message->input)) {
    case SELECTOR_TRANSFER: *transfer = (Transfer){.from = message->sender->address, first, second}; return true;
    case SELECTOR_TRANSFER_FROM: *transfer = (Transfer){.from = first, word_to_address(second), third}; return true;
    case SELECTOR_MINT: *transfer = (Transfer){.to = first, second}; return true;
    case SELECTOR_BURN: *transfer = (Transfer){.from = first, .amount = second}; return true;
    default: return false;
    }
}

void transfer_log(Record *record, const Frame *frame, Address from, Address to, Word amount) {
    uint8_t *data = arena_take(&record->arena, WORD_SIZE);
    word_store(data, amount);
    vector_push(&record->logs, (Log){frame->record, 0, 0, 3, {TRANSFER_TOPIC, from, to}, {data, WORD_SIZE}});
}

Dealings transfers_dealings(const Transfers *transfers, Address account) {
    Dealings dealings = {0};
    FOR_EACH (transfer, transfers) {
        if (!asset_is_money(transfer->asset)) continue;
        if (word_equal(transfer->from, account)) {
            dealings.given = word_add(dealings.given, transfer->amount);
            dealings.payment = transfer;
        } else if (word_equal(transfer->to, account)) {
            dealings.got = word_add(dealings.got, transfer->amount);
            dealings.receipt = transfer;
        }
    }
    return dealings;
}

void nets_add(Nets *nets, Asset asset, Address holder, Word amount) {
    FOR_EACH (net, nets) {
        if (!assets_equal(net->asset, asset) || !word_equal(net->holder, holder)) continue;
        net->amount = word_add(net->amount, amount);
        return;
    }
    vector_push(nets, (Net){asset, holder, amount});
}

bool nets_show_exchange(const Nets *nets, Address holder) {
    bool gains = false, loses = false;
    FOR_EACH (net, nets) {
        if (!word_equal(net->holder, holder) || word_is_zero(net->amount)) continue;
        loses |= word_is_negative(net->amount);
        gains |= !word_is_negative(net->amount);
    }
    return gains && loses;
}
