#include "config/set_up.h"

#include "config/audit.h"
#include "config/foundry_settings.h"

static const AbiFunction *last_step_of(const Contract *contract) {
    const AbiFunction *run = abi_find_signature(contract->abi.functions, "run()");
    return run && !contract_is_test(contract) ? run : abi_find_signature(contract->abi.functions, "setUp()");
}

bool set_up_is_offered_by(const Contract *contract) {
    return contract->kind == CONTRACT_CONCRETE && contract->creation.size && !contract->abi.constructor.inputs->count &&
           last_step_of(contract);
}

static bool explain_refusal(const Contract *contract, Error *error) {
    if (!last_step_of(contract))
        return FAIL(error, "%s is no set-up: it has neither setUp() nor run() without arguments", contract->name);
    if (contract->kind != CONTRACT_CONCRETE)
        return FAIL(error, "%s is abstract, so its set-up cannot be run: name a test that inherits it", contract->name);
    return FAIL(error, "%s is no set-up: its constructor takes arguments", contract->name);
}

bool set_up_rules(Arena *arena, Rules *rules, const Project *project, const Contract *contract, Error *error) {
    if (!set_up_is_offered_by(contract)) return explain_refusal(contract, error);
    const AbiFunction *step = last_step_of(contract);
    json_t *settings = foundry_settings_for(arena, project, contract, step, error);
    Rules forge;
    bool is_read = settings && foundry_settings_read(arena, &forge, settings, project->forge_version, false, error);
    json_decref(settings);
    if (!is_read) return false;

    *rules = audit_rules();
    rules->unsupported = forge.unsupported;
    rules->fork = forge.fork;
    rules->chain = forge.chain;
    rules->chain.url = json_string_at(project->forge_config, "eth_rpc_url");
    rules->block = forge.block;
    rules->memory_limit = forge.memory_limit;

    Deployment own = {contract->unique_name, .balance = forge.funds, .has_set_up = true,
                      .is_script = string_equal(step->name, "run")};
    rules->deployments.items = arena_copy(arena, &own, sizeof own);
    rules->deployments.count = 1;
    rules->creator = forge.actors.deployer;
    rules->deployer_nonce = forge.deployer_nonce;
    rules->set_up_sender = forge.set_up_sender;
    rules->funded = forge.funded;
    rules->funds = forge.funds;
    rules->has_create2_factory = rules->has_every_library = true;

    rules->cheats = forge.cheats;
    rules->cheats.pranks_persist = rules->cheats.isolates_calls = false;
    rules->cheats.end_with_set_up = true;
    // The set-up has made all that there is, and its properties are a suite's.
    rules->has_stand_ins = false;
    rules->property_prefixes = (Strings){0};
    return true;
}
