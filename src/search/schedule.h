// How much of the work each entry gets: more for what is rare, deep, and on the way to an assertion.
#pragma once

#include "search/executor.h"

// How much earlier than the others a new entry is due, if it has reached new code.
double schedule_head_start(const Executor *ex);

// Takes the entry that is due out of the corpus.
CorpusEntry *schedule_take(Executor *ex);
// Puts it back, after it has had this much work.
void schedule_return(Executor *ex, CorpusEntry *entry, uint64_t work);
