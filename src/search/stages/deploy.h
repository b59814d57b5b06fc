// The search for constructor arguments and value.
#pragma once

#include "search/searcher.h"

// Leaves the runner on deployments that succeeded, or says why there are none.
MUST_USE bool deploy_first(Search *search, Error *error);

// Starts the runner again with new arguments. True if they succeed.
bool deploy_anew(Search *search, bool in_the_past);

// True unless constructors have had their share of the work.
bool deploy_is_affordable(const Search *search);

// False if this next deployment passes an address without code where the real contract is at hand, as a mutation may.
bool deploy_is_wired(Search *search, const Call *call);
