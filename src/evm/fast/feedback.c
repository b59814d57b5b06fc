#include "evm/fast/feedback.h"

enum { EXACT_DISTANCES = 64, FAR_BITS = 3, HOPELESS_BITS = 40, LAST_MILESTONE = 256 };

// A factory can make new code without end. Past so many branches or milestones, further ones are no news.
enum { KNOWN_LIMIT = 1 << 18 };

void feedback_arm(Feedback *feedback) {
    FOR_EACH (branch_op, &feedback->branch_ops)
        if (branch_op->branch->covered != SIDE_BOTH) branch_op->op->patience = feedback->patience;
}

// Exact up to 64, and then eight steps to a doubling.
static uint32_t size_of(Word gap) {
    if (word_clamp(gap) < EXACT_DISTANCES) return (uint32_t)gap.limb[0];
    unsigned bits = word_bit_length(gap);
    return EXACT_DISTANCES + 8 * (bits - 7) + (uint32_t)(word_shr(gap, bits - 4).limb[0] & 7);
}

uint32_t comparison_distance(const Comparison *comparison) {
    Word left = comparison->left, right = comparison->right, gap = word_sub(left, right);
    // A flag says nothing of how near it was, and must not outrank the comparison that another path makes here.
    if (comparison->test == TEST_ZERO && word_clamp(left) <= 1) return UINT32_MAX - 1;
    // Nor do two zeros, which is how most totals begin.
    if (word_is_zero(left) && word_is_zero(right)) return UINT32_MAX - 2;
    bool is_order = comparison->test == TEST_LESS || comparison->test == TEST_SIGNED_LESS;
    if (is_order ? comparison->holds : word_is_negative(gap)) gap = word_negate(gap);

    // Far below a limit, the gap hardly changes as a number grows, so ties go to the larger.
    Word smaller = word_less(left, right) ? left : right;
    uint32_t apart = (size_of(word_less(left, right) ? right : left) - size_of(smaller)) / 4;
    bool is_far = apart > 2 * FAR_BITS && comparison->test == TEST_LESS;
    return size_of(gap) << 8 | (is_far ? MIN(apart, 2 * HOPELESS_BITS) : 0);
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
        *branch = (Branch){
            key, family, pc, (uint32_t)feedback->branches.count, UINT32_MAX, .covered = is_surplus ? SIDE_BOTH : 0};
        vector_push(&feedback->branches, branch);
    }
    return known->pointer;
}

void feedback_cover(Feedback *feedback, Branch *branch, uint8_t side) {
    if (branch->covered & side) return;
    branch->covered |= branch->opened = side;
    vector_push(&feedback->opened, branch);
}

static void log_comparison(Feedback *feedback, const Comparison *comparison) {
    enum { KEPT = COMPARISON_LIMIT / 2 }; // the earliest stay too: a loop must not push out all that came before it
    if (feedback->comparisons.count < COMPARISON_LIMIT)
        vector_push(&feedback->comparisons, *comparison);
    else
        feedback->comparisons.items[KEPT + feedback->overwritten++ % KEPT] = *comparison;
}

// True if it came nearer than ever to the side that is not covered.
static bool weigh(Feedback *feedback, const Comparison *comparison) {
    Branch *branch = comparison->branch;
    if (branch->is_flag) feedback_cover(feedback, branch, comparison->side);
    if (feedback->logging) feedback_sight(feedback, &branch->sides[comparison->side == SIDE_JUMP]);
    if (feedback->logging && !feedback->sampled) log_comparison(feedback, comparison);
    if (branch->covered != comparison->side) return false;

    uint32_t distance = comparison_distance(comparison);
    if (feedback->logging && distance <= branch->nearest) feedback_sight(feedback, &branch->near);
    if (distance >= branch->nearest) return false;
    branch->nearest = distance;
    branch->near.count /= 2;
    if (!feedback->neared.count || *vector_last(&feedback->neared) != branch) vector_push(&feedback->neared, branch);
    return true;
}

void feedback_compare(Feedback *feedback, uint32_t index, const Word *left, const Word *right) {
    const BranchOp *branch_op = &feedback->branch_ops.items[index];
    Op *op = branch_op->op;
    bool holds = test_holds(branch_op->test, *left, *right);
    uint8_t side = holds == branch_op->jumps_if ? SIDE_JUMP : SIDE_FALL;
    if (weigh(feedback, &(Comparison){branch_op->branch, op, branch_op->test, holds, side, *left, *right}))
        op->patience = MAX(op->patience, feedback->patience);
    else
        op->patience = branch_op->branch->covered == side ? MAX(op->patience - 1, 0) : 0;
}

void feedback_report(Feedback *feedback, uint64_t key, uint64_t family, Test test, Word left, Word right, bool holds) {
    Branch *branch = feedback_branch(feedback, key, family, 0);
    branch->is_flag = true;
    weigh(feedback, &(Comparison){branch, NULL, test, holds, holds ? SIDE_JUMP : SIDE_FALL, left, right});
}

void feedback_loop_milestone(Feedback *feedback, Loop *loop) {
    if (feedback->loop_milestones.count < KNOWN_LIMIT)
        feedback->longer_loops += map_add(&feedback->loop_milestones, hash_mix(loop->key, loop->milestone));
    loop->milestone = loop->milestone < LAST_MILESTONE ? loop->milestone + 1 + loop->milestone / 4 : UINT32_MAX;
}
