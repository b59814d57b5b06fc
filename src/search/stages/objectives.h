// A suite's functions that are to be maximised. The sequence that holds each record is kept in the corpus.
#pragma once

#include "search/corpus.h"
#include "search/results.h"

// The entry that holds one record.
typedef struct Holder {
    Word value;
    CorpusEntry *entry;
} Holder;

typedef struct Objectives {
    VECTOR(Holder) holders; // as the catalog's objectives
    Arena arena;
} Objectives;

// Evaluates them in the runner's present state.
void objectives_observe(Objectives *objectives, const Runner *runner, Corpus *corpus);

// The records so far. They last until the next call.
Optima objectives_describe(Objectives *objectives, const Sandbox *sandbox);
