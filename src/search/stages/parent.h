// Makes an entry the one that the generator works on.
#pragma once

#include "search/stages/solving.h"

// Brings the runner to the entry's last call, runs it, and tells the generator what it compared, read and wrote. False
// if it could not be run.
bool parent_load(Executor *ex, Solving *solving, CorpusEntry *entry);
