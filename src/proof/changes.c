#include "proof/changes.h"

#include "sandbox/print/names.h"

enum { CHANGE_LIMIT = 24 };

// Behind a proxy, a slot follows the layout of the code that wrote it.
static const Contract *writer_of(const Trial *trial, const Slot *slot) {
    const Contract *writer = sandbox_contract_of(trial->sandbox, slot->account->code);
    FOR_EACH (event, &trial->trace->events)
        if (event->kind == EVENT_STORE && event->slot == slot && event->site.contract &&
            event->site.contract->kind != CONTRACT_LIBRARY)
            writer = event->site.contract;
    return writer;
}

static void describe(const Trial *trial, VariableChanges *changes, const Change *change) {
    Sandbox *sandbox = trial->sandbox;
    const Slot *slot = change->slot;
    size_t known = changes->count;
    SlotChange described = {writer_of(trial, slot), slot->key, change->old, slot->value};
    variables_describe(trial->arena, changes, sandbox->subject->project, &described, &trial->trace->preimages,
                       names_of(sandbox));
    if (sandbox_contract_of(sandbox, slot->account->code) == sandbox->subject->contract) return;
    for (size_t i = known; i < changes->count; i++)
        changes->items[i].name =
            arena_printf(trial->arena, "%s.%s", trial_name(trial, slot->account->address), changes->items[i].name);
}

Changes changes_of(const Trial *trial) {
    const State *state = &trial->sandbox->vm->state;
    size_t first = trial->sandbox->subject->deployed.count;
    if (trial->sequence.count <= first) return (Changes){0};
    VariableChanges found = {0};
    Map seen = {0};
    for (size_t i = trial->runner->marks.items[first].before.journal;
         i < state->journal.count && found.count < CHANGE_LIMIT; i++) {
        const Change *change = &state->journal.items[i];
        if (change->kind != CHANGE_SLOT || !map_add(&seen, (uintptr_t)change->slot)) continue;
        const Account *account = change->slot->account;
        if (account->code->bytes.size && !account->native && !word_equal(change->old, change->slot->value))
            describe(trial, &found, change);
    }
    Changes changes = {ARENA_COPY_ITEMS(trial->arena, found), found.count};
    vector_free(&found);
    map_free(&seen);
    return changes;
}
