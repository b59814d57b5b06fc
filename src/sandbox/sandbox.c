#include "sandbox/sandbox.h"

void sandbox_reset(Sandbox *sandbox) {
    sandbox_rollback(sandbox, &sandbox->genesis.snapshot);
    vm_tidy(sandbox->vm);
}

SavedState sandbox_save(Sandbox *sandbox, const Snapshot *since) {
    return (SavedState){delta_capture(&sandbox->vm->state, since->journal), sandbox->sequence_state,
                        sandbox->vm->block};
}

void sandbox_restore(Sandbox *sandbox, const SavedState *saved) {
    delta_apply(&sandbox->vm->state, saved->delta);
    sandbox->sequence_state = saved->sequence_state;
    vm_set_block(sandbox->vm, &saved->block);
}

Bytes sandbox_patch(void *context, Bytes code) {
    Sandbox *sandbox = context;
    const Contract *contract = project_identify(sandbox->subject->project, code);
    if (!contract) return code;
    arena_reset(&sandbox->patching);
    code = patches_apply(&sandbox->patching, sandbox->subject->patches, contract, code);
    map_at(&sandbox->patched, hash_quickly(code.data, code.size))->pointer = (void *)contract;
    return code;
}

static const Contract *identify(const Sandbox *sandbox, Bytes code) {
    const MapValue *patched =
        sandbox->patched.count ? map_find(&sandbox->patched, hash_quickly(code.data, code.size)) : NULL;
    return patched ? patched->pointer : project_identify(sandbox->subject->project, code);
}

const Contract *sandbox_contract_of(Sandbox *sandbox, const Code *code) {
    // The label caches the answer; the sandbox itself stands for "none".
    if (!code->label) {
        const Contract *contract = identify(sandbox, code->bytes);
        const Subject *subject = sandbox->subject;
        // Code that was recovered for an audit stays unknown to a suite, as it is to the suite's own tool.
        if (contract &&
            (contract->index >= subject->contract_count || (contract->is_others && !subject->rules.has_attacker)))
            contract = NULL;
        ((Code *)code)->label = contract ? (const void *)contract : sandbox;
    }
    return code->label == sandbox ? NULL : code->label;
}

// Kept in the attacker's storage, so that it is rolled back with the creation.
static Slot *deed_to(Sandbox *sandbox, Address contract) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, ATTACKER_CONTRACT), contract);
}

bool sandbox_attacker_created(Sandbox *sandbox, Address contract) {
    return !word_is_zero(deed_to(sandbox, contract)->value);
}

void sandbox_deed_to_attacker(Sandbox *sandbox, Address contract) {
    state_set_slot(&sandbox->vm->state, deed_to(sandbox, contract), word_of(1), 0);
}
