// All that an adviser can say: weights, and sequences to try. It cannot stall the search, or make a finding.
#pragma once

#include "base/vector.h"
#include "proof/lead.h"
#include "subject/call.h"

// From 0 to 100, as LLM4Fuzz's producers give them.
typedef enum Score {
    SCORE_COMPLEXITY,
    SCORE_VULNERABILITY, // how likely a bug is there
    SCORE_INVARIANT,     // how much the user's properties depend on it
    SCORE_COUNT,
} Score;

typedef struct Rating {
    const Function *function;
    Score score;
    float value;
} Rating;

enum { PLAN_LIMIT = 8 };

// Functions that are worth calling in this order. The search chooses the rest.
typedef struct Plan {
    const Function *functions[PLAN_LIMIT];
    size_t count;
    float score; // from 0 to 100
    Method method;
} Plan;

typedef struct Proposal {
    Sequence sequence;
    bool is_seed; // it is kept for mutation, even if it does nothing new
} Proposal;

// A zeroed one says nothing.
typedef struct Advice {
    Method method;          // of the model's; METHOD_NONE for static analysis
    VECTOR(Rating) ratings; // each replaces an earlier one of that function and score, but a static one never a model's
    VECTOR(Plan) plans;
    VECTOR(Proposal) proposals;
    Arena arena;
} Advice;

static inline void advice_free(Advice *advice) {
    vector_free(&advice->ratings);
    vector_free(&advice->plans);
    vector_free(&advice->proposals);
    arena_free(&advice->arena);
}
