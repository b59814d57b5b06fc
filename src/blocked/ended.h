// The searches of one subject, which have ended, and what they did together.
#pragma once

#include "search/search.h"

typedef struct Ended {
    Search *const *items;
    size_t count;
    const Coverage *coverage; // of the whole run so far
    Tally *tallies;           // by function id
} Ended;
