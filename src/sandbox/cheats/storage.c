// An account's storage as a whole: copies of it, storage that is random until it is written, and its warmth.
#include "sandbox/cheats/chain/chain.h"
#include "sandbox/cheats/maps.h"
#include "sandbox/cheats/random.h"

// By account: whose random storage it has, which may be its own. By that account and a slot: what was drawn.
#define ARBITRARY "arbitrary storage"
#define DRAWN "arbitrary slots"

typedef struct Arbitrary {
    Address source;
    uint64_t overwrites; // what was there before
} Arbitrary;

static const Arbitrary *arbitrary_at(const Sandbox *sandbox, Address account) {
    Bytes found;
    return cheat_map_get(sandbox, ARBITRARY, BYTES_OF(account), &found) ? (const Arbitrary *)found.data : NULL;
}

void arbitrary_storage_fill(Sandbox *sandbox, Slot *slot) {
    const Arbitrary *arbitrary = arbitrary_at(sandbox, slot->account->address);
    if (!arbitrary) return;
    Word key[] = {arbitrary->source, slot->key};
    Bytes drawn;
    bool was_drawn = cheat_map_get(sandbox, DRAWN, BYTES_OF(key), &drawn);
    bool is_fresh = slot->warm_in != sandbox->vm->transaction && word_is_zero(slot->value);
    if (!is_fresh && (was_drawn || !arbitrary->overwrites)) return;
    State *state = &sandbox->vm->state;
    Account *source = sandbox_account(sandbox, arbitrary->source);
    Word value = random_word(sandbox);
    if (was_drawn && source != slot->account) {
        value = *(const Word *)drawn.data;
    } else {
        cheat_map_set(sandbox, DRAWN, BYTES_OF(key), BYTES_OF(value));
        state_set_slot(state, state_slot(state, source, slot->key), value, 0);
    }
    vm_warm_slot(sandbox->vm, slot, 0, 0);
    state_set_slot(state, slot, value, 0);
}

static void set_arbitrary(Sandbox *sandbox, Address account, Arbitrary arbitrary) {
    cheat_map_set(sandbox, ARBITRARY, BYTES_OF(account), BYTES_OF(arbitrary));
    cheat_watch(sandbox, WATCH_ARBITRARY, true);
}

static Status set_arbitrary_storage(const Cheat *cheat) {
    Address account = cheat_address(cheat, 0);
    set_arbitrary(cheat->sandbox, account,
                  (Arbitrary){account, cheat_argument_count(cheat) > 1 && cheat_bool(cheat, 1)});
    return STATUS_SUCCESS;
}

typedef VECTOR(Slot *) Slots;

// Those that the state has met. Looking one up may move them in its table, so they are listed first.
static Slots slots_of(const State *state, const Account *account) {
    Slots slots = {0};
    for (size_t i = 0; i <= state->slots.mask; i++) {
        Slot *slot = state->slots.entries[i];
        if (slot && slot->account == account && !slot->is_transient) vector_push(&slots, slot);
    }
    return slots;
}

static void copy_slots(State *state, Account *from, Account *to, bool clears_others) {
    Slots old = clears_others ? slots_of(state, to) : (Slots){0}, copied = slots_of(state, from);
    FOR_EACH (slot, &old)
        if (from != to && !word_is_zero((*slot)->value)) state_set_slot(state, *slot, word_of(0), 0);
    FOR_EACH (slot, &copied)
        if (!word_is_zero((*slot)->value))
            state_set_slot(state, state_slot(state, to, (*slot)->key), (*slot)->value, 0);
    vector_free(&old);
    vector_free(&copied);
}

static Status copy_storage(const Cheat *cheat) {
    Account *from = cheat_account(cheat, 0), *to = cheat_account(cheat, 1);
    const Arbitrary *source = arbitrary_at(cheat->sandbox, from->address),
                    *target = arbitrary_at(cheat->sandbox, to->address);
    if (target && word_equal(target->source, to->address))
        return cheat_fail(cheat, "target address cannot have arbitrary storage");
    copy_slots(&cheat->vm->state, from, to, true);
    if (source && word_equal(source->source, from->address))
        set_arbitrary(cheat->sandbox, to->address, (Arbitrary){.source = from->address});
    return STATUS_SUCCESS;
}

static Status clone_account(const Cheat *cheat) {
    State *state = &cheat->vm->state;
    Account *from = cheat_account(cheat, 0), *to = cheat_account(cheat, 1);
    copy_slots(state, from, to, false);
    persistence_add(cheat->sandbox, to->address);
    state_set_code(state, to, from->code);
    state_set_nonce(state, to, from->nonce);
    state_set_balance(state, to, from->balance);
    return STATUS_SUCCESS;
}

static Status cool(const Cheat *cheat) {
    FOR_EACH (access, &cheat->vm->record.slots)
        if (access->slot->account == cheat_account(cheat, 0)) access->slot->warm_in = 0;
    return STATUS_SUCCESS;
}

// The variant is whether to warm it. As in forge, only a slot that the transaction has used can be.
static Status set_warmth(const Cheat *cheat) {
    Slot *slot = state_slot(&cheat->vm->state, cheat_account(cheat, 0), cheat_word(cheat, 1));
    FOR_EACH (access, &cheat->vm->record.slots)
        if (access->slot == slot) slot->warm_in = cheat->variant ? cheat->vm->transaction : 0;
    return STATUS_SUCCESS;
}

const CheatRow STORAGE_CHEATS[] = {
    {"setArbitraryStorage(address)", set_arbitrary_storage, 0},
    {"setArbitraryStorage(address,bool)", set_arbitrary_storage, 0},
    {"copyStorage(address,address)", copy_storage, 0},
    {"cloneAccount(address,address)", clone_account, 0},
    {"cool(address)", cool, 0},
    {"coolSlot(address,bytes32)", set_warmth, false},
    {"warmSlot(address,bytes32)", set_warmth, true},
    {0},
};
