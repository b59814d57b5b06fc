// The accounts that are the same on every fork, and those that may use cheatcodes there.
#include "sandbox/cheats/chain/chain.h"

static const char PERSISTENT[] = "persistent"; // address: bool, in place of what is usual for it
static const char ALLOWED[] = "allowed cheatcodes";

typedef VECTOR(Address) AddressList;

// The sandbox's own accounts, and the suite.
static AddressList usually_persistent(const Sandbox *sandbox) {
    const Rules *rules = &sandbox->subject->rules;
    AddressList list = {0};
    vector_push(&list, CHEATS_ADDRESS);
    vector_push(&list, sandbox->vm->frames[0].message.recipient->address);
    FOR_EACH (harness, &sandbox->catalog.harnesses) vector_push(&list, *harness);
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (instance->contract && instance->contract->kind == CONTRACT_LIBRARY) vector_push(&list, instance->address);
    if (rules->has_create2_factory) vector_push(&list, CREATE2_FACTORY);
    if (rules->has_attacker) vector_push(&list, ATTACKER_CONTRACT);
    if (cheats_outlast_reverts(sandbox))
        vector_push(&list, rules->set_up_sender);
    else
        FOR_EACH (sender, &sandbox->senders) vector_push(&list, *sender);
    return list;
}

static bool is_persistent(const Sandbox *sandbox, Address address) {
    Bytes chosen;
    if (cheat_map_get(sandbox, PERSISTENT, BYTES_OF(address), &chosen)) return *chosen.data;
    AddressList usual = usually_persistent(sandbox);
    bool is_usual = false;
    FOR_EACH (each, &usual) is_usual |= word_equal(*each, address);
    vector_free(&usual);
    return is_usual;
}

void persistence_carry(CarriedAccounts *accounts, Carried carried) {
    size_t i = 0;
    while (i < accounts->count && !word_equal(accounts->items[i].address, carried.address)) i++;
    *(i < accounts->count ? &accounts->items[i] : vector_add(accounts)) = carried;
}

void persistence_carry_all(Sandbox *sandbox, CarriedAccounts *accounts) {
    AddressList list = usually_persistent(sandbox);
    FOR_EACH_ENTRY (entry, sandbox, PERSISTENT) vector_push(&list, *(const Address *)entry.key.data);
    FOR_EACH (address, &list) {
        Bytes chosen;
        if (!cheat_map_get(sandbox, PERSISTENT, BYTES_OF(*address), &chosen) || *chosen.data)
            persistence_carry(accounts,
                              (Carried){*address, view_partition_of(overlay_view(&sandbox->overlay), *address)});
    }
    persistence_carry(accounts, (Carried){CONSOLE_ADDRESS, 0});
    persistence_carry(accounts, (Carried){CHEATS_ADDRESS, 0});
    vector_free(&list);
}

static void choose(Sandbox *sandbox, Address address, bool persists) {
    bool is_native = word_equal(address, CHEATS_ADDRESS) || word_equal(address, CONSOLE_ADDRESS);
    if (!persists && !is_native && overlay_active_chain(&sandbox->overlay)) forks_separate(sandbox, address);
    cheat_map_set(sandbox, PERSISTENT, BYTES_OF(address), BYTES_OF(persists));
}

void persistence_add(Sandbox *sandbox, Address address) {
    choose(sandbox, address, true);
}

static Status set_persistent(const Cheat *cheat) {
    const AbiValue *values = cheat_values(cheat);
    bool is_array = values->type->kind == ABI_ARRAY;
    for (size_t i = 0; i < (is_array ? values->count : cheat_argument_count(cheat)); i++)
        choose(cheat->sandbox, word_to_address((is_array ? values->items : values)[i].word), cheat->variant);
    return STATUS_SUCCESS;
}

static Status get_persistent(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(is_persistent(cheat->sandbox, cheat_address(cheat, 0))));
}

static Status allow_cheatcodes(const Cheat *cheat) {
    Address address = cheat_address(cheat, 0);
    cheat_map_set(cheat->sandbox, ALLOWED, BYTES_OF(address), (Bytes){0});
    return STATUS_SUCCESS;
}

// Code that came from the chain or from vm.etch() needs leave, unlike a contract that was created here.
bool persistence_allows_caller(const Cheat *cheat) {
    Sandbox *sandbox = cheat->sandbox;
    const Account *caller = cheat->frame->message.sender;
    if ((!caller->is_remote && caller->nonce) || cheat->frame->depth == 1 || !cheats_outlast_reverts(sandbox) ||
        !overlay_active_chain(&sandbox->overlay) || caller == cheat->vm->frames[0].message.recipient ||
        word_equal(caller->address, sandbox->subject->rules.set_up_sender) ||
        cheat_map_get(sandbox, ALLOWED, BYTES_OF(caller->address), NULL))
        return true;
    Text *text = cheat_scratch(cheat->state);
    text_printf(text, "cheatcodes are not enabled for %s; see `vm.allowCheatcodes(address)`",
                abi_checksummed(caller->address).text);
    cheat_revert(cheat, cheat_error(sandbox, text_bytes(text)));
    return false;
}

const CheatRow PERSISTENCE_CHEATS[] = {
    {"makePersistent(address)", set_persistent, true},
    {"makePersistent(address,address)", set_persistent, true},
    {"makePersistent(address,address,address)", set_persistent, true},
    {"makePersistent(address[])", set_persistent, true},
    {"revokePersistent(address)", set_persistent, false},
    {"revokePersistent(address[])", set_persistent, false},
    {"isPersistent(address)(bool)", get_persistent, 0},
    {"allowCheatcodes(address)", allow_cheatcodes, 0},
    {0},
};
