#include "sandbox/setup/genesis.h"

#include "sandbox/attacker/replies.h"
#include "sandbox/cheats/chain/chain.h"
#include "sandbox/cheats/cheats.h"
#include "sandbox/setup/deployer.h"
#include "sandbox/setup/harness.h"
#include "sandbox/start/contracts.h"
#include "sandbox/start/tokens.h"
#include "sandbox/targets.h"

static void add_native(Sandbox *sandbox, Address address, Native native) {
    // Solidity checks that a contract has code before it calls it.
    State *state = &sandbox->vm->state;
    Account *account = state_account(state, address);
    account->native = (uint8_t)native;
    state_set_code(state, account, state_intern_code(state, (Bytes){(const uint8_t[]){OP_STOP}, 1}));
}

static void fund(Sandbox *sandbox, Address address) {
    Account *account = sandbox_account(sandbox, address);
    if (word_less(account->balance, ACTOR_BALANCE)) state_set_balance(&sandbox->vm->state, account, ACTOR_BALANCE);
}

static void add_actors(Sandbox *sandbox) {
    for (size_t i = 0; i < ACTOR_COUNT; i++) vector_push(&sandbox->senders, sandbox->actors->all[i]);
    FOR_EACH (participant, &sandbox->actors->participants)
        if (!LISTS_ADDRESS(&sandbox->senders, participant->address))
            vector_push(&sandbox->senders, participant->address);
    add_native(sandbox, ATTACKER_CONTRACT, NATIVE_ATTACKER);
}

static void fund_actors(Sandbox *sandbox) {
    fund(sandbox, ATTACKER_CONTRACT);
    FOR_EACH (sender, &sandbox->senders) fund(sandbox, *sender);
    if (sandbox->subject->scope == SCOPE_SET_UP) start_deal_tokens(sandbox);
}

static bool build(Sandbox *sandbox, Error *error) {
    const Subject *subject = sandbox->subject;
    const Rules *rules = &subject->rules;
    sandbox->vm->block = rules->block;
    if (!rules->cheats.are_off) add_native(sandbox, CHEATS_ADDRESS, NATIVE_CHEATS);
    if (rules->cheats.cost_no_gas) sandbox->vm->free_callee = sandbox_account(sandbox, CHEATS_ADDRESS);
    add_native(sandbox, CONSOLE_ADDRESS, NATIVE_CONSOLE);
    if (subject->chain) overlay_attach(&sandbox->overlay, sandbox->vm, subject->chain);
    cheats_init(&sandbox->cheats);
    if (!set_up_libraries(sandbox, subject->contract, error)) return false;
    FOR_EACH (function, &subject->deployed)
        if (!set_up_libraries(sandbox, (*function)->contract, error)) return false;

    FOR_EACH (contract, &subject->project->contracts)
        if (rules->has_every_library && !set_up_libraries(sandbox, *contract, error)) return false;
    if (rules->deployments.count && !harness_set_up(sandbox, error)) return false;
    if (!rules->has_attacker) return true;

    add_actors(sandbox);
    sandbox->catalog.adopts_new_contracts = true;
    if (subject->scope == SCOPE_SET_UP) {
        sandbox->vm->observer = NULL;
        start_add_targets(sandbox);
    }
    if (!subject->runs_tests) fund_actors(sandbox);
    FOR_EACH (resident, &subject->project->residents) targets_add_resident(sandbox, resident);
    return !sandbox->vm->state.is_lacking ||
           FAIL(error, "cannot set up the fork: %s", chain_fault(sandbox->overlay.chain));
}

static bool has_cheats(const Sandbox *sandbox) {
    const Subject *subject = sandbox->subject;
    return !subject->rules.cheats.end_with_set_up || !sandbox->genesis.is_reached || subject->runs_tests;
}

static Status answer(void *context, Frame *frame) {
    Sandbox *sandbox = context;
    switch (frame->message.code_account->native) {
    case NATIVE_CHEATS: return has_cheats(sandbox) ? cheats_answer(sandbox, frame) : STATUS_REVERT;
    case NATIVE_CONSOLE: return frame->message.input.size < SELECTOR_SIZE ? STATUS_REVERT : STATUS_SUCCESS;
    default: return replies_answer(sandbox, frame);
    }
}

static Sandbox *make(const Subject *subject, Coverage *coverage, Observer *observer, const atomic_bool *stop,
                     Error *error) {
    Sandbox *sandbox = NEW(Sandbox);
    sandbox->subject = subject;
    sandbox->latest = ARENA_NEW(&sandbox->arena, Latest);
    sandbox->actors = &subject->rules.actors;
    Vm *vm = sandbox->vm = vm_new(subject->rules.fork);
    vm->hooks = (Hooks){.answer = answer, .block_hash = block_hash_of, .context = sandbox};
    vm->governor.stop = stop;
    if (subject->patches.count) vm->state.rewriter = (CodeRewriter){sandbox_patch, sandbox};
    vm->code_limit = subject->rules.code_limit;
    vm->memory_limit = MIN(subject->rules.memory_limit ?: vm->memory_limit, vm->memory_limit);
    vm->spares_deployments = subject->rules.spares_deployments;
    sandbox->trials = ARENA_ARRAY(&sandbox->arena, Trials, subject->functions.count);
    sandbox->catalog.is_barred = ARENA_ARRAY(&sandbox->arena, bool, subject->functions.count);
    // On the stepper, so that the fast tier's feedback still finds this code new.
    vm->stepping = true;
    vm->observer = observer;
    CoverageObserver watcher;
    if (coverage) coverage_start(&watcher, coverage, sandbox);
    bool is_built = build(sandbox, error);
    if (vm->governor.interruptions) is_built = FAIL(error, "the run ended before %s was set up", subject->name);
    if (!is_built) {
        sandbox_free(sandbox);
        return NULL;
    }
    vm->stepping = false;
    vm->observer = NULL;
    state_commit(&vm->state);
    sandbox->genesis.snapshot = sandbox_snapshot(sandbox);
    sandbox->genesis.is_reached = true;
    sandbox->genesis.instance_count = sandbox->catalog.instances.count;
    return sandbox;
}

Sandbox *sandbox_new(const Subject *subject, Error *error) {
    return make(subject, NULL, NULL, NULL, error);
}

Sandbox *sandbox_new_covering(const Subject *subject, Coverage *coverage, const atomic_bool *stop, Error *error) {
    return make(subject, coverage, NULL, stop, error);
}

Sandbox *sandbox_new_observed(const Subject *subject, Observer *observer, Error *error) {
    return make(subject, NULL, observer, NULL, error);
}

static void free_catalog(Catalog *catalog) {
    vector_free(&catalog->instances);
    vector_free(&catalog->targets);
    vector_free(&catalog->properties);
    vector_free(&catalog->objectives);
    vector_free(&catalog->harnesses);
    vector_free(&catalog->tokens);
    vector_free(&catalog->pools);
    vector_free(&catalog->silent_tokens);
    vector_free(&catalog->endowments);
    map_free(&catalog->by_selector);
    vector_free(&catalog->fixtures);
    map_free(&catalog->offered);
    map_free(&catalog->allowed);
}

static void free_latest(Latest *latest) {
    vector_free(&latest->asks);
    vector_free(&latest->made);
    vector_free(&latest->transfers);
    arena_free(&latest->arena);
}

void sandbox_free(Sandbox *sandbox) {
    if (!sandbox) return;
    vm_free(sandbox->vm);
    overlay_free(&sandbox->overlay);
    cheats_free(&sandbox->cheats);
    free_catalog(&sandbox->catalog);
    free_latest(sandbox->latest);
    FOR_EACH (aside, &sandbox->asides) {
        record_free(&aside->record);
        free_latest(aside->latest);
    }
    vector_free(&sandbox->asides);
    vector_free(&sandbox->genesis.calls);
    vector_free(&sandbox->genesis.grants);
    vector_free(&sandbox->senders.excluded);
    vector_free(&sandbox->senders);
    map_free(&sandbox->loan_slots);
    map_free(&sandbox->forwarded);
    map_free(&sandbox->patched);
    arena_free(&sandbox->patching);
    arena_free(&sandbox->arena);
    free(sandbox);
}
