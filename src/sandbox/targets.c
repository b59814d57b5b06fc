#include "sandbox/targets.h"

#include "abi/print.h"
#include "sandbox/market.h"
#include "sandbox/roles.h"

enum {
    INSTANCES_PER_CONTRACT = 3, // a factory can make any number; a few stand for all
    INSTANCE_LIMIT = 4096,
    CLONE_SIZE_LIMIT = 64,
};

static bool passes_filter(const Settings *settings, const Function *function) {
    size_t length = strlen(function->contract->name);
    bool is_listed = false;
    FOR_EACH (entry, &settings->function_filter)
        is_listed |= string_starts_with(*entry, function->contract->name) && (*entry)[length] == '.' &&
                     string_equal(*entry + length + 1, function->abi->signature);
    return !settings->function_filter.count || is_listed != settings->filter_excludes;
}

static bool may_be_called(const Subject *subject, const Function *function) {
    const Settings *settings = &subject->settings;
    if (function->opens || (!function->is_declared && subject->is_suite)) return false;
    if (settings->dialect == DIALECT_FOUNDRY)
        return function->abi->role == ABI_FUNCTION && !function_only_reads(function);
    return settings->dialect == DIALECT_NONE ||
           ((settings->targets_readers || !function_only_reads(function)) && passes_filter(settings, function));
}

void targets_add(Sandbox *sandbox, Address address, const Contract *contract, bool is_harness) {
    if (!map_add(&sandbox->offered, hash_mix(word_hash(address), contract->index))) return;
    const Subject *subject = sandbox->subject;
    if (!subject->is_suite && market_is_token(contract)) vector_push(&sandbox->tokens, address);
    if (!subject->is_suite && market_is_pool(contract) && sandbox->pools.count < MARKET_POOL_LIMIT)
        vector_push(&sandbox->pools, address);
    Functions functions = subject_functions(subject, contract);
    FOR_EACH (function, &functions) {
        Role role = is_harness && !function->opens ? role_of(&subject->settings, function->abi) : ROLE_TARGET;
        Target target = {address, function};
        if (role == ROLE_PROPERTY) vector_push(&sandbox->properties, target);
        if (role == ROLE_OBJECTIVE) vector_push(&sandbox->objectives, target);
        if ((role == ROLE_TARGET || role == ROLE_MISSHAPEN) && may_be_called(subject, function))
            vector_push(&sandbox->targets, target);
    }
}

// The contract that a minimal proxy (ERC-1167) stands for, or null.
static const Contract *cloned_by(Sandbox *sandbox, const Code *code) {
    const uint8_t *bytes = code->bytes.data;
    for (uint32_t pc = 0; code->bytes.size <= CLONE_SIZE_LIMIT && pc < code->bytes.size; pc += opcode_size(bytes[pc])) {
        const uint8_t *next = bytes + pc + opcode_size(bytes[pc]);
        if (opcode_is_push(bytes[pc]) && next[0] == OP_GAS && next[1] == OP_DELEGATECALL)
            return sandbox_contract_of(sandbox, sandbox_account(sandbox, word_to_address(code_pushed(code, pc)))->code);
    }
    return NULL;
}

// A contract that is known only by its code is named after an address, which must be this one's own.
static const char *name_for(Sandbox *sandbox, const Account *account, const Contract *contract, size_t alike) {
    const char *name = contract ? contract->name : "contract";
    if (!alike) return name;
    if (!contract || contract->creation.size) return arena_printf(&sandbox->arena, "%s%zu", name, alike + 1);
    return arena_printf(&sandbox->arena, "%.*s_%.8s", (int)strcspn(name, "_"), name,
                        abi_checksummed(account->address).text + 2);
}

void targets_add_instance(Sandbox *sandbox, Address address, const Contract *contract, bool as_target) {
    const Subject *subject = sandbox->subject;
    const Account *account = sandbox_account(sandbox, address);
    if (!contract) contract = cloned_by(sandbox, account->code);
    if (sandbox->instances.count >= INSTANCE_LIMIT ||
        !map_add(&sandbox->offered, hash_mix(~word_hash(address), contract ? contract->index + 1 : 0)))
        return;
    size_t alike = 0;
    FOR_EACH (instance, &sandbox->instances) alike += instance->contract == contract;
    bool keeps_code = !alike || (subject->is_scouted && !contract && map_add(&sandbox->offered, account->code->family));
    vector_push(&sandbox->instances,
                (Instance){address, contract, name_for(sandbox, account, contract, alike),
                           bytes_copy(&sandbox->arena, keeps_code ? account->code->bytes : (Bytes){0}), false});
    if (contract && as_target && alike < INSTANCES_PER_CONTRACT)
        targets_add(sandbox, address, contract, contract == subject->contract && subject->is_suite);
}

void targets_add_resident(Sandbox *sandbox, const Resident *resident) {
    map_add(&sandbox->offered, word_hash(resident->address));
    targets_add_instance(sandbox, resident->code_at, resident->contract, false);
    targets_add(sandbox, resident->address, resident->contract, false);
}

// A contract of the forked chain that a target called.
static void adopt_met(Sandbox *sandbox, const Account *account) {
    const Subject *subject = sandbox->subject;
    if (subject->is_suite || !map_add(&sandbox->offered, account->hash)) return;
    const Contract *contract = sandbox_contract_of(sandbox, account->code);
    size_t count = sandbox->instances.count;
    targets_add_instance(sandbox, account->address, contract, true);
    if (sandbox->instances.count > count) vector_last(&sandbox->instances)->is_met = true;
    if (!contract && !subject->is_scouted)
        memo_warn(subject->project->memo,
                  arena_printf(&sandbox->arena, "%s is called, but is no target: name it to fuzz it too",
                               abi_checksummed(account->address).text));
}

// A contract that passes a call on whole, to code that runs as itself, has that code's functions too.
static void adopt_proxy(Sandbox *sandbox, const CallRecord *delegation) {
    const CallRecord *outer = &sandbox->vm->record.calls.items[delegation->parent];
    if (delegation->selector != outer->selector || !outer->code ||
        sandbox->subject->settings.dialect == DIALECT_FOUNDRY)
        return;
    const Contract *implementation = sandbox_contract_of(sandbox, delegation->code);
    if (implementation && implementation->kind != CONTRACT_LIBRARY && sandbox->targets.count < INSTANCE_LIMIT)
        targets_add(sandbox, delegation->recipient->address, implementation, false);
}

void targets_adopt(Sandbox *sandbox, const Call *call) {
    const Record *record = &sandbox->vm->record;
    FOR_EACH (inner, &record->calls) {
        if (UNLIKELY(inner->code && inner->recipient->is_remote)) adopt_met(sandbox, inner->recipient);
        if (inner->opcode == OP_DELEGATECALL && sandbox->adopts_new_contracts) adopt_proxy(sandbox, inner);
        if (!opcode_is_create(inner->opcode) || inner->undone || !inner->recipient->code->bytes.size) continue;
        Code *code = inner->recipient->code;
        if (inner == record->calls.items) code->label = call->function->contract;
        if (is_attacker(call->sender)) sandbox_deed_to_attacker(sandbox, inner->recipient->address);
        targets_add_instance(sandbox, inner->recipient->address, sandbox_contract_of(sandbox, code),
                             sandbox->adopts_new_contracts);
    }
}
