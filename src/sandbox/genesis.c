#include "sandbox/genesis.h"

#include "evm/transaction.h"
#include "sandbox/foundry.h"
#include "sandbox/names.h"

static void add_native(Sandbox *sandbox, Address address, Native native) {
    // Solidity checks that a contract has code before it calls it.
    State *state = &sandbox->vm->state;
    Account *account = state_account(state, address);
    account->native = (uint8_t)native;
    state_set_code(state, account, state_intern_code(state, (Bytes){(const uint8_t[]){OP_STOP}, 1}));
}

static void fund(Sandbox *sandbox, Address address) {
    state_set_balance(&sandbox->vm->state, sandbox_account(sandbox, address), ACTOR_BALANCE);
}

static void add_actors(Sandbox *sandbox) {
    const Subject *subject = sandbox->subject;
    vector_push(&sandbox->senders, subject->settings.deployer);
    vector_push(&sandbox->senders, ALICE);
    vector_push(&sandbox->senders, BOB);
    if (!subject->is_suite) {
        vector_push(&sandbox->senders, ATTACKER);
        add_native(sandbox, ATTACKER_CONTRACT, NATIVE_ATTACKER);
        fund(sandbox, ATTACKER_CONTRACT);
    }
    FOR_EACH (sender, &sandbox->senders) fund(sandbox, *sender);
}

static bool deploy_libraries(Sandbox *sandbox, const Contract *user, Error *error) {
    FOR_EACH (item, &user->libraries) {
        const Contract *library = *item;
        Account *account = sandbox_account(sandbox, library->library_address);
        if (account->code->bytes.size) continue;
        state_set_nonce(&sandbox->vm->state, sandbox_account(sandbox, LIBRARY_DEPLOYER), library->library_nonce);
        Transaction transaction = {.origin = LIBRARY_DEPLOYER,
                                   .sender = sandbox_account(sandbox, LIBRARY_DEPLOYER),
                                   .recipient = account,
                                   .creates = true,
                                   .data = library->creation,
                                   .gas = INT32_MAX};
        Result result = transaction_run(sandbox->vm, &transaction);
        if (result.status != STATUS_SUCCESS)
            return FAIL(error, "the library %s could not be deployed: %s", library->name, status_text(result.status));
        account->code->label = library;
        sandbox_add_instance(sandbox, account->address, library, false);
    }
    return true;
}

bool genesis_build(Sandbox *sandbox, Error *error) {
    const Subject *subject = sandbox->subject;
    const Settings *settings = &subject->settings;
    sandbox->vm->block = (Block){
        .number = word_of(settings->block_number),
        .timestamp = word_of(settings->timestamp),
        .blob_base_fee = word_of(1),
        .gas_limit = settings->gas_limit,
        .chain_id = settings->chain_id,
    };
    if (!subject->is_suite) {
        // As on a real chain, none of these is zero.
        Block *block = &sandbox->vm->block;
        block->randomness = keccak(bytes_of_string("randomness"));
        block->coinbase = (Address)ADDRESS(0xc014ba5e, 0, 0);
        block->base_fee = block->gas_price = word_of(1000000000);
    }
    add_native(sandbox, CHEATS_ADDRESS, NATIVE_CHEATS);
    add_native(sandbox, CONSOLE_ADDRESS, NATIVE_CONSOLE);
    cheats_init(&sandbox->cheats);
    if (!deploy_libraries(sandbox, subject->contract, error)) return false;
    FOR_EACH (contract, &subject->deployed)
        if (!deploy_libraries(sandbox, *contract, error)) return false;
    if (settings->dialect == DIALECT_FOUNDRY) return foundry_set_up(sandbox, error);
    add_actors(sandbox);
    sandbox->adopts_new_contracts = true;
    return true;
}
