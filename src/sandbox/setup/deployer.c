#include "sandbox/setup/deployer.h"

#include "abi/print.h"
#include "evm/address.h"
#include "evm/transaction.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/print/names.h"
#include "sandbox/run.h"
#include "sandbox/targets.h"

enum { TRACED_TOIL_LIMIT = 1 << 20 }; // a failure that took longer is not run again to be shown

static Status create_at(Sandbox *sandbox, Address creator, Account *account, Bytes creation) {
    Transaction transaction = {
        creator, sandbox_account(sandbox, creator), account, .creates = true, .data = creation, .gas = INT32_MAX};
    return transaction_run(sandbox->vm, &transaction).status;
}

bool set_up_libraries(Sandbox *sandbox, const Contract *user, Error *error) {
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

bool set_up_run(Sandbox *sandbox, const Call *call, Error *error) {
    const Function *function = call->function;
    if (!set_up_libraries(sandbox, function->contract, error)) return false;
    Snapshot before = sandbox_snapshot(sandbox);
    uint64_t toil = sandbox->vm->governor.toil;
    SetUpCall made = about_to_run(sandbox, *call);
    Outcome outcome = sandbox_run(sandbox, call);
    bool was_refused = sandbox->latest->cheats.met_unknown;
    if (outcome.status == STATUS_SUCCESS && !sandbox->latest->has_failure_flag && !was_refused) {
        made.call.target = sandbox->vm->record.calls.items->recipient->address;
        made.block_after = sandbox->vm->block;
        vector_push(&sandbox->genesis.calls, made);
        return true;
    }
    bool is_undecided = outcome.status >= STATUS_NO_STATE || was_refused;
    error_format(error, "%s.%s%s", function->contract->name, function->abi->signature,
                 is_undecided ? SET_UP_UNDECIDED : " failed: ");
    if (was_refused)
        text_add(&error->text, sandbox->cheats.unknown);
    else if (outcome.status == STATUS_SUCCESS)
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

bool set_up_create(Sandbox *sandbox, Address address, Bytes creation, Error *error) {
    Call call = {.target = address, .sender = sandbox->actors->deployer, .data = creation};
    vector_push(&sandbox->genesis.calls, about_to_run(sandbox, call));
    Status status = create_at(sandbox, call.sender, sandbox_account(sandbox, address), creation);
    if (status == STATUS_SUCCESS) return true;
    return FAIL(error, "the code that the configuration deploys at %s failed: %s", abi_checksummed(address).text,
                status_text(status));
}
