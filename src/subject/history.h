// What a project's own set-up and tests have done, for the search to learn from.
#pragma once

#include "subject/call.h"

typedef struct History {
    Sequence calls;      // a few for each function, made at any depth; they are no sequence that could be run
    size_t set_up_count; // the first so many of those are the set-up's
    struct {
        const Sequence *items;
        size_t count;
    } seeds; // the tests' own calls, and the attacker's versions of those
} History;
