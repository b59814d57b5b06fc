// Finds the largest amount that a call accepts in the present state, such as all that may be borrowed or withdrawn.
// It bisects, so it needs to know nothing of how the limit is worked out.
#pragma once

#include "search/executor.h"

// The runner's last call must have been effective. Replaces it with one at such a limit, if it has any.
void limits_push_last_call(Executor *ex);
