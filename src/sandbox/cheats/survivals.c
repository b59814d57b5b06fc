// What a cheatcode did that forge does not undo with a failed call around it. The journal undoes everything, so it is
// done again.
#include "sandbox/cheats/cheat.h"

Survival *cheat_survive(const Cheat *cheat, Redo *redo) {
    if (cheat->frame->depth <= 1 || !cheats_outlast_reverts(cheat->sandbox)) return NULL;
    vector_push(&cheat->state->survivals, (Survival){.record = cheat->frame->record, .redo = redo});
    cheat->vm->memory_used += sizeof(Survival);
    cheat_update_hooks(cheat->sandbox);
    return vector_last(&cheat->state->survivals);
}

void survivals_after_call(Sandbox *sandbox, bool had_failed, const Result *result) {
    Vm *vm = sandbox->vm;
    CheatState *state = sandbox->cheats.state;
    Frame *frame = &vm->frames[vm->depth];
    size_t first = state->survivals.count;
    while (first && state->survivals.items[first - 1].record > frame->record) first--;
    if (!frame->depth || first == state->survivals.count || (!had_failed && result->status == STATUS_SUCCESS)) return;
    if (!had_failed) state_rollback(&vm->state, frame->journal); // as the Vm is about to
    for (size_t i = first; i < state->survivals.count; i++) {
        Survival *survival = &state->survivals.items[i];
        survival->undone_by = frame->record;
        survival->redo(sandbox, survival);
    }
    frame->journal = state_snapshot(&vm->state);
}

static bool is_called(const Record *record, const Account *account) {
    FOR_EACH (call, &record->calls)
        if (!call->undone && call->recipient == account) return true;
    return false;
}

static bool is_change_to(const Change *change, const Account *account) {
    return change->kind != CHANGE_TRANSIENT &&
           (change->kind == CHANGE_SLOT ? change->slot->account : change->account) == account;
}

// forge stores only the accounts that a transaction has used outside its failed calls.
static void forget_if_unused(Sandbox *sandbox, Account *account) {
    Vm *vm = sandbox->vm;
    size_t redone = 0, changes = 0, end = vm->state.journal.count;
    FOR_EACH (survival, &sandbox->cheats.state->survivals)
        redone += survival->undone_by && survival->account == account;
    for (size_t i = vm->record.first_change; i < end; i++)
        changes += is_change_to(&vm->state.journal.items[i], account);
    if (changes != redone || is_called(&vm->record, account)) return;
    for (size_t i = end; i-- > vm->record.first_change;) {
        Change change = vm->state.journal.items[i];
        if (!is_change_to(&change, account)) continue;
        if (change.kind == CHANGE_BALANCE) state_set_balance(&vm->state, account, change.old);
        if (change.kind == CHANGE_NONCE) state_set_nonce(&vm->state, account, change.old.limb[0]);
        if (change.kind == CHANGE_CODE) state_set_code(&vm->state, account, change.old_code);
    }
}

void survivals_settle(Sandbox *sandbox) {
    Map seen = {0};
    FOR_EACH (survival, &sandbox->cheats.state->survivals)
        if (survival->undone_by && survival->account && map_add(&seen, (uintptr_t)survival->account))
            forget_if_unused(sandbox, survival->account);
    map_free(&seen);
}
