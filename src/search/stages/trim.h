// Takes out of an entry the calls that its claims do not need. Slicing cannot where every call reads most of the state,
// as a harness's handlers do. A short entry is cheap to change, has room to grow, and shows which calls matter.
#pragma once

#include "search/executor.h"

// Does nothing if trimming has had its share of the work. The runner must be restarted afterwards.
void trim_entry(Executor *ex, CorpusEntry *entry);
// Trims the lasting entries that were added since last time, and shares them.
void trim_newcomers(Executor *ex);
