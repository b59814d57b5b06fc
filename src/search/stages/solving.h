// When the search asks the solver, and about which branch.
#pragma once

#include "search/corpus.h"
#include "search/executor.h"
#include "solver/solver.h"

enum { VISITOR_LIMIT = 12, SHORTLIST_LIMIT = 32 };

// What has been asked about one branch.
typedef struct Inquiry {
    uint32_t count, too_hard;
    bool is_keyed; // the branch reads a slot that an input picks
    uint64_t work; // that it has cost
    uint64_t next; // in work: not before then
    struct {
        const CorpusEntry *items[VISITOR_LIMIT];
        size_t count;
    } visitors; // lasting entries that reach it, perhaps by other paths than the nearest one's
} Inquiry;

// The branches to ask about next, the most urgent first.
typedef struct Shortlist {
    const Branch *items[SHORTLIST_LIMIT];
    size_t count, next;
} Shortlist;

typedef struct Solving {
    Executor *executor;
    Solver *solver;
    Trace trace;
    VECTOR(Inquiry) inquiries; // by branch index
    Shortlist shortlist;
    uint64_t work; // that it has had
    uint64_t work_at_last_news;
    uint64_t z3_work, z3_news; // Z3's part of it, and how many of its answers covered a branch
    uint64_t idle_until;
} Solving;

void solving_free(Solving *solving);

// Notes which branches the entry whose comparisons the search holds could be asked about.
void solving_note_visits(Solving *solving, const CorpusEntry *entry);

// Lets go of the entries that are no longer lasting.
void solving_prune(Solving *solving);
// True once coverage has stalled, unless the solver has had its share of the work.
bool solving_is_due(const Solving *solving);

// Traces an entry that reaches the most promising branch, and runs what the solver makes of it.
void solving_step(Solving *solving);
