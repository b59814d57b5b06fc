// One worker's coverage-guided search over sequences of calls. No choice of its depends on a clock, so a seed repeats.
#pragma once

#include "search/advice.h"
#include "search/results.h"

typedef struct Search Search;

MUST_USE Search *search_new(const Subject *subject, const SearchOptions *options, Error *error);
void search_free(Search *search);

// Runs a sequence from elsewhere, and keeps it if it does something new here.
void search_offer(Search *search, Sequence sequence, Method ancestor);

// The same for a stored one. The budget grows by its calls, so that a large corpus does not use it up.
void search_restore(Search *search, Sequence sequence);

// Takes an adviser's weights, and runs its proposals. A model's plans are each tried a few times at once.
void search_advise(Search *search, const Advice *advice);

// Finds a deployment that succeeds, unless one was offered. Fails if there is none, or if it has nothing to call.
MUST_USE bool search_start(Search *search, Error *error);

// Shares the sequences that hold the objectives' records.
void search_finish(Search *search);

// Those that search_start() found. They last as long as the search.
Sequence search_deployments(const Search *search);

// Makes a few hundred calls. False once the search is over.
bool search_step(Search *search);

// For a look at what it has met.
Sandbox *search_sandbox(Search *search);

// The one that it ran last. It lasts until the search goes on.
Sequence search_latest(const Search *search);

// The one that came nearest to the other side of a branch of that sandbox's feedback. Empty if none is kept.
Sequence search_nearest(Arena *arena, const Search *search, const Branch *branch);

const SearchResults *search_results(Search *search);
