// The recording is a list of events, which is put in forge's shape when it is asked for.
#include "sandbox/cheats/record/accesses.h"

#include "evm/address.h"
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/maps.h"

#define EVENTS "account accesses"

typedef enum AccessEventType { CALL_BEGINS, CALL_ENDS, ACCOUNT_IS_USED, SLOT_IS_USED } AccessEventType;

// Calldata or code follows it. It has no padding.
typedef struct AccessEvent {
    uint64_t type, kind, depth, fork_id, chain_id, nonce;
    uint64_t flag; // the account exists, the call is undone, or the slot is written
    uint64_t unused;
    Address account, accessor;
    Word balance, value; // of a slot: what it held, and what it holds now
    Word slot;
} AccessEvent;

static void add_event(Sandbox *sandbox, AccessEvent event, Bytes data) {
    size_t serial = sandbox->cheats.state->maps.writes.count;
    event.chain_id = sandbox->vm->block.chain_id;
    event.fork_id = (uint64_t)MAX(overlay_view(&sandbox->overlay).fork, 0);
    Arena arena = {0};
    cheat_map_set(sandbox, EVENTS, BYTES_OF(serial), bytes_join(&arena, BYTES_OF(event), data));
    arena_free(&arena);
}

static AccessEvent event_of(AccessEventType type, AccessKind kind, uint32_t depth, const Account *account) {
    return (AccessEvent){type,
                         kind,
                         depth,
                         .nonce = account->nonce,
                         .flag = !account_is_empty(account),
                         .account = account->address,
                         .balance = account->balance};
}

void accesses_before_call(Sandbox *sandbox, const Message *message) {
    static const uint8_t kinds[] = {[OP_CALL] = ACCESS_CALL,
                                    [OP_DELEGATECALL] = ACCESS_DELEGATECALL,
                                    [OP_CALLCODE] = ACCESS_CALLCODE,
                                    [OP_STATICCALL] = ACCESS_STATICCALL};
    const Account *sender = message->sender;
    AccessEvent event = {CALL_BEGINS, ACCESS_CREATE, sandbox->vm->depth, .flag = true};
    if (!opcode_is_create(message->opcode)) {
        event = event_of(CALL_BEGINS, kinds[message->opcode], sandbox->vm->depth, message->recipient);
        event.account = message->code_account->address;
    } else {
        event.account = message->opcode == OP_CREATE2
                            ? address_of_create2(sender->address, *message->salt, keccak(message->input))
                            : address_of_create(sender->address, sender->nonce);
    }
    event.accessor = sender->address;
    event.value = message->value;
    add_event(sandbox, event, message->input);
}

void accesses_after_call(Sandbox *sandbox, const Frame *frame, const Result *result) {
    const Account *account = frame->message.recipient;
    if (!frame->depth) return;
    AccessEvent event = account ? event_of(CALL_ENDS, 0, frame->depth, account) : (AccessEvent){.type = CALL_ENDS};
    event.flag = cheat_is_revert(result);
    add_event(sandbox, event, account && opcode_is_create(frame->message.opcode) ? account->code->bytes : (Bytes){0});
}

void accesses_see(Sandbox *sandbox, const Frame *frame, const Step *step) {
    static const uint8_t kinds[UINT8_MAX + 1] = {[OP_SELFDESTRUCT] = ACCESS_SELFDESTRUCT,
                                                 [OP_BALANCE] = ACCESS_BALANCE,
                                                 [OP_EXTCODESIZE] = ACCESS_EXTCODESIZE,
                                                 [OP_EXTCODEHASH] = ACCESS_EXTCODEHASH,
                                                 [OP_EXTCODECOPY] = ACCESS_EXTCODECOPY};
    Account *self = frame->message.recipient;
    if (step->opcode == OP_SLOAD || step->opcode == OP_SSTORE) {
        bool writes = step->opcode == OP_SSTORE;
        Word held = state_slot(&sandbox->vm->state, self, step->in[0])->value;
        add_event(sandbox,
                  (AccessEvent){SLOT_IS_USED, .depth = frame->depth + 1, .flag = writes, .account = self->address,
                                .balance = held, .value = writes ? step->in[1] : held, .slot = step->in[0]},
                  (Bytes){0});
    } else if (kinds[step->opcode]) {
        AccessEvent event = event_of(ACCOUNT_IS_USED, kinds[step->opcode], frame->depth + 1,
                                     sandbox_account(sandbox, word_to_address(step->in[0])));
        event.accessor = self->address;
        if (step->opcode == OP_SELFDESTRUCT) event.value = self->balance;
        add_event(sandbox, event, (Bytes){0});
    }
}

// Each open call has a group: its own access, and those since. The outermost stays when its call ends.
typedef struct Grouper {
    AccountAccesses accesses;
    VECTOR(size_t) groups; // where each starts
} Grouper;

static void add_access(Grouper *g, const AccessEvent *event, Bytes data) {
    bool is_call = event->type == CALL_BEGINS;
    if (!g->groups.count && event->kind == ACCESS_SELFDESTRUCT) return;
    if (is_call || !g->groups.count) vector_push(&g->groups, g->accesses.count);
    vector_push(&g->accesses,
                (AccountAccess){event->kind, event->fork_id, event->chain_id, event->depth, event->account,
                                event->accessor, event->flag, .value = event->value, .old_balance = event->balance,
                                .new_balance = is_call ? word_of(0) : word_add(event->balance, event->value),
                                .old_nonce = event->nonce, .new_nonce = is_call ? 0 : event->nonce, .data = data});
}

static void end_call(Grouper *g, const AccessEvent *event, Bytes code) {
    AccountAccess *first = &g->accesses.items[*vector_last(&g->groups)];
    for (AccountAccess *access = first; event->flag && access <= vector_last(&g->accesses); access++)
        access->is_undone = true;
    if (first->depth == event->depth) {
        first->new_balance = event->balance;
        first->new_nonce = event->nonce;
        first->deployed = code;
    }
    if (g->groups.count > 1) g->groups.count--;
}

static void add_storage_access(Grouper *g, const AccessEvent *event) {
    const AccountAccess *first = &g->accesses.items[*vector_last(&g->groups)], *last = vector_last(&g->accesses);
    if (first->depth >= event->depth) return;
    if (last != first && last->kind != ACCESS_RESUME)
        vector_push(&g->accesses,
                    (AccountAccess){ACCESS_RESUME, first->fork_id, first->chain_id, first->depth, first->account,
                                    first->accessor, first->existed, .is_undone = first->is_undone});
    vector_push(&vector_last(&g->accesses)->storage,
                (StorageAccess){event->account, event->slot, event->balance, event->value, event->flag});
}

AccountAccesses accesses_list(const Sandbox *sandbox) {
    Grouper g = {0};
    FOR_EACH_ENTRY (entry, sandbox, EVENTS) {
        const AccessEvent *event = (const AccessEvent *)entry.value.data;
        Bytes data = bytes_after(entry.value, sizeof *event);
        if (event->type == CALL_BEGINS || event->type == ACCOUNT_IS_USED)
            add_access(&g, event, data);
        else if (g.groups.count && event->type == CALL_ENDS)
            end_call(&g, event, data);
        else if (g.groups.count)
            add_storage_access(&g, event);
    }
    vector_free(&g.groups);
    return g.accesses;
}

void accesses_free(AccountAccesses *accesses) {
    FOR_EACH (access, accesses) vector_free(&access->storage);
    vector_free(accesses);
}

static Status start_recording(const Cheat *cheat) {
    cheat_map_clear(cheat->sandbox, EVENTS);
    cheat_watch(cheat->sandbox, WATCH_ACCOUNTS, true);
    cheat->state->has_returned_accesses = false;
    return cheat_see_steps(cheat);
}

static void add_storage_values(const Cheat *cheat, AbiValue *list, const AccountAccess *access) {
    FOR_EACH (used, &access->storage)
        list->items[list->count++] =
            CHEAT_TUPLE(cheat, {.word = used->account}, {.word = used->slot}, {.word = word_of(used->is_write)},
                        {.word = used->before}, {.word = used->after}, {.word = word_of(access->is_undone)});
}

static AbiValue value_of(const Cheat *cheat, const AccountAccess *access) {
    AbiValue storage = cheat_list(cheat, access->storage.count);
    add_storage_values(cheat, &storage, access);
    AbiValue chain = CHEAT_TUPLE(cheat, {.word = word_of(access->fork_id)}, {.word = word_of(access->chain_id)});
    return CHEAT_TUPLE(cheat, chain, {.word = word_of(access->kind)}, {.word = access->account},
                       {.word = access->accessor}, {.word = word_of(access->existed)}, {.word = access->old_balance},
                       {.word = access->new_balance}, {.bytes = access->deployed}, {.word = access->value},
                       {.bytes = access->data}, {.word = word_of(access->is_undone)}, storage,
                       {.word = word_of(access->depth)}, {.word = word_of(access->old_nonce)},
                       {.word = word_of(access->new_nonce)});
}

// As in forge, a new recording begins. Here it ends with the transaction, or all that follows would be slow.
static Status stop_and_return(const Cheat *cheat) {
    AccountAccesses accesses = accesses_list(cheat->sandbox);
    AbiValue list = cheat_list(cheat, accesses.count);
    FOR_EACH (access, &accesses) list.items[list.count++] = value_of(cheat, access);
    accesses_free(&accesses);
    cheat_map_clear(cheat->sandbox, EVENTS);
    cheat->state->has_returned_accesses = true;
    return cheat_return(cheat, &list);
}

void accesses_end_transaction(Sandbox *sandbox) {
    cheat_map_clear(sandbox, EVENTS);
    cheat_watch(sandbox, WATCH_ACCOUNTS, false);
}

static Status get_storage_accesses(const Cheat *cheat) {
    AccountAccesses accesses = accesses_list(cheat->sandbox);
    size_t count = 0;
    FOR_EACH (access, &accesses) count += access->storage.count;
    AbiValue list = cheat_list(cheat, count);
    FOR_EACH (access, &accesses) add_storage_values(cheat, &list, access);
    accesses_free(&accesses);
    return cheat_return(cheat, &list);
}

#define STORAGE_ACCESSES "(address,bytes32,bool,bytes32,bytes32,bool)[]"

const CheatRow ACCESS_CHEATS[] = {
    {"startStateDiffRecording()", start_recording, 0},
    {"stopAndReturnStateDiff()(((uint256,uint256),uint8,address,address,bool,uint256,uint256,bytes,uint256,bytes,"
     "bool," STORAGE_ACCESSES ",uint64,uint64,uint64)[])",
     stop_and_return, 0},
    {"getStorageAccesses()(" STORAGE_ACCESSES ")", get_storage_accesses, 0},
    {0},
};
