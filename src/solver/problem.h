// What the solver is asked, and what it answers.
#pragma once

#include "trace/trace.h"

typedef struct Problem {
    const Trace *trace;
    Sequence sequence; // its last calls are the trace's transactions; earlier ones need not be traced
    const Event *goal; // a branch of the latest transaction
    uint64_t effort;   // the limit, in Z3's resource units
    uint64_t seed;
    uint32_t checks; // how many of the transactions are checks of properties, after the last call
    bool skips_z3;
} Problem;

// The index in the sequence of the call that an expression is of. For one of a check, that is the last call.
static inline size_t problem_call_of(const Problem *problem, const Expr *expr) {
    uint32_t last = problem->trace->transaction - problem->checks;
    return problem->sequence.count - 1 - (last - MIN(expr->transaction, last));
}

// The events before the goal, in all of the trace's transactions.
static inline Events problem_path(const Problem *problem) {
    const Event *first = problem->trace->events.items;
    return (Events){first, (size_t)(problem->goal - first)};
}

typedef enum Answer {
    ANSWER_SOLVED,
    ANSWER_IMPOSSIBLE, // along this path
    ANSWER_TOO_HARD,
    ANSWER_NO_INPUT, // nothing that the search may set reaches the branch
    ANSWER_KNOWN,    // the same constraints were answered before
    ANSWER_COUNT,
} Answer;

typedef struct Solution {
    Answer answer;
    Sequence sequence;  // if it is solved
    uint64_t effort;    // spent
    uint64_t z3_effort; // the part of that which was Z3's
    bool is_by_z3;      // if it is solved
    bool is_keyed;      // the goal depends on a slot that an input picks, so another state may have another answer
} Solution;
