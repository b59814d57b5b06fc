// A model's script, run in a sandbox of its own: LLAMA's pre-fuzzing, and the environment that SmartFuzz's agents
// reflect on. It reports no finding; the search runs the sequence again, and does.
#pragma once

#include "llm/explain.h"
#include "llm/script.h"

// LLAMA's coarse measures of what calls do.
typedef struct Behaviour {
    size_t calls, reverts, writing, calling_out, paying; // how many of the calls did each
    unsigned depth;                                      // the greatest
} Behaviour;

typedef struct DryRun {
    Check *items; // of each line
    size_t count, left_out;
    const char *complaint;     // of the script's deployments, which were then not used; else null
    Sequence sequence;         // the deployments, then the lines that can run
    Explanation *explanations; // of those lines
    unsigned suspects;         // each Part that a signal or a failure could be the fault of
    bool is_valid;             // there is no complaint, and no line has a signal
    bool has_exception;
    size_t instructions; // that it covers
    Kinds found;         // above `info`, and not yet known through that function
} DryRun;

typedef struct DryRunner {
    Replayer *replayer;
    Model *model;
    Kinds kinds;
    Sequence deployments;
    const Menu *menu;
    const Kinds *known; // by function id
    Coverage coverage;  // of the latest dry run
} DryRunner;

// Checks the script, mending what it can, and runs it. The result's parts are in the arena.
DryRun dry_run_script(DryRunner *dry_runner, Arena *arena, Script *script);

// A line for each call, with its signals and what came of it, and then the oracles' verdict.
const char *dry_run_feedback(Arena *arena, const DryRun *dry_run);

static inline bool dry_run_ran(const DryRunner *dry_runner, const DryRun *dry_run) {
    return dry_run->sequence.count > dry_runner->deployments.count;
}

// Runs any sequence, and adds what its calls do.
void dry_run_observe(DryRunner *dry_runner, Sequence sequence, Behaviour *behaviour);
