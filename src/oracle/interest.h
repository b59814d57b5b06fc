// Telling a gain that grows with time from a theft that only has to wait for a time lock.
#pragma once

#include "oracle/experiment.h"

// True if, with no waits, a call pays the attacker less, and the gain is gone. It runs experiments.
bool interest_explains(Trial *trial, HasGained *has_gained);
