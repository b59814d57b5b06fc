// Makes a witness as short and plain as it can be: fewer calls, ordinary senders, round numbers, no needless waits.
#pragma once

#include "proof/replayer.h"

// Every change is tried in the replayer, so the case still shows its bug, and assumes no more than it did.
// False if it is left as it was.
bool shrink(Replayer *replayer, Case *best);
