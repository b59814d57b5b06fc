// The search for constructor arguments and value.
#pragma once

#include "search/executor.h"

// Leaves the runner on deployments that succeeded, or says why there are none.
MUST_USE bool deploy_first(Executor *ex, Error *error);

// Starts the runner again with new arguments. True if they succeed.
bool deploy_anew(Executor *ex, bool in_the_past);

// True unless constructors have had their share of the work.
bool deploy_is_affordable(const Executor *ex);

// True if some constructor or initialiser takes arguments or ether.
bool deploy_has_choices(const Executor *ex);
