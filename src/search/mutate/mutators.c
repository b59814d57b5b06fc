#include "search/mutate/mutators.h"

#include "subject/tree.h"

enum { ATTEMPTS = 12 };

#define X(...) {__VA_ARGS__},
static const Mutator MUTATORS[] = {MUTATOR_ROWS(X)};
#undef X

static_assert(COUNT_OF(MUTATORS) <= MUTATOR_LIMIT, "each mutator has a bit");

const char *mutator_name(size_t index) {
    return index < COUNT_OF(MUTATORS) ? MUTATORS[index].name : NULL;
}

// A mutator of nodes sees the one that is chosen as the call in focus.
static bool apply(Generator *gen, Draft *draft, const Mutator *mutator) {
    Call *root = draft_call(draft);
    if (mutator->reach != REACH_NODE || LIKELY(!root->replies.count)) return mutator->apply(gen, draft);
    Call changed = *root;
    if (!mutator->apply(gen, &(Draft){tree_edit(&gen->scratch, &changed, below(gen, tree_size(root))), 1, 1, 0}))
        return false;
    *root = changed;
    return true;
}

bool mutate(Generator *gen, Draft *draft, Reach reach) {
    Evolution *evolution = gen->evolution;
    float *bounds = evolution->bounds;
    for (size_t i = *bounds ? COUNT_OF(MUTATORS) : 0; i < COUNT_OF(MUTATORS); i++)
        bounds[i] = (i ? bounds[i - 1] : 0) + (float)MUTATORS[i].weight * evolution->chance[i];
    size_t count = COUNT_OF(MUTATORS);
    while (MUTATORS[count - 1].reach > reach) count--;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        float lot = (float)random_unit(&gen->random) * bounds[count - 1];
        size_t index = 0;
        while (index + 1 < count && bounds[index] <= lot) index++;
        if (!apply(gen, draft, &MUTATORS[index])) continue;
        evolution->applied |= 1u << index;
        evolution->uses[index]++;
        gen->yields[index].calls++;
        return true;
    }
    return false;
}
