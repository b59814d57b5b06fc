#include "oracle/oracle.h"

#include "sandbox/print/names.h"

#define X(constant, name, file) &file##_oracle,
static const Oracle *const ORACLES[] = {KINDS(X)};
#undef X

const Oracle *oracle_of(Kind kind) {
    return ORACLES[kind];
}

Kinds oracle_default_kinds(const Subject *subject) {
    const Rules *rules = &subject->rules;
    if (rules->has_attacker) return ALL_KINDS;
    return 1u << BUG_ASSERTION | 1u << BUG_PROPERTY | (rules->fails_on_destruction ? 1u << BUG_SELFDESTRUCT : 0);
}

Sandbox *watch_new_sandbox(const Subject *subject, Kinds kinds, Coverage *coverage, const atomic_bool *stop,
                           Error *error) {
    Sandbox *sandbox = sandbox_new_covering(subject, coverage, stop, error);
    if (sandbox) sandbox->vm->notes_wraps = kinds >> BUG_INTEGER_OVERFLOW & 1;
    return sandbox;
}

void watch_screen(Watch *watch, const Call *call, Outcome outcome) {
    watch->call = call;
    watch->outcome = outcome;
    watch->suspicions.count = 0;
    if (status_is_abandoned(outcome.status)) return;
    SequenceState *sequence_state = &watch->sandbox->sequence_state;
    Kinds kinds = watch->kinds & ~sequence_state->spent & (call ? ALL_KINDS : 1u << BUG_PROPERTY);
    bool has_failed = call && outcome.status != STATUS_SUCCESS;
    for (; kinds; kinds &= kinds - 1) {
        const Oracle *oracle = ORACLES[__builtin_ctz(kinds)];
        if (!has_failed || oracle->sees_failures) oracle->screen(watch);
    }
    FOR_EACH (suspicion, &watch->suspicions)
        if (ORACLES[suspicion->kind]->shows_once) sequence_state->spent |= 1u << suspicion->kind;
}

void watch_free(Watch *watch) {
    vector_free(&watch->suspicions);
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
