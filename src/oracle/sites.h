// Where to show a fault that no single instruction is to blame for.
#pragma once

#include "oracle/oracle.h"

// The heading of a function in the site's code. Without source, the site itself.
Site site_of_heading(Site site, const AbiFunction *function);

static inline Site site_of_function(const Function *function) {
    return site_of_heading((Site){.contract = function->contract}, function->abi);
}
