// Discarding and skipping, and other cheatcodes about the run itself.
#include <ctype.h>

#include "sandbox/cheats/cheat.h"

static Status assume(const Cheat *cheat) {
    return cheat_bool(cheat, 0) ? STATUS_SUCCESS : cheat_revert(cheat, bytes_of_string(CHEAT_DISCARD));
}

static Status skip(const Cheat *cheat) {
    if (!cheat_bool(cheat, 0)) return STATUS_SUCCESS;
    if (cheat->frame->depth > 1) return cheat_fail(cheat, "`skip` can only be used at test level");
    cheat->sandbox->latest->cheats.is_skipped = true;
    Bytes reason = cheat_argument_count(cheat) == 2 ? cheat_bytes(cheat, 1) : (Bytes){0};
    return cheat_revert(cheat, bytes_join(&cheat->frame->arena, bytes_of_string(CHEAT_SKIP), reason));
}

static Status is_context(const Cheat *cheat) {
    enum { FORGE_TEST = 1 }; // which follows its group
    return cheat_return_word(cheat, word_of(word_clamp(cheat_word(cheat, 0)) <= FORGE_TEST));
}

// There is no debugger to stop in.
static Status check_breakpoint(const Cheat *cheat) {
    Bytes name = cheat_bytes(cheat, 0);
    if (name.size == 1 && !isalpha(*name.data))
        return cheat_fail(cheat, "only alphabetic characters are accepted as breakpoints");
    size_t characters = 0;
    for (size_t i = 0; i < name.size; i++) characters += (name.data[i] & 0xc0) != 0x80;
    return characters == 1 ? STATUS_SUCCESS : cheat_fail(cheat, "breakpoints must be exactly one character");
}

// The next creation reverts with its own code.
static Status intercept_creation(const Cheat *cheat) {
    if (cheat->state->intercepts_creation) return cheat_fail(cheat, "vm.interceptInitcode() has already been called");
    cheat->state->intercepts_creation = true;
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

const CheatRow CONTROL_CHEATS[] = {
    {"assume(bool)", assume, 0},
    {"skip(bool)", skip, 0},
    {"skip(bool,string)", skip, 0},
    {"isContext(uint8)(bool)", is_context, 0},
    {"breakpoint(string)", check_breakpoint, 0},
    {"breakpoint(string,bool)", check_breakpoint, 0},
    {"pauseTracing()", cheat_do_nothing, 0},
    {"resumeTracing()", cheat_do_nothing, 0},
    {"interceptInitcode()", intercept_creation, 0},
    {0},
};
