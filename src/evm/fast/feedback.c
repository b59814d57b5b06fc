#include "evm/fast/feedback.h"

enum { EXACT_DISTANCES = 64, FAR_BITS = 3, HOPELESS_BITS = 40, LAST_MILESTONE = 256 };

// A factory can make new code without end. Past so many branches or milestones, further ones are no news.
enum { KNOWN_LIMIT = 1 << 18 };

void feedback_arm(Feedback *feedback) {
    FOR_EACH (branch_op, &feedback->branch_ops)
        if (branch_op->branch->covered != SIDE_BOTH) branch_op->op->patience = feedback->patience;
}

// Exact up to 64, and then eight steps to a doubling.
ALWAYS_INLINE uint32_t size_of(Word gap) {
    uint64_t top = gap.limb[0], below = 0;
    unsigned bits = 64;
    if (word_clamp(gap) < EXACT_DISTANCES) return (uint32_t)top;
#pragma GCC unroll 3
    for (unsigned i = 1; i < COUNT_OF(gap.limb); i++) {
        if (!gap.limb[i]) continue;
        top = gap.limb[i];
        below = gap.limb[i - 1];
        bits = 64 * (i + 1);
    }
    unsigned zeros = (unsigned)__builtin_clzll(top);
    return EXACT_DISTANCES + 8 * (bits - zeros - 7) + (uint32_t)(limb_funnel_left(top, below, zeros) >> 60 & 7);
}

// How far a comparison was from the other result. Only the order of distances means anything, and one that is above
// the bound may be too low.
ALWAYS_INLINE uint32_t distance_of(Test test, bool holds, const Word *left, const Word *right, uint32_t bound) {
    // A flag says nothing of how near it was, and must not outrank the comparison that another path makes here.
    if (test == TEST_ZERO && word_clamp(*left) <= 1) return UINT32_MAX - 1;
    // Nor do two zeros, which is how most totals begin.
    if (word_is_zero(word_or(*left, *right))) return UINT32_MAX - 2;
    Word gap = word_sub(word_copy(left), word_copy(right));
    if (test >= TEST_LESS ? holds : word_is_negative(gap)) gap = word_negate(gap);
    uint32_t distance = size_of(gap) << 8;
    if (distance > bound || test != TEST_LESS) return distance;

    // Far below a limit, the gap hardly changes as a number grows, so ties go to the larger.
    uint32_t apart = (size_of(word_copy(holds ? right : left)) - size_of(word_copy(holds ? left : right))) / 4;
    return distance | (apart > 2 * FAR_BITS ? MIN(apart, 2 * HOPELESS_BITS) : 0);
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

static Comparison *log_comparison(Feedback *feedback) {
    enum { KEPT = COMPARISON_LIMIT / 2 }; // the earliest stay too: a loop must not push out all that came before it
    if (feedback->comparisons.count < COMPARISON_LIMIT) return vector_add(&feedback->comparisons);
    return &feedback->comparisons.items[KEPT + feedback->overwritten++ % KEPT];
}

static uint8_t side_taken(const BranchOp *at, bool holds) {
    return holds == at->jumps_if ? SIDE_JUMP : SIDE_FALL;
}

// True if it came nearer than ever to the side that is not covered.
ALWAYS_INLINE bool weigh(Feedback *feedback, const BranchOp *at, const Word *left, const Word *right, bool holds) {
    Branch *branch = at->branch;
    uint8_t side = side_taken(at, holds);
    if (branch->is_flag) feedback_cover(feedback, branch, side);
    if (feedback->logging) {
        feedback_sight(feedback, &branch->sides[side == SIDE_JUMP]);
        if (!feedback->sampled)
            *log_comparison(feedback) =
                (Comparison){branch, at->op, at->test, holds, side, word_copy(left), word_copy(right)};
    }
    if (branch->covered != side) return false;

    uint32_t distance = distance_of(at->test, holds, left, right, branch->nearest);
    if (feedback->logging && distance <= branch->nearest) feedback_sight(feedback, &branch->near);
    if (LIKELY(distance >= branch->nearest)) return false;
    branch->nearest = distance;
    branch->near.count /= 2;
    if (!feedback->neared.count || *vector_last(&feedback->neared) != branch) vector_push(&feedback->neared, branch);
    return true;
}

void feedback_compare(Feedback *feedback, uint32_t index, const Word *left, const Word *right) {
    const BranchOp *at = &feedback->branch_ops.items[index];
    Op *op = at->op;
    bool holds = test_holds(at->test, word_copy(left), word_copy(right));
    if (weigh(feedback, at, left, right, holds))
        op->patience = MAX(op->patience, feedback->patience);
    else
        op->patience = at->branch->covered == side_taken(at, holds) ? MAX(op->patience - 1, 0) : 0;
}

void feedback_report(Feedback *feedback, uint64_t key, uint64_t family, Test test, Word left, Word right, bool holds) {
    Branch *branch = feedback_branch(feedback, key, family, 0);
    branch->is_flag = true;
    weigh(feedback, &(BranchOp){branch, NULL, test, true}, &left, &right, holds);
}

void feedback_loop_milestone(Feedback *feedback, Loop *loop) {
    if (feedback->loop_milestones.count < KNOWN_LIMIT)
        feedback->longer_loops += map_add(&feedback->loop_milestones, hash_mix(loop->key, loop->milestone));
    loop->milestone = loop->milestone < LAST_MILESTONE ? loop->milestone + 1 + loop->milestone / 4 : UINT32_MAX;
}
