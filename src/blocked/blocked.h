// What the search has not reached, and what stands in the way.
#pragma once

#include "blocked/obstacle.h"
#include "search/search.h"

typedef enum Blockage {
    BLOCKED_BY_BRANCH,  // that always goes one way
    BLOCKED_BY_FAILURE, // of a check that never passes there
    BLOCKED_UNCALLED,   // a function that nothing calls
} Blockage;

typedef struct BlockedCode {
    Blockage blockage;
    Obstacle obstacle;
    struct {
        Span *items;
        size_t count;
    } lines; // behind it: something on each that has never run
    size_t instructions;
} BlockedCode;

// A zeroed one is empty.
typedef struct Blocked {
    VECTOR(BlockedCode) list;
    Arena arena;
} Blocked;

// The searches of one subject, which have ended, and what they did together.
typedef struct Ended {
    Search *const *items;
    size_t count;
    const Coverage *coverage; // of the whole run so far
    Tally *tallies;           // by function id
} Ended;

// Adds the code that they did not reach, and gives each tally's reasons their obstacles. It runs sequences in the first
// one's sandbox, which is of no use afterwards, so it needs a thread that can run a Vm. `effort` is 1 for a summary.
void blocked_add(Blocked *blocked, const Ended *ended, unsigned effort);

// Drops what has been reached since, and puts first what hides the most.
void blocked_rank(Blocked *blocked, const Coverage *coverage);

void blocked_free(Blocked *blocked);
