// What the solver is asked, and what it answers.
#pragma once

#include "trace/trace.h"

typedef struct Problem {
    const Trace *trace;
    Sequence sequence; // its last call is the trace's latest transaction; earlier ones need not all be traced
    const Event *goal; // a branch of that transaction
    uint64_t effort;   // the limit, in Z3's resource units
    uint64_t seed;
} Problem;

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
    Sequence sequence; // if it is solved
    uint64_t effort;   // spent
} Solution;
