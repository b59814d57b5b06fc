#include "sandbox/start/contracts.h"

#include "sandbox/attacker/market.h"
#include "sandbox/probe.h"
#include "sandbox/setup/routes.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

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

static Instance *instance_at(Sandbox *sandbox, Address address) {
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (word_equal(instance->address, address)) return instance;
    return NULL;
}

static const Contract *contract_at(Sandbox *sandbox, Address address) {
    return sandbox_contract_of(sandbox, sandbox_account(sandbox, address)->code);
}

static Bytes ask(void *context, Address address, uint32_t selector, int64_t gas) {
    const Probe *probe = context;
    Sandbox *sandbox = probe->sandbox;
    probe_rewind(probe);
    uint32_t data = __builtin_bswap32(selector);
    Transaction transaction = {STRANGER, sandbox_account(sandbox, STRANGER), sandbox_account(sandbox, address),
                               .data = {(const uint8_t *)&data, sizeof data}, .gas = gas};
    Result result = sandbox_transact(sandbox, &transaction, NULL);
    return result.status == STATUS_SUCCESS ? result.output : (Bytes){0};
}

static bool may_be_diamond(const Contract *contract, const Code *code) {
    bool has_fallback = false;
    FOR_EACH (function, &contract->abi.functions) has_fallback |= function->role == ABI_FALLBACK;
    for (uint32_t pc = 0; has_fallback && pc < code->bytes.size; pc += opcode_size(code->bytes.data[pc]))
        if (code->bytes.data[pc] == OP_DELEGATECALL) return true;
    return false;
}

// A diamond need not have a loupe, so one that the set-up made is asked for every function that is deployed.
static void find_routes(Sandbox *sandbox, Routes *routes, Address address) {
    const Account *account = sandbox_account(sandbox, address);
    const Contract *own = contract_at(sandbox, address);
    bool may_route = own && !account->is_remote && may_be_diamond(own, account->code);
    Address delegate;
    if (code_delegates(account->code, &delegate) && sandbox_account(sandbox, delegate)->code->bytes.size)
        vector_push(routes, (Route){address, .code_at = delegate});
    size_t known = routes->count;
    Probe probe = probe_begin_unseen(sandbox, NULL);
    Asker asker = {ask, &probe, sandbox->vm};
    routes_find(&sandbox->arena, routes, &asker, address, (Selectors){0});
    if (routes->count == known && may_route) {
        VECTOR(uint32_t) guesses = {0};
        FOR_EACH (instance, &sandbox->catalog.instances) {
            AbiFunctions functions = instance->contract ? instance->contract->abi.functions : (AbiFunctions){0};
            FOR_EACH (function, &functions)
                if (function->role == ABI_FUNCTION && !abi_find_selector(own->abi.functions, function->selector))
                    vector_push(&guesses, function->selector);
        }
        routes_find(&sandbox->arena, routes, &asker, address, (Selectors){guesses.items, guesses.count});
        vector_free(&guesses);
    }
    probe_end(&probe);
}

// Test code that uses cheatcodes is no part of the system, unless it stands for a token.
static bool is_handler(Sandbox *sandbox, Address address, const Contract *contract) {
    uint8_t cheats[WORD_SIZE];
    word_store(cheats, CHEATS_ADDRESS);
    Bytes code = sandbox_account(sandbox, address)->code->bytes;
    return contract->is_test_code && !market_is_token(contract) &&
           memmem(code.data, code.size, cheats + WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE);
}

static void offer(Sandbox *sandbox, Address address, const Contract *contract, Selectors routed) {
    if (contract && contract->kind != CONTRACT_LIBRARY && contract != sandbox->subject->contract &&
        !is_handler(sandbox, address, contract))
        targets_add_routed(sandbox, address, contract, routed);
}

// People call a proxy by the name of what it stands for, and a diamond by its own.
static void offer_route(Sandbox *sandbox, const Routes *routes, const Route *route) {
    const Contract *contract = contract_at(sandbox, route->code_at);
    targets_add_instance(sandbox, route->code_at, contract, false);
    offer(sandbox, route->address, contract, route->selectors);
    Instance *own = instance_at(sandbox, route->address), *implementation = instance_at(sandbox, route->code_at);
    if (!contract || !own || !implementation || route->selectors.count) return;
    size_t earlier = 0;
    for (const Route *other = routes->items; other < route; other++)
        earlier += contract_at(sandbox, other->code_at) == contract;
    own->name = earlier ? arena_printf(&sandbox->arena, "%s%zu", contract->name, earlier + 1) : contract->name;
    implementation->name = arena_printf(&sandbox->arena, "%sImplementation", contract->name);
}

void start_add_targets(Sandbox *sandbox) {
    note_all_code(sandbox);
    Routes routes = {0};
    size_t count = sandbox->catalog.instances.count;
    for (size_t i = 0; i < count; i++) find_routes(sandbox, &routes, sandbox->catalog.instances.items[i].address);

    for (size_t i = 0; i < count; i++) {
        Address address = sandbox->catalog.instances.items[i].address;
        bool is_behind = false;
        FOR_EACH (route, &routes) is_behind |= word_equal(route->code_at, address);
        if (!is_behind) offer(sandbox, address, contract_at(sandbox, address), (Selectors){0});
    }
    FOR_EACH (route, &routes) offer_route(sandbox, &routes, route);
    vector_free(&routes);
}
