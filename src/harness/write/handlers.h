// Writes a handler for each function that an account can call, and the properties of the token standards.
#pragma once

#include "harness/write/binder.h"
#include "search/brief.h"

// The search is the audit's. The runner is after the harness's opening.
void handlers_write(Binder *binder, Runner *runner, BriefSearch *search);
