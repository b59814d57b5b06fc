// LLAMA's evolution: fitness, the elite of each generation, and the mutators' learned probabilities.
#pragma once

#include "base/random.h"
#include "search/components.h"
#include "search/corpus.h"

enum { STALL_WINDOW = 5 }; // censuses of the coverage, a full generation apart

typedef struct Evolution {
    uint64_t next_generation, next_census; // in work
    uint64_t censuses;
    unsigned applied; // a bit for each mutator that made the sequence under way
    float credit[MUTATOR_LIMIT], uses[MUTATOR_LIMIT];
    float chance[MUTATOR_LIMIT]; // times the mutator's own weight
    float bounds[MUTATOR_LIMIT]; // the sums of those products so far, once the first is not zero

    uint64_t covered[STALL_WINDOW]; // branches, at recent censuses
    bool is_stalled;
    bool heeds_distance; // from the first stall on: until then, new branches are to be had for less
} Evolution;

void evolution_init(Evolution *evolution);

// Shares a new entry's fitness among the mutators that made it, and credits its parent, which may be null.
void evolution_reward(Evolution *evolution, CorpusEntry *parent, float fitness);

// Where the search stands.
typedef struct Generation {
    Corpus *corpus;
    Feedback *feedback;
    Random *random;
    Components disabled;
    uint64_t work, branches_covered;
} Generation;

// Ends the generation if its work is done.
void evolution_advance(Evolution *evolution, const Generation *now);
