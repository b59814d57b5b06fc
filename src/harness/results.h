// How a harness's handlers fared in a search of its suite.
#pragma once

#include "search/brief.h"

typedef struct HandlerResult {
    const char *name;
    const Reason *obstacle; // that always stopped it; null if it succeeded
} HandlerResult;

typedef struct HandlerResults {
    HandlerResult *items;
    size_t count;
} HandlerResults;

// They last as long as the search.
HandlerResults handler_results_of(Arena *arena, BriefSearch *search);

size_t handler_results_count_successes(HandlerResults results);
