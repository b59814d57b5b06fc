#include "evm/views.h"

#include "evm/precompiles/precompiles.h"
#include "evm/system.h"

enum {
    SIZE_LIMIT = 2048, // of the input, and of the output
    ACCOUNT_LIMIT = 128,
    KEPT_OBSERVED = OBSERVED_TIMESTAMP | OBSERVED_NUMBER | OBSERVED_ORIGIN,
};

// Estimates in machine instructions.
enum {
    LOOKUP_COST = 120,
    KEEPING_COST = 330,
    READ_COST = 40,
    FRAME_COST = 400,
    GAS_PER_INSTRUCTION = 3,
    DEBT_LIMIT = 1 << 14,
    REST = 1 << 12, // in calls
};

static uint64_t world_of(const Vm *vm) {
    return vm->block.view << 8 | vm->fork;
}

static KeptView *place_of(Views *views, const Message *message) {
    if (UNLIKELY(!views->items)) views->items = NEW_ARRAY(KeptView, VIEW_COUNT);
    Bytes input = message->input;
    uint64_t hash = message->recipient->hash + 3 * message->sender->hash + bytes_first_four(input), limb;
    for (size_t at = 4; at + WORD_SIZE <= input.size; at += WORD_SIZE) {
        memcpy(&limb, input.data + at + WORD_SIZE - sizeof limb, sizeof limb);
        hash = hash * 0xd6e8feb86659fd93 + __builtin_bswap64(limb);
    }
    return &views->items[(hash * 0x9e3779b97f4a7c15 >> 32) % VIEW_COUNT];
}

// With so much, no call within it runs out, though all is cold and each one keeps back a 64th.
static int64_t ample_gas(int64_t warm_gas, size_t slots, size_t accounts) {
    int64_t most = warm_gas + (int64_t)slots * GAS_COLD_SLOT + (int64_t)accounts * GAS_COLD_ACCOUNT;
    return most * (2 + (int64_t)accounts / 16);
}

static bool is_current(const Vm *vm, const Frame *frame, const KeptView *view) {
    const Message *message = &frame->message;
    if (view->recipient != message->recipient || view->sender != message->sender || view->code != frame->code ||
        view->world != world_of(vm))
        return false;
    FOR_EACH (read, &view->slots)
        if (!word_equal(read->slot->value, read->value)) return false;
    FOR_EACH (read, &view->accounts)
        if (read->account->code != read->code || read->account->native) return false;
    if (view->observed && ((view->observed & OBSERVED_TIMESTAMP && !word_equal(view->timestamp, vm->block.timestamp)) ||
                           (view->observed & OBSERVED_NUMBER && !word_equal(view->number, vm->block.number)) ||
                           (view->observed & OBSERVED_ORIGIN && !word_equal(view->origin, vm->origin))))
        return false;
    return bytes_equal(view->input, message->input) && vm->feedback.turns_left >= view->turns &&
           frame->gas >= ample_gas(view->gas, view->slots.count, view->accounts.count) &&
           frame->depth + ACCOUNT_LIMIT < DEPTH_LIMIT;
}

static void repeat(Vm *vm, Frame *frame, const KeptView *view) {
    int64_t gas = view->gas;
    FOR_EACH (read, &view->slots)
        if (vm_warm_slot(vm, read->slot, read->site, read->slot->writer)) gas += GAS_COLD_SLOT;
    FOR_EACH (read, &view->accounts)
        if (vm_warm_account(vm, read->account)) gas += GAS_COLD_ACCOUNT;
    if (vm->views.open) {
        FOR_EACH (read, &view->slots) view_table_note_slot(&vm->views, read->slot, read->site);
        FOR_EACH (read, &view->accounts) view_table_note_account(&vm->views, read->account);
    }
    frame->gas -= gas;
    frame->output = view->output;
    frame->pc = view->pc;
    frame->last_branch = view->last_branch;
    vm->record.observed |= view->observed;
    vm->feedback.turns_left -= view->turns;
}

// How things stood when a call began.
typedef struct Start {
    size_t slots, accounts;           // listed
    size_t cold_slots, cold_accounts; // in the record
    int64_t gas, turns_left;
} Start;

static int64_t warm_gas_since(const Vm *vm, const Frame *frame, const Start *start) {
    const Record *record = &vm->record;
    int64_t gas = start->gas - frame->gas - (int64_t)(record->slots.count - start->cold_slots) * GAS_COLD_SLOT;
    for (size_t i = start->cold_accounts; i < record->accounts.count; i++)
        gas -= vm_charges_for(vm, record->accounts.items[i]) ? GAS_COLD_ACCOUNT : 0;
    return gas;
}

// True if a call that succeeded depended on nothing but what is listed, and would have with any warmth.
static bool is_repeatable(const Vm *vm, const Frame *frame, const Start *start, int64_t warm_gas) {
    const Views *views = &vm->views;
    const Record *record = &vm->record;
    if (record->observed & ~KEPT_OBSERVED || vm->fork < FORK_BERLIN || vm->governor.verdict || vm->state.is_lacking ||
        MAX(frame->message.input.size, frame->output.size) > SIZE_LIMIT ||
        MAX(views->slots.count, views->accounts.count) > VIEW_READ_LIMIT ||
        views->accounts.count - start->accounts > ACCOUNT_LIMIT)
        return false;
    // The EVM's user may answer for an account without code.
    for (size_t i = start->accounts; i < views->accounts.count; i++) {
        const Account *account = views->accounts.items[i].account;
        if (account->native || account->code->delegates || account == vm->free_callee ||
            (!account->code->bytes.size && !precompile_at(account->address, vm->fork)))
            return false;
    }
    int64_t ample = ample_gas(warm_gas, views->slots.count - start->slots, views->accounts.count - start->accounts);
    for (size_t i = frame->record + 1; i < record->calls.count; i++) {
        const CallRecord *call = &record->calls.items[i];
        if (call->status != STATUS_SUCCESS || call->gas < ample) return false;
    }
    return true;
}

static const void *store(uint8_t **next, const void *data, size_t size) {
    *next += size;
    return data && size ? memcpy(*next - size, data, size) : NULL;
}

static void keep(Vm *vm, const Frame *frame, KeptView *view, const Start *start) {
    int64_t gas = warm_gas_since(vm, frame, start);
    if (!is_repeatable(vm, frame, start, gas)) return;
    const Views *views = &vm->views;
    const Message *message = &frame->message;
    size_t slots = views->slots.count - start->slots, accounts = views->accounts.count - start->accounts;
    size_t slots_size = slots * sizeof(SlotRead), accounts_size = accounts * sizeof(AccountRead);
    vector_reserve(&view->storage, slots_size + accounts_size + message->input.size + frame->output.size + 1);
    uint8_t *next = view->storage.items;
    view->slots.items = store(&next, slots ? views->slots.items + start->slots : NULL, slots_size);
    view->slots.count = slots;
    view->accounts.items = store(&next, accounts ? views->accounts.items + start->accounts : NULL, accounts_size);
    view->accounts.count = accounts;
    view->output = (Bytes){store(&next, frame->output.data, frame->output.size), frame->output.size};
    view->input = (Bytes){store(&next, message->input.data, message->input.size), message->input.size};
    view->sender = message->sender;
    view->recipient = message->recipient;
    view->code = frame->code;
    view->gas = gas;
    view->turns = start->turns_left - vm->feedback.turns_left;
    view->saving = (int32_t)MIN(gas / GAS_PER_INSTRUCTION + (int64_t)accounts * FRAME_COST, DEBT_LIMIT);
    view->pc = frame->pc;
    view->last_branch = frame->last_branch;
    view->observed = vm->record.observed;
    view->world = world_of(vm);
    view->timestamp = vm->block.timestamp;
    view->number = vm->block.number;
    view->origin = vm->origin;
}

static void earn(int32_t *debt, int64_t amount) {
    int64_t spent = MAX(*debt - amount, 0);
    *debt = spent > DEBT_LIMIT ? -REST : (int32_t)spent;
}

static NEVER_INLINE Status run_and_keep(Vm *vm, Frame *frame, KeptView *view, int32_t *debt, ViewRunner *run,
                                        void *context) {
    Views *views = &vm->views;
    Record *record = &vm->record;
    if (!views->open++) views->slots.count = views->accounts.count = 0;
    views->listing++;
    Start start = {views->slots.count, views->accounts.count,  record->slots.count, record->accounts.count,
                   frame->gas,         vm->feedback.turns_left};
    unsigned observed = record->observed;
    record->observed = 0;
    Status status = run(vm, frame, context);
    if (status == STATUS_SUCCESS) keep(vm, frame, view, &start);
    record->observed |= observed;
    views->open--;
    earn(debt, -KEEPING_COST - READ_COST * (int64_t)(views->slots.count - start.slots));
    return status;
}

NEVER_INLINE Status views_answer(Vm *vm, Frame *frame, int32_t *debt, ViewRunner *run, void *context) {
    KeptView *view = place_of(&vm->views, &frame->message);
    if (!is_current(vm, frame, view)) return run_and_keep(vm, frame, view, debt, run, context);
    repeat(vm, frame, view);
    earn(debt, view->saving - LOOKUP_COST);
    return STATUS_SUCCESS;
}
