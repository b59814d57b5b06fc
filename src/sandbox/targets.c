#include "sandbox/targets.h"

#include "abi/print.h"
#include "sandbox/attacker/market.h"
#include "sandbox/silent_tokens.h"

enum {
    INSTANCES_PER_CONTRACT = 3, // a factory can make any number; a few stand for all
    CHECKED_PER_CONTRACT = 32,
    INSTANCE_LIMIT = 4096,
    CLONE_SIZE_LIMIT = 64,
};

static bool may_be_called(const Sandbox *sandbox, const Function *function) {
    const Rules *rules = &sandbox->subject->rules;
    if (function->opens || sandbox->catalog.is_barred[function->id]) return false;
    if (function->role != ROLE_TARGET && function->role != ROLE_TEST) return false;
    if (function->abi->role != ABI_FUNCTION &&
        !(function->is_declared ? rules->targets_fallbacks : rules->has_attacker))
        return false;
    return (rules->targets_readers || !function_only_reads(function)) &&
           rules_pass_filter(rules, function->contract, function->abi);
}

static uint64_t key_of(Address address, const Function *function) {
    return hash_mix(word_hash(address), function->id);
}

void targets_offer(Sandbox *sandbox, Target target) {
    const AbiFunction *abi = target.function->abi;
    if (abi->role == ABI_FUNCTION)
        map_at(&sandbox->catalog.by_selector, hash_mix(word_hash(target.address), abi->selector))->number =
            sandbox->catalog.targets.count;
    vector_push(&sandbox->catalog.targets, target);
    if (!sandbox->genesis.is_reached) map_add(&sandbox->catalog.allowed, key_of(target.address, target.function));
}

const Target *targets_find(const Sandbox *sandbox, Address address, uint32_t selector) {
    const MapValue *index = map_find(&sandbox->catalog.by_selector, hash_mix(word_hash(address), selector));
    return index ? &sandbox->catalog.targets.items[index->number] : NULL;
}

static bool is_at(Sandbox *sandbox, Address address, const Contract *contract) {
    return sandbox_contract_of(sandbox, sandbox_account(sandbox, address)->code) == contract;
}

// Each sandbox offers only a few of the contracts that sequences create, so those are judged by their code.
bool targets_allow(Sandbox *sandbox, Address address, const Function *function) {
    if (LIKELY(map_find(&sandbox->catalog.allowed, key_of(address, function)))) return true;
    return sandbox->catalog.adopts_new_contracts && !map_find(&sandbox->catalog.allowed, word_hash(address)) &&
           may_be_called(sandbox, function) && is_at(sandbox, address, function->contract);
}

bool targets_has_check(Sandbox *sandbox, const Target *check) {
    return map_find(&sandbox->catalog.allowed, word_hash(check->address)) ||
           is_at(sandbox, check->address, check->function->contract);
}

// False if the contract already was at that address.
static bool note_offer(Sandbox *sandbox, Address address, const Contract *contract) {
    if (!map_add(&sandbox->catalog.offered, hash_mix(word_hash(address), contract->index))) return false;
    const Subject *subject = sandbox->subject;
    if (subject->rules.has_attacker && market_is_token(contract)) {
        vector_push(&sandbox->catalog.tokens, address);
        silent_tokens_note(sandbox, address, contract);
    }
    if (subject->rules.has_attacker && market_is_pool(contract) && sandbox->catalog.pools.count < MARKET_POOL_LIMIT)
        vector_push(&sandbox->catalog.pools, address);
    return true;
}

void targets_add(Sandbox *sandbox, Address address, const Contract *contract, bool is_harness) {
    if (!note_offer(sandbox, address, contract)) return;
    Functions functions = subject_functions(sandbox->subject, contract);
    FOR_EACH (function, &functions) {
        Target target = {address, function};
        if (is_harness && function->role == ROLE_PROPERTY) vector_push(&sandbox->catalog.properties, target);
        if (is_harness && function->role == ROLE_OBJECTIVE) vector_push(&sandbox->catalog.objectives, target);
        if (may_be_called(sandbox, function)) targets_offer(sandbox, target);
    }
}

void targets_add_routed(Sandbox *sandbox, Address address, const Contract *contract, Selectors routed) {
    if (!routed.count) {
        targets_add(sandbox, address, contract, false);
        return;
    }
    note_offer(sandbox, address, contract);
    Functions functions = subject_functions(sandbox->subject, contract);
    FOR_EACH (function, &functions)
        FOR_EACH (selector, &routed)
            if (function->abi->role == ABI_FUNCTION && function->abi->selector == *selector &&
                may_be_called(sandbox, function))
                targets_offer(sandbox, (Target){address, function});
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
    if (!sandbox->genesis.is_reached) map_add(&sandbox->catalog.allowed, word_hash(address));
    // No tool but ours looks through a clone.
    bool is_clone = !contract && (contract = cloned_by(sandbox, account->code));
    if (sandbox->catalog.instances.count >= INSTANCE_LIMIT ||
        !map_add(&sandbox->catalog.offered, hash_mix(~word_hash(address), contract ? contract->index + 1 : 0)))
        return;
    size_t alike = 0;
    FOR_EACH (instance, &sandbox->catalog.instances) alike += instance->contract == contract;
    bool keeps_code =
        !alike || (subject->is_discovering && !contract && map_add(&sandbox->catalog.offered, account->code->family));
    vector_push(&sandbox->catalog.instances,
                (Instance){address, contract, name_for(sandbox, account, contract, alike),
                           bytes_copy(&sandbox->arena, keeps_code ? account->code->bytes : (Bytes){0}), false});
    if (!contract || !as_target || (is_clone && !subject->rules.has_attacker)) return;
    bool has_checks = subject->rules.checks_all_contracts && !is_clone &&
                      rules_count_role(&subject->rules, contract, ROLE_TARGET) < contract->abi.functions.count;
    if (alike < (has_checks ? CHECKED_PER_CONTRACT : INSTANCES_PER_CONTRACT))
        targets_add(sandbox, address, contract, has_checks);
}

void targets_add_resident(Sandbox *sandbox, const Resident *resident) {
    map_add(&sandbox->catalog.offered, word_hash(resident->address));
    targets_add_instance(sandbox, resident->code_at, resident->contract, false);
    targets_add_routed(sandbox, resident->address, resident->contract, resident->routed);
}

// A contract of the forked chain that a target called.
static void adopt_met(Sandbox *sandbox, const Account *account) {
    const Subject *subject = sandbox->subject;
    if (!subject->rules.has_attacker || account->code->is_foreign || !map_add(&sandbox->catalog.offered, account->hash))
        return;
    const Contract *contract = sandbox_contract_of(sandbox, account->code);
    size_t count = sandbox->catalog.instances.count;
    targets_add_instance(sandbox, account->address, contract, sandbox->genesis.is_reached);
    if (sandbox->catalog.instances.count > count) vector_last(&sandbox->catalog.instances)->is_met = true;
    if (!contract && !subject->is_discovering && sandbox->genesis.is_reached)
        memo_warn(subject->project->memo,
                  arena_printf(&sandbox->arena, "%s is called, but is no target: name it to fuzz it too",
                               abi_checksummed(account->address).text));
}

// A contract that passes a call on whole, to code that runs as itself, has that code's functions too.
static void adopt_proxy(Sandbox *sandbox, const CallRecord *delegation) {
    const CallRecord *outer = &sandbox->vm->record.calls.items[delegation->parent];
    if (delegation->selector != outer->selector || !outer->code || !sandbox->subject->rules.has_attacker) return;
    const Contract *implementation = sandbox_contract_of(sandbox, delegation->code);
    if (implementation && implementation->kind != CONTRACT_LIBRARY && sandbox->catalog.targets.count < INSTANCE_LIMIT)
        targets_add(sandbox, delegation->recipient->address, implementation, false);
}

void targets_adopt(Sandbox *sandbox, const Call *call) {
    const Record *record = &sandbox->vm->record;
    if (!record->has_creation && !sandbox->subject->rules.has_attacker) return;
    FOR_EACH (inner, &record->calls) {
        if (UNLIKELY(inner->code && inner->recipient->is_remote)) adopt_met(sandbox, inner->recipient);
        if (inner->opcode == OP_DELEGATECALL && sandbox->catalog.adopts_new_contracts) adopt_proxy(sandbox, inner);
        if (!opcode_is_create(inner->opcode) || inner->undone || !inner->recipient->code->bytes.size) continue;
        Code *code = inner->recipient->code;
        if (inner == record->calls.items) code->label = call->function->contract;
        if (is_attacker(sandbox->actors, call->sender)) sandbox_deed_to_attacker(sandbox, inner->recipient->address);
        targets_add_instance(sandbox, inner->recipient->address, sandbox_contract_of(sandbox, code),
                             sandbox->catalog.adopts_new_contracts);
    }
}
