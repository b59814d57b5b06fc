// Pausing the metering of gas. While it is paused, each frame sees the gas that it had, and spends from one large
// credit, so that no call runs for ever.
#include "sandbox/cheats/cheat.h"

enum { GAS_OF_GAS = 2 }; // the instruction's own price

static void show_gas_of(Sandbox *sandbox, uint32_t depth) {
    sandbox->vm->shown_gas = MAX(sandbox->cheats.state->paused.items[depth].gas - GAS_OF_GAS, 1);
}

// Frames that are open when the pause begins get their place here only once they run again.
static PausedFrame *paused_at(CheatState *state, uint32_t depth) {
    while (state->paused.count <= depth) vector_push(&state->paused, (PausedFrame){0});
    return &state->paused.items[depth];
}

static int64_t take_credit(CheatState *state) {
    int64_t credit = GAS_CEILING - state->credit_used;
    state->credit_used = GAS_CEILING;
    return credit;
}

void metering_before_call(Sandbox *sandbox, Message *message) {
    CheatState *state = sandbox->cheats.state;
    uint32_t depth = sandbox->vm->depth;
    int64_t limit = message->gas;
    if (depth) {
        Frame *caller = &sandbox->vm->frames[depth - 1];
        int64_t had = paused_at(state, depth - 1)->gas;
        limit = MIN(limit, had - had / 64);
        message->gas += caller->gas;
        caller->gas = 0;
    } else {
        message->gas = take_credit(state);
    }
    *paused_at(state, depth) = (PausedFrame){true, limit, limit};
    show_gas_of(sandbox, depth);
}

void metering_after_call(Sandbox *sandbox, Result *result) {
    CheatState *state = sandbox->cheats.state;
    Frame *frame = &sandbox->vm->frames[sandbox->vm->depth];
    // Under forge it would have gone on, so its failure shows nothing.
    if (result->status == STATUS_OUT_OF_GAS && frame->gas < 0) vm_abandon(sandbox->vm, STATUS_TOO_COSTLY);
    PausedFrame ended = *paused_at(state, frame->depth);
    state->paused.count = frame->depth;
    if (!ended.is_paused) return;
    result->gas_left = frame->depth ? MAX(frame->gas, 0) : ended.gas;
    if (!frame->depth) return;
    PausedFrame *caller = paused_at(state, frame->depth - 1);
    if (!caller->is_paused) {
        *caller = (PausedFrame){true, frame[-1].gas + ended.gas, frame[-1].message.gas};
        frame[-1].gas = 0;
    }
    show_gas_of(sandbox, frame->depth - 1);
}

static Status pause_metering(const Cheat *cheat) {
    Frame *frame = cheat->frame, *caller = frame - 1;
    if (cheat_is_watching(cheat->sandbox, WATCH_PAUSE)) return STATUS_SUCCESS;
    *paused_at(cheat->state, caller->depth) = (PausedFrame){true, caller->gas + frame->gas, caller->message.gas};
    caller->gas = take_credit(cheat->state);
    frame->gas = 0;
    show_gas_of(cheat->sandbox, caller->depth);
    cheat_watch(cheat->sandbox, WATCH_PAUSE, true);
    return STATUS_SUCCESS;
}

static Status resume_metering(const Cheat *cheat) {
    CheatState *state = cheat->state;
    Frame *frame = cheat->frame;
    if (!cheat_is_watching(cheat->sandbox, WATCH_PAUSE)) return STATUS_SUCCESS;
    state->credit_used -= frame[-1].gas + frame->gas;
    frame->gas = 0;
    int64_t passed_on = 0;
    for (uint32_t depth = frame->depth; depth-- && paused_at(state, depth)->is_paused;) {
        PausedFrame paused = state->paused.items[depth];
        cheat->vm->frames[depth].gas = paused.gas - passed_on;
        cheat->vm->frames[depth].message.gas = passed_on = paused.limit;
    }
    state->paused.count = 0;
    cheat->vm->shown_gas = 0;
    cheat_watch(cheat->sandbox, WATCH_PAUSE, false);
    return STATUS_SUCCESS;
}

static Status reset_metering(const Cheat *cheat) {
    resume_metering(cheat);
    Frame *caller = cheat->frame - 1;
    cheat->state->credit_used += caller->message.gas - caller->gas - cheat->frame->gas;
    if (cheat->state->credit_used > GAS_CEILING) vm_abandon(cheat->vm, STATUS_TOO_COSTLY);
    caller->gas = caller->message.gas;
    cheat->frame->gas = 0;
    return STATUS_SUCCESS;
}

const CheatRow METERING_CHEATS[] = {
    {"pauseGasMetering()", pause_metering, 0},
    {"resumeGasMetering()", resume_metering, 0},
    {"resetGasMetering()", reset_metering, 0},
    {0},
};
