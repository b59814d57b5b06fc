// The time of day as a suite sees it. So that a run repeats and never waits, it starts from a fixed date, and moves on
// only as the suite reads it or sleeps. With --ffi it starts from the real time, which programs can see.
#pragma once

#include "sandbox/cheats/cheat.h"

// In milliseconds since 1970.
uint64_t cheat_clock_peek(const Cheat *cheat);

// Really waits for as long as the suite has slept since the last call. False if the transaction is abandoned meanwhile.
bool cheat_clock_catch_up(const Cheat *cheat);
