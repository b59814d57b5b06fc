// Makes a theft as large as its calls allow, so that a witness says what is at stake.
#pragma once

#include "proof/replayer.h"

// Scales the attacker's amounts, together and one by one, while the gain grows. False if the case is left as it was.
bool climb(Replayer *replayer, Case *best);
