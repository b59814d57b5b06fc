// Functions of a test that are called after each read or write of an account's storage.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/maps.h"
#include "sandbox/cheats/record/mappings.h"

#define CALLBACKS "storage callbacks"

typedef enum Trigger { ON_READ, ON_WRITE, ON_ENTRY } Trigger;

enum { KEY_LIMIT = 32 }; // of nested mappings

typedef struct CallbackKey {
    Address account;
    Word root; // the mapping's own slot
    uint64_t trigger;
} CallbackKey;

typedef struct Callback {
    Address owner;
    uint8_t selector[WORD_SIZE];
} Callback;

static const Callback *find(const Sandbox *sandbox, CallbackKey key) {
    Bytes found;
    return cheat_map_get(sandbox, CALLBACKS, BYTES_OF(key), &found) ? (const Callback *)found.data : NULL;
}

// No cheatcode that outlasts its call sees it, and it costs the frame nothing.
static Status call_back(Sandbox *sandbox, Frame *frame, const Callback *callback, const Word *words, size_t count) {
    Vm *vm = sandbox->vm;
    size_t size = SELECTOR_SIZE + count * WORD_SIZE;
    uint8_t *data = memcpy(arena_take(&vm->record.arena, size), callback->selector, SELECTOR_SIZE);
    for (size_t i = 0; i < count; i++) word_store(data + SELECTOR_SIZE + i * WORD_SIZE, words[i]);
    frame->returned = bytes_copy(&vm->record.arena, frame->returned);
    vm->memory_used += size + frame->returned.size;
    Account *owner = sandbox_account(sandbox, callback->owner);
    *vm_next_message(vm) = (Message){
        OP_CALL,          false, sandbox_account(sandbox, CHEATS_ADDRESS), owner, owner, .input = {data, size},
        .gas = frame->gas};
    sandbox->cheats.state->is_calling_back = true;
    cheat_update_hooks(sandbox);
    Result result;
    vm_call(vm, &result);
    sandbox->cheats.state->is_calling_back = false;
    cheat_update_hooks(sandbox);
    if (result.status == STATUS_SUCCESS) return STATUS_RUNNING;
    frame->output = bytes_copy(&frame->arena, result.output);
    return STATUS_REVERT;
}

static Status call_back_for_entry(Sandbox *sandbox, Frame *frame, const Slot *slot, Word old) {
    enum { HEAD = 7 }; // words before the keys: the six parameters, and their number
    Word keys[KEY_LIMIT],
        words[HEAD + KEY_LIMIT] = {
            slot->account->address, slot->key, slot->key, word_of((uint64_t)WORD_SIZE * (HEAD - 1)), old, slot->value};
    size_t count = 0;
    for (const Preimage *step; count < KEY_LIMIT && (step = mappings_preimage(sandbox, words[0], words[2]));) {
        keys[count++] = step->key;
        words[2] = step->parent;
    }
    const Callback *callback = count ? find(sandbox, (CallbackKey){words[0], words[2], ON_ENTRY}) : NULL;
    words[HEAD - 1] = word_of(count);
    for (size_t i = 0; i < count; i++) words[HEAD + i] = keys[count - 1 - i];
    return callback ? call_back(sandbox, frame, callback, words, HEAD + count) : STATUS_RUNNING;
}

static Status call_back_for(Sandbox *sandbox, Frame *frame, PendingAccess access) {
    const Slot *slot = access.slot;
    const Callback *callback = find(
        sandbox, (CallbackKey){.account = slot->account->address, .trigger = access.is_write ? ON_WRITE : ON_READ});
    Word words[] = {slot->account->address, slot->key, access.is_write ? access.old : slot->value, slot->value};
    if (callback) return call_back(sandbox, frame, callback, words, COUNT_OF(words) - !access.is_write);
    return access.is_write ? call_back_for_entry(sandbox, frame, slot, access.old) : STATUS_RUNNING;
}

// An access is seen before it happens, so its callback is made before the frame's next instruction.
Status callbacks_see(Sandbox *sandbox, Frame *frame, const Step *step) {
    PendingAccess *pending = &sandbox->cheats.state->pending, access = *pending;
    pending->slot = NULL;
    Status status =
        access.slot && access.record == frame->record ? call_back_for(sandbox, frame, access) : STATUS_RUNNING;
    if (status != STATUS_RUNNING || (step->opcode != OP_SLOAD && step->opcode != OP_SSTORE)) return status;
    const Slot *slot = state_slot(&sandbox->vm->state, frame->message.recipient, step->in[0]);
    *pending = (PendingAccess){slot, slot->value, frame->record, step->opcode == OP_SSTORE};
    return STATUS_RUNNING;
}

static Status add_callback(const Cheat *cheat) {
    CallbackKey key = {cheat_address(cheat, 0), cheat->variant == ON_ENTRY ? cheat_word(cheat, 1) : word_of(0),
                       cheat->variant};
    FOR_EACH_ENTRY (entry, cheat->sandbox, CALLBACKS) {
        const CallbackKey *other = (const CallbackKey *)entry.key.data;
        if (word_equal(other->account, key.account) && other->trigger && key.trigger && other->trigger != key.trigger)
            return cheat_fail(cheat, "an account cannot have both raw and mapping SSTORE hooks");
    }
    Callback callback = {.owner = cheat->frame->message.sender->address};
    word_store(callback.selector, cheat_word(cheat, cheat_argument_count(cheat) - 1));
    cheat_map_set(cheat->sandbox, CALLBACKS, BYTES_OF(key), BYTES_OF(callback));
    cheat_watch(cheat->sandbox, WATCH_CALLBACKS, true);
    return cheat_see_steps(cheat);
}

const CheatRow CALLBACK_CHEATS[] = {
    {"registerSloadHook(address,bytes4)", add_callback, ON_READ},
    {"registerSstoreHook(address,bytes4)", add_callback, ON_WRITE},
    {"registerMappingSstoreHook(address,bytes32,bytes4)", add_callback, ON_ENTRY},
    {0},
};
