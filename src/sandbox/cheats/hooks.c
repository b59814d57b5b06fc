// How cheatcodes that outlast their own call take part in later calls, logs and instructions. The order is forge's.
#include "sandbox/cheats/cheat.h"
#include "sandbox/silent_tokens.h"

static bool is_to_tooling(const Message *message) {
    return !opcode_is_create(message->opcode) && cheat_is_tooling(message->code_account);
}

static bool isolates(const Sandbox *sandbox) {
    return sandbox->subject->rules.cheats.isolates_calls;
}

// True if the call has its result.
static bool answer_early(Sandbox *sandbox, Message *message, Result *result) {
    CheatState *state = sandbox->cheats.state;
    bool creates = opcode_is_create(message->opcode);
    if (creates && state->intercepts_creation) {
        state->intercepts_creation = false;
        *result = (Result){STATUS_REVERT, message->gas, bytes_copy(&sandbox->vm->record.arena, message->input), NULL};
        return true;
    }
    if (!creates && cheat_is_watching(sandbox, WATCH_FUNCTIONS)) mocks_redirect(sandbox, message);
    if (!creates && cheat_is_watching(sandbox, WATCH_CALLS)) expected_calls_count(sandbox, message);
    if (!pranks_before_call(sandbox, message, sandbox->vm->depth, result)) return true;
    return state->mocks.list.count && mocks_answer(sandbox, message, result);
}

static bool before_call(void *context, Message *message, Result *result) {
    Sandbox *sandbox = context;
    if (is_to_tooling(message)) return false;
    if (sandbox->subject->rules.overrides_calls) overrides_before_call(sandbox, message);
    if (answer_early(sandbox, message, result)) return true;
    if (cheat_is_watching(sandbox, WATCH_ACCOUNTS)) accesses_before_call(sandbox, message);
    if (cheat_is_watching(sandbox, WATCH_PAUSE)) metering_before_call(sandbox, message);
    if (sandbox->vm->depth == 1 && isolates(sandbox)) isolation_before_call(sandbox, message);
    return false;
}

// What a call that has not reverted leaves unmet, or null.
static const char *find_unmet(Sandbox *sandbox, const Frame *frame, const Result *result) {
    CheatState *state = sandbox->cheats.state;
    const Message *message = &frame->message;
    if (opcode_is_create(message->opcode)) {
        if (result->created) expected_creations_note(state, message, result->created);
        return NULL;
    }
    const char *fault = message->is_static ? NULL : emits_fault_of_call(state, frame->depth);
    return fault || frame->depth ? fault : expected_calls_fault(sandbox) ?: emits_fault_at_end(state);
}

static void after_call(void *context, const Message *message, Result *result) {
    Sandbox *sandbox = context;
    CheatState *state = sandbox->cheats.state;
    const Frame *frame = &sandbox->vm->frames[sandbox->vm->depth];
    if (is_to_tooling(message) && frame->record != state->deployment) {
        if (state->revert.depth) reverts_after_call(sandbox, frame, true, result);
        return;
    }
    pranks_after_call(sandbox, message, result, frame->depth);
    silent_tokens_after_call(sandbox, frame, result);
    if (state->records_steps) steps_after_call(state, frame, result);
    if (cheat_is_watching(sandbox, WATCH_PAUSE)) metering_after_call(sandbox, result);
    if (frame->depth == 1 && state->isolated.is_under_way) isolation_after_call(sandbox, frame, result);
    bool had_failed = result->status != STATUS_SUCCESS;
    bool is_settled = (state->assumed.depth && assumption_after_call(sandbox, frame, result)) ||
                      (state->revert.depth && reverts_after_call(sandbox, frame, false, result));
    if (!is_settled && cheat_is_watching(sandbox, WATCH_ACCOUNTS)) accesses_after_call(sandbox, frame, result);
    const char *fault = is_settled || cheat_is_revert(result) ? NULL : find_unmet(sandbox, frame, result);
    if (fault) cheat_overrule(sandbox, result, fault);
    if (state->survivals.count) survivals_after_call(sandbox, had_failed, result);
    cheat_update_hooks(sandbox);
}

static Status revert_frame(Sandbox *sandbox, Frame *frame, const char *fault) {
    if (fault) frame->output = cheat_error(sandbox, bytes_of_string(fault));
    return fault ? STATUS_REVERT : STATUS_RUNNING;
}

static Status logged(void *context, Frame *frame, const Log *log) {
    Sandbox *sandbox = context;
    return revert_frame(sandbox, frame, emits_see(sandbox->cheats.state, log, frame->message.recipient->address));
}

static void storage_accessed(void *context, Slot *slot, bool is_write) {
    Sandbox *sandbox = context;
    if (cheat_is_watching(sandbox, WATCH_SLOTS))
        vector_push(&sandbox->cheats.state->accesses, (RecordedAccess){slot, is_write});
    if (cheat_is_watching(sandbox, WATCH_ARBITRARY) && !is_write) arbitrary_storage_fill(sandbox, slot);
}

static Status before_step(void *context, Frame *frame, const Step *step) {
    Sandbox *sandbox = context;
    CheatState *state = sandbox->cheats.state;
    Status status = cheat_is_watching(sandbox, WATCH_CALLBACKS) ? callbacks_see(sandbox, frame, step) : STATUS_RUNNING;
    if (status != STATUS_RUNNING) return status;
    if (state->records_steps) steps_see(sandbox, frame, step);
    if (cheat_is_watching(sandbox, WATCH_ACCOUNTS)) accesses_see(sandbox, frame, step);
    if (cheat_is_watching(sandbox, WATCH_STEPS)) mappings_see(sandbox, frame, step);
    return revert_frame(sandbox, frame, state->safe_ranges.count ? safe_memory_fault(state, frame, step) : NULL);
}

void cheat_clear_hooks(Hooks *hooks) {
    hooks->before_call = NULL;
    hooks->after_call = NULL;
    hooks->storage_accessed = NULL;
    hooks->logged = NULL;
    hooks->before_step = NULL;
}

static uint32_t deepest_prank(const Pranks *pranks) {
    uint32_t depth = pranks->calls.count ? vector_last(&pranks->calls)->depth : 0;
    FOR_EACH (prank, &pranks->list) depth = MAX(depth, prank->depth);
    return depth;
}

void cheat_update_hooks(Sandbox *sandbox) {
    const CheatState *state = sandbox->cheats.state;
    const CheatRules *rules = &sandbox->subject->rules.cheats;
    Hooks *hooks = &sandbox->vm->hooks;
    if (UNLIKELY(state->is_calling_back)) {
        cheat_clear_hooks(hooks);
        return;
    }
    const Pranks *pranks = &state->pranks;
    bool sees_calls = rules->isolates_calls || cheat_is_watching(sandbox, WATCH_CALLS | WATCH_ACCOUNTS | WATCH_PAUSE);
    bool changes_calls = state->mocks.list.count | state->intercepts_creation | rules->always_uses_factory |
                         sandbox->subject->rules.overrides_calls | cheat_is_watching(sandbox, WATCH_FUNCTIONS);
    bool sees_results = state->revert.depth | state->assumed.depth | state->emits.count | state->creations.count |
                        state->survivals.count | state->records_steps | sandbox->catalog.silent_tokens.count;
    hooks->before_call = sees_calls || changes_calls || pranks->list.count ? before_call : NULL;
    hooks->after_call = sees_calls || sees_results || pranks->calls.count ? after_call : NULL;
    hooks->deepest_call = sees_calls || changes_calls || sees_results ? UINT32_MAX : deepest_prank(pranks);
    hooks->logged = state->emits.count ? logged : NULL;
    hooks->storage_accessed = cheat_is_watching(sandbox, WATCH_SLOTS | WATCH_ARBITRARY) ? storage_accessed : NULL;
    bool sees_steps = state->records_steps || state->safe_ranges.count || cheat_is_watching(sandbox, WATCH_STEPS);
    hooks->before_step = sees_steps ? before_step : NULL;
}

void cheat_watch(Sandbox *sandbox, Watched watched, bool is_on) {
    unsigned *all = &sandbox->sequence_state.cheats.watched;
    *all = is_on ? *all | watched : *all & ~watched;
    cheat_update_hooks(sandbox);
}

Status cheat_see_steps(const Cheat *cheat) {
    cheat_update_hooks(cheat->sandbox);
    if (cheat->vm->stepping) return STATUS_SUCCESS;
    vm_abandon(cheat->vm, STATUS_NEEDS_STEPPER);
    return STATUS_NEEDS_STEPPER;
}
