#include "evm/fork.h"

#include <strings.h>

bool fork_parse(Fork *fork, const char *name) {
#define X(name, version, short_name) version,
    static const char *const names[] = {FORKS(X)};
#undef X
    for (Fork each = 0; each < COUNT_OF(names); each++) {
        if (strcasecmp(name, names[each]) != 0) continue;
        *fork = each;
        return true;
    }
    return false;
}
