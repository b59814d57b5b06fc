#include "search/mutators.h"

enum { ATTEMPTS = 12 };

// In order of reach.
static const Mutator MUTATORS[] = {
    {"arguments", REACH_CALL, 40, mutate_arguments},
    {"encoding", REACH_CALL, 1, mutate_encoding},
    {"account", REACH_CALL, 8, mutate_account},
    {"amount", REACH_CALL, 10, mutate_amount},
    {"gas-limit", REACH_CALL, 1, mutate_gas_limit},
    {"timestamp", REACH_CALL, 8, mutate_timestamp},
    {"block-number", REACH_CALL, 6, mutate_block_number},
    {"balance", REACH_CALL, 2, mutate_balance},
    {"return-value", REACH_CALL, 14, mutate_return_value},
    {"return-size", REACH_CALL, 1, mutate_return_size},
    {"code-size", REACH_CALL, 1, mutate_code_size},
    {"recast", REACH_PARAMETERS, 5, mutate_recast},
    {"operand", REACH_PARAMETERS, 14, mutate_copy_operand},
    {"insert", REACH_SEQUENCE, 36, mutate_insert},
    {"remove", REACH_SEQUENCE, 6, mutate_remove},
    {"repeat", REACH_SEQUENCE, 10, mutate_repeat},
    {"reorder", REACH_SEQUENCE, 4, mutate_reorder},
    {"crossover", REACH_SEQUENCE, 20, mutate_crossover},
};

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
