// Pausing the metering of gas. Gas is still charged, so that no call runs for ever, and each frame gets it back when a
// call of its own ends or it resumes metering.
#include "sandbox/cheats/cheat.h"

// What the frame would have if nothing had been charged since the pause.
static int64_t paused_gas_of(const CheatState *state, const Frame *frame) {
    return frame->record >= state->pause.first_record ? frame->message.gas : state->pause.gas;
}

// `owed` is what the frame is about to get back from its call.
static void set_gas(Sandbox *sandbox, Frame *frame, int64_t owed, int64_t gas) {
    CheatState *state = sandbox->cheats.state;
    state->gas_given_back += gas - owed - frame->gas;
    frame->gas = gas - owed;
    if (state->gas_given_back > GAS_CEILING) vm_abandon(sandbox->vm, STATUS_TOO_COSTLY);
}

static void set_paused(const Cheat *cheat, bool is_paused) {
    cheat->sandbox->sequence_state.cheats.is_paused = is_paused;
    cheat_update_hooks(cheat->sandbox);
}

static Status pause_metering(const Cheat *cheat) {
    if (cheat->sandbox->sequence_state.cheats.is_paused) return STATUS_SUCCESS;
    cheat->state->pause.first_record = cheat->frame->record;
    cheat->state->pause.gas = cheat->frame[-1].gas + cheat->frame->gas;
    set_paused(cheat, true);
    return STATUS_SUCCESS;
}

static Status resume_metering(const Cheat *cheat) {
    Frame *caller = cheat->frame - 1;
    if (cheat->sandbox->sequence_state.cheats.is_paused)
        set_gas(cheat->sandbox, caller, cheat->frame->gas, paused_gas_of(cheat->state, caller));
    set_paused(cheat, false);
    return STATUS_SUCCESS;
}

static Status reset_metering(const Cheat *cheat) {
    set_gas(cheat->sandbox, cheat->frame - 1, cheat->frame->gas, cheat->frame[-1].message.gas);
    set_paused(cheat, false);
    return STATUS_SUCCESS;
}

void metering_after_call(Sandbox *sandbox, const Result *result) {
    CheatState *state = sandbox->cheats.state;
    Frame *frame = &sandbox->vm->frames[sandbox->vm->depth], *caller = frame - (frame->depth > 0);
    // Under forge it would have gone on, so its failure shows nothing.
    if (result->status == STATUS_OUT_OF_GAS && frame->code->bytes.size && !sandbox->vm->governor.verdict)
        vm_abandon(sandbox->vm, STATUS_TOO_COSTLY);
    if (!frame->depth) return;
    if (frame->record < state->pause.first_record) state->pause.gas += caller->gas; // the pause moves out to the caller
    set_gas(sandbox, caller, result->gas_left, paused_gas_of(state, caller));
}

const CheatRow METERING_CHEATS[] = {
    {"pauseGasMetering()", pause_metering, 0},
    {"resumeGasMetering()", resume_metering, 0},
    {"resetGasMetering()", reset_metering, 0},
    {0},
};
