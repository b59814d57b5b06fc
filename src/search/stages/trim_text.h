// Shortens the strings of a sequence's last call. What a parser has not read is junk that stops it as soon as a change
// lets it read on, and a string without junk is a better piece to put into another.
#pragma once

#include "search/executor.h"

typedef bool StillServes(Executor *ex, CorpusEntry *entry, Sequence sequence);

// Cuts out of the entry whatever leaves it serving. The runner must be restarted afterwards.
void trim_text(Executor *ex, CorpusEntry *entry, StillServes *still_serves);
