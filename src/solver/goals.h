// Which branch of a trace to turn, in order to cover the other side of a given one. That need not be its own: a loop's
// end is reached by passing what left the loop early, and an answer that went astray needs the check that stopped it.
#pragma once

#include "base/random.h"
#include "trace/trace.h"

enum { PURSUIT_LIMIT = 256 };

// The traces of one sequence, and of the answers that follow from it.
typedef struct Pursuit {
    const Branch *branch; // the traces must watch it
    Random *random;
    bool is_first_try;
    unsigned detours; // traces so far that did not get a turn further in a loop
    size_t most_runs; // of the branch, in one of them
    struct {
        uint64_t items[PURSUIT_LIMIT];
        size_t count;
    } tried;
} Pursuit;

typedef struct Goals {
    const Event *items[2];
    size_t count;
} Goals;

// In the latest transaction, and in the order to try them. None is given twice in one pursuit.
Goals goals_choose(Pursuit *pursuit, const Trace *trace);

// The branch's last run in the latest transaction, or null. The trace knows it only by its pc, which other contexts
// share.
const Event *goals_last_run(const Trace *trace, const Branch *branch);
