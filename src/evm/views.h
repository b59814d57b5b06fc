// Static calls that need not run again. One whose input is the same, and for which every slot, code and block value
// that it read is unchanged, gives its last output. It warms what it would have warmed, and costs exactly the same gas.
// Only the record shows a difference: it lacks the calls within that one.
//
// Keeping a call costs time too, so each function has a *debt*: what it has cost, less what it has saved. When that
// grows too large, the function rests, and a negative number counts the calls until it is tried again.
#pragma once

#include "evm/vm.h"

typedef Status ViewRunner(Vm *vm, Frame *frame, void *context);

// True if a STATICCALL of the function that has this debt is worth looking up now. Counts the call.
ALWAYS_INLINE bool views_are_worth_it(const Vm *vm, int32_t *debt) {
    if (LIKELY(*debt < 0)) {
        ++*debt;
        return false;
    }
    // These want to see all that happens within it.
    const Hooks *hooks = &vm->hooks;
    bool is_watched = (hooks->before_call || hooks->after_call) && hooks->deepest_call >= vm->depth;
    return !is_watched && !vm->records_views && !hooks->storage_accessed && !vm->observer && !vm->feedback.logging;
}

// Gives the frame the result of its call, either from the table or by running it.
Status views_answer(Vm *vm, Frame *frame, int32_t *debt, ViewRunner *run, void *context);
