// Discarding and skipping, and the metering of gas.
#include "sandbox/cheats/cheat.h"

static Status assume(const Cheat *cheat) {
    if (cheat_bool(cheat, 0)) return STATUS_SUCCESS;
    cheat->sandbox->cheats.is_discarded = true;
    return cheat_revert(cheat, bytes_of_string("FOUNDRY::ASSUME"));
}

static Status skip(const Cheat *cheat) {
    if (!cheat_bool(cheat, 0)) return STATUS_SUCCESS;
    if (cheat->frame->depth > 1) return cheat_fail(cheat, "`skip` can only be used at test level");
    cheat->sandbox->cheats.is_skipped = true;
    Bytes reason = cheat_argument_count(cheat) == 2 ? cheat_bytes(cheat, 1) : (Bytes){0};
    return cheat_revert(cheat, bytes_join(&cheat->frame->arena, bytes_of_string("FOUNDRY::SKIP"), reason));
}

// A pause still charges gas, so that no call runs for ever, and gives it back at the end.
static Status pause_metering(const Cheat *cheat) {
    const Frame *caller = cheat->frame - 1;
    if (cheat->state->pause.gas) return STATUS_SUCCESS;
    cheat->state->pause.record = caller->record;
    cheat->state->pause.gas = caller->gas + cheat->frame->gas;
    return STATUS_SUCCESS;
}

// The caller gets back what it lent this frame.
static void set_callers_gas(const Cheat *cheat, int64_t gas) {
    Frame *caller = cheat->frame - 1;
    cheat->state->gas_given_back += gas - cheat->frame->gas - caller->gas;
    caller->gas = gas - cheat->frame->gas;
    if (cheat->state->gas_given_back > GAS_CEILING) vm_abandon(cheat->vm, STATUS_TOO_COSTLY);
}

static Status resume_metering(const Cheat *cheat) {
    CheatState *state = cheat->state;
    if (state->pause.gas && state->pause.record == cheat->frame[-1].record) set_callers_gas(cheat, state->pause.gas);
    state->pause.gas = 0;
    return STATUS_SUCCESS;
}

static Status reset_metering(const Cheat *cheat) {
    set_callers_gas(cheat, cheat->frame[-1].message.gas);
    cheat->state->pause.gas = 0;
    return STATUS_SUCCESS;
}

const CheatRow CONTROL_CHEATS[] = {
    {"assume(bool)", assume, 0},
    {"skip(bool)", skip, 0},
    {"skip(bool,string)", skip, 0},
    {"pauseGasMetering()", pause_metering, 0},
    {"resumeGasMetering()", resume_metering, 0},
    {"resetGasMetering()", reset_metering, 0},
    {0},
};
