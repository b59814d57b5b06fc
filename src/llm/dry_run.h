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

typedef struct DryRun {
    Check checks[SCRIPT_LIMIT];
    const char *failures[SCRIPT_LIMIT]; // of each line that ran and reverted: why and where; else null
    size_t count;
    Sequence sequence; // the deployments, then the lines that can run
    bool is_valid;     // no line has a signal
    bool has_exception;
    size_t instructions; // that it covers
    Kinds found;         // above `info`, and not yet known through that function
} DryRun;

typedef struct DryRunner {
    Replayer *replayer;
    Kinds kinds;
    Sequence deployments;
    const Menu *menu;
    const Kinds *known; // by function id
    Coverage coverage;  // of the latest dry run
} DryRunner;

// Checks the script, mending what it can, and runs it. The result's parts are in the arena.
DryRun dry_run_script(DryRunner *dry_runner, Arena *arena, Script *script);

// The signals, a line for each call, and then the oracles' verdict.
const char *dry_run_feedback(Arena *arena, const DryRun *dry_run);

static inline bool dry_run_ran(const DryRunner *dry_runner, const DryRun *dry_run) {
    return dry_run->sequence.count > dry_runner->deployments.count;
}

// Runs any sequence, and adds what its calls do.
void dry_run_observe(DryRunner *dry_runner, Sequence sequence, Behaviour *behaviour);

// "line 12: require(open);", or null without source.
const char *dry_run_quote(Arena *arena, Span span);
