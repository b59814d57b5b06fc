// A model's script, run in a sandbox of its own: LLAMA's pre-fuzzing, and the environment that SmartFuzz's agents
// reflect on. It reports no finding; the search runs the sequence again, and does.
#pragma once

#include "llm/script.h"
#include "proof/replayer.h"

// LLAMA's coarse measures of what calls do.
typedef struct Behaviour {
    size_t calls, reverts, writing, calling_out, paying; // how many of the calls did each
    unsigned depth;                                      // the greatest
} Behaviour;

typedef struct Rehearsal {
    Check checks[SCRIPT_LIMIT];
    const char *failures[SCRIPT_LIMIT]; // of each line that ran and reverted: why and where; else null
    size_t count;
    Sequence sequence; // the deployments, then the lines that can run
    bool is_valid;     // no line has a signal
    bool has_exception;
    size_t instructions; // that it covers
    Kinds found;         // above `info`, and not yet known through that function
} Rehearsal;

typedef struct Theatre {
    Lab *lab;
    Kinds kinds;
    Sequence deployments;
    const Menu *menu;
    const Kinds *known; // by function id
    Coverage coverage;  // of the latest rehearsal
} Theatre;

// Checks the script, mending what it can, and runs it. The result's parts are in the arena.
Rehearsal rehearse(Theatre *theatre, Arena *arena, Script *script);

// The signals, a line for each call, and then the oracles' verdict.
const char *rehearsal_feedback(Arena *arena, const Rehearsal *rehearsal);

static inline bool rehearsal_ran(const Theatre *theatre, const Rehearsal *rehearsal) {
    return rehearsal->sequence.count > theatre->deployments.count;
}

// Runs any sequence, and adds what its calls do.
void rehearsal_observe(Theatre *theatre, Sequence sequence, Behaviour *behaviour);

// "line 12: require(open);", or null without source.
const char *rehearsal_quote(Arena *arena, Span span);
