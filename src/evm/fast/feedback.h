// What the fast tier tells the search: branches taken for the first time, comparisons that came nearer to going the
// other way, and loops that ran longer.
//
// New coverage costs nothing to detect, because it is exactly the code that has not been translated yet. Comparisons
// are reported by the branch handlers, each of which loses patience when it has no news, until it is armed again.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "evm/fast/op.h"
#include "evm/word.h"

enum { SIDE_FALL = 1, SIDE_JUMP = 2, SIDE_BOTH = 3 };

// `right` is unused by TEST_ZERO.
ALWAYS_INLINE bool test_holds(Test test, Word left, Word right) {
    if (test == TEST_ZERO) return word_is_zero(left);
    if (test == TEST_EQUAL) return word_equal(left, right);
    return test == TEST_LESS ? word_less(left, right) : word_signed_less(left, right);
}

// How often something has been seen. Only logged runs see, and each may stand for many that are not logged.
typedef struct Sighting {
    uint32_t count;
    uint32_t run; // the latest
} Sighting;

// A JUMPI in one context of internal calls, so that a shared check counts once for each of its users.
typedef struct Branch {
    uint64_t key; // the same in every worker
    uint64_t family;
    uint32_t pc;
    uint32_t index;   // in the feedback's list
    uint32_t nearest; // the least distance seen to the side that is not covered
    uint8_t covered;  // SIDE_ bits
    uint8_t opened;   // the side that was covered last
    bool is_flag;     // no JUMPI, but a comparison whose result goes elsewhere, as to a test's helper
    Sighting sides[2];
    Sighting near; // at `nearest`
} Branch;

// One translation of a branch.
typedef struct BranchOp {
    Branch *branch;
    Op *op;
    Test test;
    bool jumps_if; // the result of the test for which the JUMPI jumps
} BranchOp;

typedef struct Comparison {
    Branch *branch;
    Op *op; // until the Vm is next tidied; null for a cheatcode's
    Test test;
    bool holds;
    uint8_t side;
    Word left, right; // `right` is zero for TEST_ZERO
} Comparison;

enum { COMPARISON_LIMIT = 4096 };

typedef struct Feedback {
    // News, which piles up until feedback_clear().
    VECTOR(Branch *) opened; // a side was covered
    VECTOR(Branch *) neared; // `nearest` fell
    uint32_t longer_loops;

    // While `logging`, every branch adds its comparison here, keeping the latest if there are too many.
    bool logging;
    uint32_t sampled; // if not 0, the run stands for so many, and only its sightings are logged
    uint32_t run;
    VECTOR(Comparison) comparisons;
    size_t overwritten;
    size_t before_failure; // how many came before the end of `failed_call`
    uint32_t failed_call;  // of the calls that failed, the record of the one that began last, plus 1

    // Counts down with each turn of a loop. Below zero, every loop runs out of gas: the search has lost interest.
    int64_t turns_left;

    int32_t patience; // what a branch gets when it is armed or has news
    VECTOR(Branch *) branches;
    VECTOR(BranchOp) branch_ops;
    Map branches_by_key, loop_milestones;
    Arena arena;
} Feedback;

static inline bool feedback_has_news(const Feedback *feedback) {
    return feedback->opened.count || feedback->neared.count || feedback->longer_loops;
}

static inline void feedback_clear(Feedback *feedback) {
    feedback->opened.count = feedback->neared.count = feedback->comparisons.count = feedback->overwritten = 0;
    feedback->longer_loops = feedback->failed_call = 0;
    feedback->run++;
}

static inline void feedback_sight(const Feedback *feedback, Sighting *sighting) {
    if (sighting->run == feedback->run) return;
    *sighting = (Sighting){MIN(sighting->count + MAX(feedback->sampled, 1), INT32_MAX), feedback->run};
}

static inline void feedback_note_failure(Feedback *feedback, uint32_t call) {
    if (call < feedback->failed_call) return;
    feedback->failed_call = call + 1;
    feedback->before_failure = feedback->comparisons.count;
}

// Restores the patience of every branch that has a side left to cover.
void feedback_arm(Feedback *feedback);

void feedback_free(Feedback *feedback);

// Reports a comparison that a cheatcode makes, as a flag. The key names its place.
void feedback_report(Feedback *feedback, uint64_t key, uint64_t family, Test test, Word left, Word right, bool holds);

// For the fast tier.
Branch *feedback_branch(Feedback *feedback, uint64_t key, uint64_t family, uint32_t pc);
void feedback_cover(Feedback *feedback, Branch *branch, uint8_t side);
void feedback_compare(Feedback *feedback, uint32_t index, const Word *left, const Word *right);
void feedback_loop_milestone(Feedback *feedback, Loop *loop);
