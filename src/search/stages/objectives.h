// A suite's functions that are to be maximised. The sequence that holds each record is kept in the corpus.
#pragma once

#include "search/searcher.h"

// Evaluates them in the present state.
void objectives_observe(Search *search);

// Brings the results' optima up to date.
void objectives_describe(Search *search);
