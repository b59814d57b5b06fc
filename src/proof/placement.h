// Where a failed assertion or property is shown: at the user's own line, not in a helper that does the asserting, nor
// on another line whose code the optimiser has shared with it.
#pragma once

#include "oracle/oracle.h"

// Call it after judging, with the trace stopped. It runs the failure again, and may move the verdict's site. Other
// kinds, and code without source, are left as they are.
void placement_refine(Trial *trial, Verdict *verdict);
