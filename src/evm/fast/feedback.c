#include "evm/fast/feedback.h"

enum { EXACT_DISTANCES = 64, LAST_MILESTONE = 256 };

// A factory can make new code without end. Past so many branches or milestones, further ones are no news.
enum { KNOWN_LIMIT = 1 << 18 };

void feedback_arm(Feedback *feedback) {
    FOR_EACH (branch_op, &feedback->branch_ops)
        if (branch_op->branch->covered != SIDE_BOTH) branch_op->op->patience = feedback->patience;
}

uint32_t comparison_distance(const Comparison *comparison) {
    // A flag says nothing of how near it was, and must not outrank the comparison that another path makes here.
    if (comparison->test == TEST_ZERO && word_clamp(comparison->left) <= 1) return UINT32_MAX - 1;
    Word gap = word_sub(comparison->left, comparison->right);
    bool is_order = comparison->test == TEST_LESS || comparison->test == TEST_SIGNED_LESS;
    if (is_order ? comparison->holds : word_is_negative(gap)) gap = word_negate(gap);
    if (word_clamp(gap) < EXACT_DISTANCES) return (uint32_t)gap.limb[0];
    unsigned bits = word_bit_length(gap);
    return EXACT_DISTANCES + 8 * (bits - 7) + (uint32_t)(word_shr(gap, bits - 4).limb[0] & 7);
}

void feedback_free(Feedback *feedback) {
    vector_free(&feedback->opened);
    vector_free(&feedback->neared);
    vector_free(&feedback->comparisons);
    vector_free(&feedback->branches);
    vector_free(&feedback->branch_ops);
    map_free(&feedback->branches_by_key);
    map_free(&feedback->loop_milestones);
    arena_free(&feedback->arena);
}

Branch *feedback_branch(Feedback *feedback, uint64_t key, uint64_t family, uint32_t pc) {
    bool is_surplus = feedback->branches.count >= KNOWN_LIMIT && !map_find(&feedback->branches_by_key, key);
    MapValue *known = map_at(&feedback->branches_by_key, is_surplus ? 0 : key); // one stands for them all
    if (!known->pointer) {
        Branch *branch = known->pointer = ARENA_NEW(&feedback->arena, Branch);
        *branch = (Branch){key, family, pc, (uint32_t)feedback->branches.count, UINT32_MAX, is_surplus ? SIDE_BOTH : 0};
        vector_push(&feedback->branches, branch);
    }
    return known->pointer;
}

void feedback_cover(Feedback *feedback, Branch *branch, uint8_t side) {
    if (branch->covered & side) return;
    branch->covered |= side;
    vector_push(&feedback->opened, branch);
}

static void log_comparison(Feedback *feedback, const Comparison *comparison) {
    enum { KEPT = COMPARISON_LIMIT / 2 }; // the earliest stay too: a loop must not push out all that came before it
    if (feedback->comparisons.count < COMPARISON_LIMIT)
        vector_push(&feedback->comparisons, *comparison);
    else
        feedback->comparisons.items[KEPT + feedback->overwritten++ % KEPT] = *comparison;
}

void feedback_compare(Feedback *feedback, Op *op, const Word *left, const Word *right, bool holds) {
    const BranchOp *branch_op = &feedback->branch_ops.items[op->branch_op];
    Branch *branch = branch_op->branch;
    Comparison comparison = {
        branch, op, branch_op->test, holds, holds == branch_op->jumps_if ? SIDE_JUMP : SIDE_FALL, *left, *right};
    if (feedback->logging) log_comparison(feedback, &comparison);
    if (branch->covered != comparison.side) {
        op->patience = 0;
        return;
    }
    uint32_t distance = comparison_distance(&comparison);
    if (distance >= branch->nearest) {
        op->patience -= op->patience > 0;
        return;
    }
    branch->nearest = distance;
    op->patience = MAX(op->patience, feedback->patience);
    if (!feedback->neared.count || *vector_last(&feedback->neared) != branch) vector_push(&feedback->neared, branch);
}

void feedback_loop_milestone(Feedback *feedback, Loop *loop) {
    if (feedback->loop_milestones.count < KNOWN_LIMIT)
        feedback->longer_loops += map_add(&feedback->loop_milestones, hash_mix(loop->key, loop->milestone));
    loop->milestone = loop->milestone < LAST_MILESTONE ? loop->milestone + 1 + loop->milestone / 4 : UINT32_MAX;
}
