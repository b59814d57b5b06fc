#include "oracle/oracle.h"

#include "sandbox/print/amounts.h"
#include "sandbox/print/names.h"
#include "sandbox/setup/genesis.h"

#define X(constant, name, file) &file##_oracle,
static const Oracle *const ORACLES[] = {KINDS(X)};
#undef X

const Oracle *oracle_of(Kind kind) {
    return ORACLES[kind];
}

Kinds oracle_default_kinds(const Subject *subject) {
    const Rules *rules = &subject->rules;
    if (rules->has_attacker) return kinds_all();
    Kinds kinds = {0};
    kinds.has[BUG_ASSERTION] = kinds.has[BUG_PROPERTY] = true;
    kinds.has[BUG_SELFDESTRUCT] = rules->fails_on_destruction;
    return kinds;
}

Sandbox *watch_new_sandbox(const Subject *subject, Kinds kinds, Coverage *coverage, const atomic_bool *stop,
                           Error *error) {
    Sandbox *sandbox = sandbox_new_covering(subject, coverage, stop, error);
    if (sandbox) sandbox->vm->notes_wraps = kinds.has[BUG_INTEGER_OVERFLOW];
    return sandbox;
}

void watch_screen(Watch *watch, const Call *call, Outcome outcome) {
    watch->call = call;
    watch->outcome = outcome;
    watch->suspicions.count = 0;
    if (status_is_abandoned(outcome.status)) return;
    Kinds *spent = &watch->sandbox->sequence_state.spent;
    bool has_failed = call && outcome.status != STATUS_SUCCESS;
#pragma GCC unroll 32
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        if (watch->kinds.has[kind] && !spent->has[kind] && (call || kind == BUG_PROPERTY) &&
            (!has_failed || ORACLES[kind]->sees_failures))
            ORACLES[kind]->screen(watch);
    FOR_EACH (suspicion, &watch->suspicions) spent->has[suspicion->kind] |= ORACLES[suspicion->kind]->shows_once;
}

void watch_free(Watch *watch) {
    vector_free(&watch->suspicions);
    map_free(&watch->broken);
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        if (watch->memory[kind]) ORACLES[kind]->forget(watch->memory[kind]);
}

void watch_forget_map(void *map) {
    map_free(map);
    free(map);
}

const char *trial_name(const Trial *trial, Address address) {
    Text text = {0};
    abi_print_address(&text, address, names_of(trial->sandbox));
    return text_finish(&text, trial->arena);
}

const char *trial_ether(const Trial *trial, Word wei) {
    Text text = {0};
    abi_print_ether(&text, wei);
    return text_finish(&text, trial->arena);
}

const char *trial_amount(const Trial *trial, Asset asset, Word amount) {
    Text text = {0};
    amounts_print(&text, trial->sandbox, asset, amount);
    return text_finish(&text, trial->arena);
}
