// A failure of a suite that assay wrote, told by the calls that its handlers make. Their own arguments are only seeds.
#pragma once

#include "proof/finding.h"

// Replaces the finding's steps with these calls, and a wait of so many seconds after them.
void plain_steps_set(Finding *finding, const Sandbox *names, Sequence calls, uint64_t final_wait);

// The same with those that its sequence makes in this runner, which is one of its suite.
void plain_steps_find(Finding *finding, Runner *runner);
