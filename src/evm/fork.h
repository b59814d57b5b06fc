// The sets of rules that assay can run under, oldest first. Each has its own opcodes and precompiles. Those before
// Istanbul have Istanbul's gas costs, and those before London have London's refunds.
#pragma once

#include "base/common.h"

// X(NAME, its name as an EVM version of solc, and as vm.getEvmVersion() gives it)
#define FORKS(X)                                          \
    X(HOMESTEAD, "homestead", "homestead")                \
    X(TANGERINE_WHISTLE, "tangerineWhistle", "tangerine") \
    X(SPURIOUS_DRAGON, "spuriousDragon", "spurious")      \
    X(BYZANTIUM, "byzantium", "byzantium")                \
    X(CONSTANTINOPLE, "constantinople", "constantinople") \
    X(PETERSBURG, "petersburg", "petersburg")             \
    X(ISTANBUL, "istanbul", "istanbul")                   \
    X(BERLIN, "berlin", "berlin")                         \
    X(LONDON, "london", "london")                         \
    X(PARIS, "paris", "merge")                            \
    X(SHANGHAI, "shanghai", "shanghai")                   \
    X(CANCUN, "cancun", "cancun")                         \
    X(PRAGUE, "prague", "prague")                         \
    X(OSAKA, "osaka", "osaka")

#define X(name, version, short_name) FORK_##name,
typedef enum Fork { FORKS(X) } Fork;
#undef X

// Reads solc's name for one, in any case.
MUST_USE bool fork_parse(Fork *fork, const char *name);
