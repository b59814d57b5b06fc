// A search on the caller's own thread, which must be able to run a Vm, for so many calls at a time. It has one seed,
// so the same code gives the same results.
#pragma once

#include "search/exchange.h"
#include "search/search.h"

typedef struct BriefSearch {
    Search *search;
    Exchange exchange; // what it has kept
    VECTOR(Finding *) findings;
} BriefSearch;

// It starts from the history of the subject's set-up, if there is one. The flag may be null.
MUST_USE BriefSearch *brief_search_new(const Subject *subject, Kinds kinds, const atomic_bool *stop, Error *error);
void brief_search_free(BriefSearch *brief);

// The calls that it has made. A very long one counts as many.
enum { TOIL_PER_CALL = 400 };
uint64_t brief_search_spent(BriefSearch *brief);

// Spends at least so many more. False if it cannot, since it was stopped or has nothing to call.
bool brief_search_run(BriefSearch *brief, uint64_t calls);
