#include "sandbox/start/contracts.h"

#include "sandbox/attacker/market.h"
#include "sandbox/probe.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

enum { PROXY_DEPTH_LIMIT = 4, ASKING_GAS = 1 << 20 };

typedef struct Proxy {
    Address address, implementation;
} Proxy;

typedef VECTOR(Proxy) Proxies;

// A contract may have been put in place by a cheatcode, and not created.
static void note_all_code(Sandbox *sandbox) {
    const State *state = &sandbox->vm->state;
    for (size_t i = 0; i < state->journal.count; i++) {
        if (state->journal.items[i].kind != CHANGE_CODE) continue;
        const Account *account = sandbox_account(sandbox, state->journal.items[i].account->address);
        if (account->code->bytes.size && !account->native && !word_equal(account->address, CREATE2_FACTORY))
            targets_add_instance(sandbox, account->address, sandbox_contract_of(sandbox, account->code), false);
    }
}

// A proxy of any kind shows itself by passing on a call that it does not know, unless that is its admin's.
static void find_implementations(Sandbox *sandbox, Proxies *proxies, Address address) {
    static const uint8_t unknown[] = {0x5a, 0x55, 0xa7, 0x5a};
    Probe probe = probe_begin_unseen(sandbox, NULL);
    Transaction transaction = {STRANGER, sandbox_account(sandbox, STRANGER), sandbox_account(sandbox, address),
                               .data = {unknown, sizeof unknown}, .gas = ASKING_GAS};
    sandbox_transact(sandbox, &transaction, NULL);
    FOR_EACH (call, &sandbox->vm->record.calls)
        if (call->opcode == OP_DELEGATECALL && call->depth <= PROXY_DEPTH_LIMIT && call->code->bytes.size &&
            word_equal(call->recipient->address, address) &&
            call->selector == abi_selector_of((Bytes){unknown, sizeof unknown}))
            vector_push(proxies, (Proxy){address, call->code_account->address});
    probe_end(&probe);
}

static Instance *instance_at(Sandbox *sandbox, Address address) {
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (word_equal(instance->address, address)) return instance;
    return NULL;
}

static const Contract *contract_at(Sandbox *sandbox, Address address) {
    return sandbox_contract_of(sandbox, sandbox_account(sandbox, address)->code);
}

// Test code that uses cheatcodes is no part of the system, unless it stands for a token.
static bool is_handler(Sandbox *sandbox, Address address, const Contract *contract) {
    uint8_t cheats[WORD_SIZE];
    word_store(cheats, CHEATS_ADDRESS);
    Bytes code = sandbox_account(sandbox, address)->code->bytes;
    return contract->is_test_code && !market_is_token(contract) &&
           memmem(code.data, code.size, cheats + WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE);
}

static void offer(Sandbox *sandbox, Address address, const Contract *contract) {
    if (contract && contract->kind != CONTRACT_LIBRARY && contract != sandbox->subject->contract &&
        !is_handler(sandbox, address, contract))
        targets_add(sandbox, address, contract, false);
}

// People call a proxy by the name of what it stands for.
static void offer_proxy(Sandbox *sandbox, const Proxies *proxies, const Proxy *proxy) {
    const Contract *contract = contract_at(sandbox, proxy->implementation);
    targets_add_instance(sandbox, proxy->implementation, contract, false);
    offer(sandbox, proxy->address, contract);
    Instance *own = instance_at(sandbox, proxy->address), *implementation = instance_at(sandbox, proxy->implementation);
    if (!contract || !own || !implementation) return;
    size_t earlier = 0;
    for (const Proxy *other = proxies->items; other < proxy; other++)
        earlier += contract_at(sandbox, other->implementation) == contract;
    own->name = earlier ? arena_printf(&sandbox->arena, "%s%zu", contract->name, earlier + 1) : contract->name;
    implementation->name = arena_printf(&sandbox->arena, "%sImplementation", contract->name);
}

void start_add_targets(Sandbox *sandbox) {
    note_all_code(sandbox);
    Proxies proxies = {0};
    size_t count = sandbox->catalog.instances.count;
    for (size_t i = 0; i < count; i++)
        find_implementations(sandbox, &proxies, sandbox->catalog.instances.items[i].address);

    for (size_t i = 0; i < count; i++) {
        Address address = sandbox->catalog.instances.items[i].address;
        bool is_implementation = false;
        FOR_EACH (proxy, &proxies) is_implementation |= word_equal(proxy->implementation, address);
        if (!is_implementation) offer(sandbox, address, contract_at(sandbox, address));
    }
    FOR_EACH (proxy, &proxies) offer_proxy(sandbox, &proxies, proxy);
    vector_free(&proxies);
}
