// Discarding and skipping.
#include "sandbox/cheats/cheat.h"

static Status assume(const Cheat *cheat) {
    if (cheat_bool(cheat, 0)) return STATUS_SUCCESS;
    cheat->sandbox->latest->cheats.is_discarded = true;
    return cheat_revert(cheat, bytes_of_string(CHEAT_DISCARD));
}

static Status skip(const Cheat *cheat) {
    if (!cheat_bool(cheat, 0)) return STATUS_SUCCESS;
    if (cheat->frame->depth > 1) return cheat_fail(cheat, "`skip` can only be used at test level");
    cheat->sandbox->latest->cheats.is_skipped = true;
    Bytes reason = cheat_argument_count(cheat) == 2 ? cheat_bytes(cheat, 1) : (Bytes){0};
    return cheat_revert(cheat, bytes_join(&cheat->frame->arena, bytes_of_string("FOUNDRY::SKIP"), reason));
}

const CheatRow CONTROL_CHEATS[] = {
    {"assume(bool)", assume, 0},
    {"skip(bool)", skip, 0},
    {"skip(bool,string)", skip, 0},
    {0},
};
