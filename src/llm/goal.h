// Where the search is stuck, as something for the agents to aim at.
#pragma once

#include "llm/llm_session.h"

typedef struct Goal {
    const Choice *entry; // the function that leads there
    const char *text;    // a sentence for the prompts
    uint32_t pc;         // in that function's contract
    uint8_t marks;       // the COVERED_ bits wanted there; 0 if only a finding will do
} Goal;

// The most promising goal that has not been tried: dangerous code that has not been reached, the side of a branch that
// has not been taken, a property that holds so far, or a payment that nobody has abused. False if there is none.
bool goal_choose(LlmSession *session, Goal *goal);

bool goal_is_reached(const Goal *goal, const Coverage *coverage);
