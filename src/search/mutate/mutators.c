#include "search/mutate/mutators.h"

enum { ATTEMPTS = 12 };

#define X(...) {__VA_ARGS__},
static const Mutator MUTATORS[] = {MUTATOR_ROWS(X)};
#undef X

static_assert(COUNT_OF(MUTATORS) <= MUTATOR_LIMIT, "each mutator has a bit");

const char *mutator_name(size_t index) {
    return index < COUNT_OF(MUTATORS) ? MUTATORS[index].name : NULL;
}

bool mutate(Search *search, Draft *draft, Reach reach) {
    Evolution *evolution = &search->evolution;
    float bounds[COUNT_OF(MUTATORS)], total = 0;
    size_t count = 0;
    for (; count < COUNT_OF(MUTATORS) && MUTATORS[count].reach <= reach; count++)
        bounds[count] = total += (float)MUTATORS[count].weight * evolution->chance[count];
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        float lot = (float)random_unit(&search->random) * total;
        size_t index = 0;
        for (size_t i = 0; i + 1 < count; i++) index += bounds[i] <= lot;
        if (!MUTATORS[index].apply(search, draft)) continue;
        evolution->applied |= 1u << index;
        evolution->uses[index]++;
        search->results.effort.mutators[index].calls++;
        return true;
    }
    return false;
}
