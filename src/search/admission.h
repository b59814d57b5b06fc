// Keeping a sequence whose last call did something new.
#pragma once

#include "search/executor.h"

// Adds the part of the runner's sequence that its last call depends on to the corpus. The feedback has the rest of the
// news. A call that `is_dropped` will not stay in the runner.
void admission_admit(Executor *ex, News news, int64_t turns, bool is_dropped);

// Credits what was found to the present stage, and to the mutators that made the sequence.
void admission_count(Executor *ex, Yield found);

// Analyses the code of any contract that has turned up.
void admission_survey(Executor *ex);
