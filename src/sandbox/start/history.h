// Learns how a project is used, from its set-up and its tests.
#pragma once

#include "sandbox/transcript.h"
#include "subject/history.h"

// Runs the tests of the sandbox's set-up, and of those that share it, once each. The transcript is the set-up's. The
// subject must be `is_discovering`, so that they have cheatcodes.
History *start_read_history(Arena *arena, Sandbox *sandbox, const Transcript *set_up);
