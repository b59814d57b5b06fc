// The likely cause of a theft. Its own site is where the attacker is paid, which is seldom where the fault is.
#pragma once

#include "oracle/oracle.h"

// Runs the sequence, and looks among what the attacker wrote for what the code then relied on. The text is null if
// there is nothing to say. The culprit is the function through which it replaced a setting, if that is the cause.
TrailStep blame_find(Arena *arena, Runner *runner, Sequence sequence, const Function **culprit);
