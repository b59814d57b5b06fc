// Learns how a project is used, from its set-up and its tests.
#pragma once

#include "sandbox/transcript.h"
#include "subject/history.h"

// Runs the tests of the sandbox's set-up, and of those that share it, once each. The transcript is the set-up's. The
// subject must be one that `runs_tests`.
History *start_read_history(Arena *arena, Sandbox *sandbox, const Transcript *set_up);
