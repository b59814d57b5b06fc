#include "sandbox/setup/genesis.h"

#include "evm/address.h"
#include "evm/transaction.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/print/names.h"
#include "sandbox/setup/harness.h"
#include "sandbox/targets.h"

enum { TRACED_TOIL_LIMIT = 1 << 20 }; // a failure that took longer is not run again to be shown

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
    vector_push(&sandbox->senders, subject->rules.deployer);
    vector_push(&sandbox->senders, ALICE);
    vector_push(&sandbox->senders, BOB);
    vector_push(&sandbox->senders, ATTACKER);
    add_native(sandbox, ATTACKER_CONTRACT, NATIVE_ATTACKER);
    fund(sandbox, ATTACKER_CONTRACT);
    FOR_EACH (sender, &sandbox->senders) fund(sandbox, *sender);
}

static Status create_at(Sandbox *sandbox, Address creator, Account *account, Bytes creation) {
    Transaction transaction = {
        creator, sandbox_account(sandbox, creator), account, .creates = true, .data = creation, .gas = INT32_MAX};
    return transaction_run(sandbox->vm, &transaction).status;
}

static bool deploy_libraries(Sandbox *sandbox, const Contract *user, Error *error) {
    FOR_EACH (item, &user->libraries) {
        const Contract *library = *item;
        Account *account = sandbox_account(sandbox, library->library_address);
        if (account->code->bytes.size) continue;
        state_set_nonce(&sandbox->vm->state, sandbox_account(sandbox, LIBRARY_DEPLOYER), library->library_nonce);
        Status status = create_at(sandbox, LIBRARY_DEPLOYER, account, library->creation);
        if (status != STATUS_SUCCESS)
            return FAIL(error, "the library %s could not be deployed: %s", library->name, status_text(status));
        account->code->label = library;
        targets_add_instance(sandbox, account->address, library, false);
    }
    return true;
}

static SetUpCall about_to_run(Sandbox *sandbox, Call call) {
    const Account *sender = sandbox_account(sandbox, call.sender);
    Block block = sandbox->vm->block;
    Address target = word_is_zero(call.target) ? address_of_create(call.sender, sender->nonce) : call.target;
    Word target_balance = sandbox_account(sandbox, target)->balance;
    return (SetUpCall){call, block, block, sender->nonce, sender->balance, target_balance};
}

bool genesis_run(Sandbox *sandbox, const Call *call, Error *error) {
    const Function *function = call->function;
    if (!deploy_libraries(sandbox, function->contract, error)) return false;
    Snapshot before = sandbox_snapshot(sandbox);
    uint64_t toil = sandbox->vm->governor.toil;
    SetUpCall made = about_to_run(sandbox, *call);
    Outcome outcome = sandbox_run(sandbox, call);
    if (outcome.status == STATUS_SUCCESS && !sandbox->has_failure_flag) {
        made.call.target = sandbox->vm->record.calls.items->recipient->address;
        made.block_after = sandbox->vm->block;
        vector_push(&sandbox->set_up, made);
        return true;
    }
    error_format(error, "%s.%s failed: ", function->contract->name, function->abi->signature);
    if (outcome.status == STATUS_SUCCESS)
        text_add(&error->text, "an assertion set the failure flag");
    else
        names_print_failure(&error->text, sandbox, outcome.status, outcome.output);
    if (sandbox->vm->governor.toil - toil > TRACED_TOIL_LIMIT || status_is_abandoned(outcome.status)) return false;
    text_add(&error->text, "\n\n");
    sandbox_rollback(sandbox, &before);
    CallTrace *trace = call_trace_start(sandbox);
    sandbox_run(sandbox, call);
    call_trace_finish(trace, &error->text);
    return false;
}

bool genesis_create(Sandbox *sandbox, Address address, Bytes creation, Error *error) {
    Call call = {.target = address, .sender = sandbox->subject->rules.deployer, .data = creation};
    vector_push(&sandbox->set_up, about_to_run(sandbox, call));
    Status status = create_at(sandbox, call.sender, sandbox_account(sandbox, address), creation);
    if (status == STATUS_SUCCESS) return true;
    return FAIL(error, "the code that the configuration deploys at %s failed: %s", abi_checksummed(address).text,
                status_text(status));
}

bool genesis_build(Sandbox *sandbox, Error *error) {
    const Subject *subject = sandbox->subject;
    const Rules *rules = &subject->rules;
    sandbox->vm->block = rules->block;
    if (!rules->cheats.are_off) add_native(sandbox, CHEATS_ADDRESS, NATIVE_CHEATS);
    if (rules->cheats.cost_no_gas) sandbox->vm->free_callee = sandbox_account(sandbox, CHEATS_ADDRESS);
    add_native(sandbox, CONSOLE_ADDRESS, NATIVE_CONSOLE);
    if (subject->chain) overlay_attach(&sandbox->overlay, sandbox->vm, subject->chain);
    cheats_init(&sandbox->cheats);
    if (!deploy_libraries(sandbox, subject->contract, error)) return false;
    FOR_EACH (function, &subject->deployed)
        if (!deploy_libraries(sandbox, (*function)->contract, error)) return false;

    FOR_EACH (contract, &subject->project->contracts)
        if (rules->has_every_library && !deploy_libraries(sandbox, *contract, error)) return false;
    if (rules->deployments.count) return harness_set_up(sandbox, error);
    add_actors(sandbox);
    sandbox->adopts_new_contracts = true;
    FOR_EACH (resident, &subject->project->residents) targets_add_resident(sandbox, resident);
    return !sandbox->vm->state.is_lacking || FAIL(error, "cannot set up the fork: %s", chain_fault(subject->chain));
}
