#include "search/mutators.h"

enum { ATTEMPTS = 12 };

// Those that change one call come first.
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
    {"insert", REACH_SEQUENCE, 36, mutate_insert},
    {"remove", REACH_SEQUENCE, 6, mutate_remove},
    {"repeat", REACH_SEQUENCE, 10, mutate_repeat},
    {"reorder", REACH_SEQUENCE, 4, mutate_reorder},
    {"crossover", REACH_SEQUENCE, 20, mutate_crossover},
    {"recast", REACH_SEQUENCE, 5, mutate_recast},
    {"operand", REACH_SEQUENCE, 14, mutate_copy_operand},
};

bool mutate(Search *search, Draft *draft, Reach reach) {
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(MUTATORS) && MUTATORS[i].reach <= reach; i++) total += MUTATORS[i].weight;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const Mutator *mutator = MUTATORS;
        for (uint64_t lot = below(search, total); lot >= mutator->weight; mutator++) lot -= mutator->weight;
        if (mutator->apply(search, draft)) return true;
    }
    return false;
}
