// LLAMA's evolution: fitness, the elite of each generation, and the mutators' learned probabilities.
#pragma once

#include "search/components.h"

typedef struct Search Search;

enum { STALL_WINDOW = 5 }; // censuses of the coverage, a full generation apart

typedef struct Evolution {
    uint64_t next_generation, next_census; // in work
    uint64_t censuses;
    unsigned applied; // a bit for each mutator that made the sequence under way
    float credit[MUTATOR_LIMIT], uses[MUTATOR_LIMIT];
    float chance[MUTATOR_LIMIT];    // times the mutator's own weight
    uint64_t covered[STALL_WINDOW]; // branches, at recent censuses
    bool is_stalled;
    bool heeds_distance; // from the first stall on: until then, new branches are to be had for less
} Evolution;

void evolution_init(Evolution *evolution);

// Shares a new entry's fitness among the mutators that made it, and credits its parent.
void evolution_reward(Search *search, float fitness);

// Ends the generation if its work is done.
void evolution_advance(Search *search);
